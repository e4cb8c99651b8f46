// The CUDA names that this project uses, in terms of HIP's.
// Only the AMD build has this folder on its include path; nvcc never sees it.
#pragma once

// CUDA's results may be ignored, and HIP's are marked [[nodiscard]].
#ifdef __cplusplus
#  define nodiscard maybe_unused
#endif
#include <hip/hip_runtime_api.h>
#undef nodiscard
#ifdef __HIP__
#  include <math.h>  // as nvcc does, so that sqrt(2.0f) stays a float on the host
#else
#  undef __noinline__  // libstdc++ needs the name, and CUDA leaves it free
#endif

// Code tests these to learn whether the runtime's header is included.
#  define __DRIVER_TYPES_H__
#  define __CUDA_RUNTIME_H__
#  define __CUDA_RUNTIME_API_H__

