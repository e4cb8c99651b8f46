// CUDA's functions for __half and __half2 that HIP lacks, for the AMD build.
#pragma once

#ifdef __HIP__
#include <hip/hip_runtime.h>

#include <hip/hip_fp16.h>

// Templates, so that a later HIP's own functions are preferred and do not collide.
#define HIP_COMPAT_HALF_BINARY(name, name_for_pairs, result)                                              \
  template <class = void> __device__ inline __half name(__half x, __half y) {                             \
    float a = __half2float(x), b = __half2float(y);                                                       \
    return __float2half(result);                                                                          \
  }                                                                                                       \
  template <class = void> __device__ inline __half2 name_for_pairs(__half2 x, __half2 y) {                \
    return __halves2half2(name(__low2half(x), __low2half(y)), name(__high2half(x), __high2half(y)));      \
  }
HIP_COMPAT_HALF_BINARY(__hmax, __hmax2, fmaxf(a, b))
HIP_COMPAT_HALF_BINARY(__hmin, __hmin2, fminf(a, b))
HIP_COMPAT_HALF_BINARY(__hmax_nan, __hmax2_nan, a != a || b != b ? a + b : fmaxf(a, b))
HIP_COMPAT_HALF_BINARY(__hmin_nan, __hmin2_nan, a != a || b != b ? a + b : fminf(a, b))
HIP_COMPAT_HALF_BINARY(__hadd_rn, __hadd2_rn, a + b)
HIP_COMPAT_HALF_BINARY(__hsub_rn, __hsub2_rn, a - b)
HIP_COMPAT_HALF_BINARY(__hmul_rn, __hmul2_rn, a * b)

template <class = void> __device__ inline __half __hfma_relu(__half a, __half b, __half c) {
  return __hmax_nan(__hfma(a, b, c), __float2half(0));
}
template <class = void> __device__ inline __half2 __hfma2_relu(__half2 a, __half2 b, __half2 c) {
  return __hmax2_nan(__hfma2(a, b, c), __float2half2_rn(0));
}
template <class = void> __device__ inline __half htanh(__half x) { return __float2half(tanhf(__half2float(x))); }
template <class = void> __device__ inline __half2 h2tanh(__half2 x) {
  return __halves2half2(htanh(__low2half(x)), htanh(__high2half(x)));
}
template <class = void> __device__ inline __half htanh_approx(__half x) { return htanh(x); }
template <class = void> __device__ inline __half2 h2tanh_approx(__half2 x) { return h2tanh(x); }
template <class = void> __host__ __device__ inline __half __double2half(double x) {
  __half_raw raw;
  raw.data = static_cast<_Float16>(x);
  return raw;
}
#endif
