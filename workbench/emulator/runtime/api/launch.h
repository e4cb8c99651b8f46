// Launches of kernels.
#pragma once

#include "../core/launch.h"
#include "work.h"

namespace hipwb::api {

struct Launch : Work {
  // The arguments come as a pointer to each, or else packed in `extra`.
  Launch(Kernel &, const LaunchShape &, void **pointers, void **extra = nullptr);
  hipGraphNodeType type() const override { return hipGraphNodeTypeKernel; }
  void run() const override;

  Kernel *kernel;
  LaunchShape shape;
  std::vector<char> arguments;
  const void *function = nullptr;  // by which the program named the kernel
};

inline LaunchShape shape_of(dim3 grid, dim3 block, size_t shared_bytes, bool is_cooperative = false) {
  return {{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, shared_bytes, is_cooperative};
}

SharedWork launch_of(const void *host_function, const LaunchShape &, void **pointers, void **extra = nullptr);

}  // namespace hipwb::api
