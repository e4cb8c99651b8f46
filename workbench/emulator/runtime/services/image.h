// What a texture or surface object holds for the kernels that use it.
#pragma once

#include <cstddef>
#include <cstdint>

namespace hipwb::services {

// In the order of HIP's enumerations.
enum class ChannelKind : uint8_t { signed_integer, unsigned_integer, floating };
enum class AddressMode : uint8_t { wrap, clamp, mirror, border };

struct Image {
  char *texels;
  size_t pitch;
  int32_t size[3];  // 1 for a dimension that it lacks; layers and a cube's faces come third
  ChannelKind kind;
  uint8_t channel_bytes, channel_count;
  bool is_read_normalised;  // its integers read as floats from 0 or -1 to 1
};

struct Sampler {
  AddressMode address_modes[3];
  bool is_linear, has_normalised_coordinates;
  float border[4];
};

// HIP's headers only pass its address on.
struct ImageObject {
  Image image;
  Sampler sampler;
};

}  // namespace hipwb::services
