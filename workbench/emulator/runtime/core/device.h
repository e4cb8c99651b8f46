// The limits of the GPU that this run is like.
#pragma once

#include <cstddef>
#include <cstdint>

namespace hipwb {

struct Device {
  const char *target;
  const char *name;
  int major, minor;
  uint32_t multiprocessors;
  uint32_t threads_per_multiprocessor;
  size_t shared_bytes;        // for a block
  size_t opt_in_shared_bytes;  // for a block of a kernel that has asked for more
  size_t memory_bytes;
  size_t texture_pitch_alignment;
  bool has_textures;
  size_t shared_bytes_per_multiprocessor;
};

const Device &device();

}  // namespace hipwb
