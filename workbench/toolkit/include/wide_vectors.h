// CUDA 13's vectors of four 64-bit numbers, for the AMD build. HIP's own are aligned to 32 bytes.
#pragma once

#if (defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)) && defined(__cplusplus)
#include <hip/hip_runtime.h>

#define HIP_COMPAT_WIDE_VECTOR(name, Member, alignment)                                   \
  struct alignas(alignment) name { Member x, y, z, w; };                                  \
  __host__ __device__ inline name make_##name(Member x, Member y, Member z, Member w) { return {x, y, z, w}; }
HIP_COMPAT_WIDE_VECTOR(long4_16a, long, 16)
HIP_COMPAT_WIDE_VECTOR(long4_32a, long, 32)
HIP_COMPAT_WIDE_VECTOR(ulong4_16a, unsigned long, 16)
HIP_COMPAT_WIDE_VECTOR(ulong4_32a, unsigned long, 32)
HIP_COMPAT_WIDE_VECTOR(longlong4_16a, long long, 16)
HIP_COMPAT_WIDE_VECTOR(longlong4_32a, long long, 32)
HIP_COMPAT_WIDE_VECTOR(ulonglong4_16a, unsigned long long, 16)
HIP_COMPAT_WIDE_VECTOR(ulonglong4_32a, unsigned long long, 32)
HIP_COMPAT_WIDE_VECTOR(double4_16a, double, 16)
HIP_COMPAT_WIDE_VECTOR(double4_32a, double, 32)
#endif
