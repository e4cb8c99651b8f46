// Runs a kernel's grid to its end.
#pragma once

#include <array>
#include <atomic>
#include <optional>
#include <string>
#include <vector>

#include "module.h"

namespace hipwb {

struct LaunchShape {
  std::array<uint32_t, 3> grid, block;
  size_t dynamic_shared_bytes = 0;
  bool is_cooperative = false;

  uint64_t blocks() const { return uint64_t{grid[0]} * grid[1] * grid[2]; }
  uint64_t threads() const { return uint64_t{block[0]} * block[1] * block[2]; }
};

struct Refusal {
  enum Cause { shape, launch_bounds, shared_memory, cooperative_grid } cause;
  std::string reason;
};

// Why the device would not run it.
std::optional<Refusal> refusal_of(const Kernel &, const LaunchShape &);
uint32_t blocks_per_multiprocessor(const Kernel &, uint64_t threads, size_t dynamic_shared_bytes);

// A copy of the values that `pointers` lead to, laid out as in a kernel's argument buffer.
std::vector<char> pack_arguments(const Kernel &, void *const *pointers);

// False where a thread has trapped, as a failed assertion does. Any thread may call this; launches take turns.
bool run_kernel(Kernel &, const LaunchShape &, const std::vector<char> &arguments);

extern std::atomic<uint64_t> launch_count;  // in this process

}  // namespace hipwb
