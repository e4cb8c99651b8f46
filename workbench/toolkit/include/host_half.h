// Arithmetic with __half on the host, for the AMD build. HIP has it only on the device, up to 6.2 at least.
#pragma once

#ifdef __HIP__
#include <hip/hip_runtime.h>

#include <hip/hip_fp16.h>

#include <type_traits>

namespace hip_compat {
// For templates that take a __half and nothing that converts to one, so that mixed expressions are as before.
// Where HIP has an operator for the host, that is preferred to a template.
template <class T, class Result> using IfHalf = typename std::enable_if<std::is_same<T, __half>::value, Result>::type;
}  // namespace hip_compat

#define HIP_COMPAT_HOST_ARITHMETIC(sign)                                                                       \
  template <class T> __host__ inline hip_compat::IfHalf<T, __half> operator sign(const T &a, const T &b) {     \
    return __float2half(__half2float(a) sign __half2float(b));                                                 \
  }                                                                                                            \
  template <class T> __host__ inline hip_compat::IfHalf<T, __half &> operator sign##=(T &a, const __half &b) { \
    return a = __float2half(__half2float(a) sign __half2float(b));                                             \
  }
HIP_COMPAT_HOST_ARITHMETIC(+)
HIP_COMPAT_HOST_ARITHMETIC(-)
HIP_COMPAT_HOST_ARITHMETIC(*)
HIP_COMPAT_HOST_ARITHMETIC(/)
#endif
