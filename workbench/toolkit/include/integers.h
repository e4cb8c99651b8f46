// CUDA's integer functions that HIP lacks, or has for fewer types, for the AMD build.
#pragma once

#ifdef __HIP__
#include <hip/hip_runtime.h>

// Templates, so that a later HIP's own functions are preferred and do not collide.
#define HIP_COMPAT_MIN_MAX(prefix, T)                                                                   \
  template <class = void> __host__ __device__ inline T prefix##min(T a, T b) { return b < a ? b : a; } \
  template <class = void> __host__ __device__ inline T prefix##max(T a, T b) { return a < b ? b : a; }
HIP_COMPAT_MIN_MAX(u, unsigned)
HIP_COMPAT_MIN_MAX(ll, long long)
HIP_COMPAT_MIN_MAX(ull, unsigned long long)

// uint64_t is unsigned long, which fits HIP's two overloads equally.
template <class = void> __device__ inline int __ffsll(unsigned long bits) { return __ffsll(static_cast<unsigned long long>(bits)); }
template <class = void> __device__ inline int __ffsll(long bits) { return __ffsll(static_cast<long long>(bits)); }
#endif
