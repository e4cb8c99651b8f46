// __launch_bounds__ with CUDA's meaning, for the AMD build.
// CUDA's second argument counts blocks on a multiprocessor. HIP's counts wavefronts on one execution unit, of which a
// compute unit has four of 64 lanes, or the like.
#pragma once

#ifdef __HIP__
#include <hip/hip_runtime.h>

#define HIP_COMPAT_BOUNDS(threads, blocks, ...) \
  __attribute__((amdgpu_flat_work_group_size(1, threads), amdgpu_waves_per_eu((blocks) ? ((blocks) * (threads) + 255) / 256 : 1)))
#undef __launch_bounds__
#define __launch_bounds__(...) HIP_COMPAT_BOUNDS(__VA_ARGS__, 0, )
#endif
