// In C, cudaMallocHost has two arguments, and HIP's counterpart has no default for its third.
#pragma once

#if defined(__HIP_PLATFORM_AMD__) && !defined(__cplusplus)
#include <hip/hip_runtime_api.h>

#define HIP_COMPAT_HOST_MALLOC(pointer, bytes, flags, ...) (hipHostMalloc)(pointer, bytes, flags)
#define hipHostMalloc(...) HIP_COMPAT_HOST_MALLOC(__VA_ARGS__, hipHostMallocDefault, 0)
#endif
