// CUDA's ways to stop a kernel, for the AMD build.
#pragma once

#ifdef __HIP__
#include <hip/hip_runtime.h>

// Templates, so that a later HIP's own functions are preferred and do not collide.
template <class = void> __device__ inline void __trap() { __builtin_trap(); }
template <class = void> __device__ inline void __brkpt() { __builtin_debugtrap(); }
#endif
