// libcu++'s small additions to the standard library, for an AMD build without libhipcxx.
#pragma once

#include <hip/hip_runtime.h>

#include <functional>
#include <type_traits>

#include "libcu_std.h"

namespace cuda {

template <class A, class B> __host__ __device__ constexpr auto ceil_div(A value, B step) {
  return std::common_type_t<A, B>(value / step + (value % step != 0));
}
template <class A, class B> __host__ __device__ constexpr auto round_up(A value, B step) {
  return std::common_type_t<A, B>(ceil_div(value, step) * step);
}
template <class A, class B> __host__ __device__ constexpr auto round_down(A value, B step) {
  return std::common_type_t<A, B>(value / step * step);
}

#define HIP_COMPAT_CHOOSER(name, choice)                                                                \
  template <class T = void> struct name {                                                               \
    __host__ __device__ constexpr T operator()(const T &a, const T &b) const { return choice; }         \
  };                                                                                                    \
  template <> struct name<void> {                                                                       \
    template <class A, class B>                                                                         \
    __host__ __device__ constexpr std::common_type_t<A, B> operator()(const A &a, const B &b) const {   \
      return choice;                                                                                    \
    }                                                                                                   \
  };
HIP_COMPAT_CHOOSER(maximum, a < b ? b : a)
HIP_COMPAT_CHOOSER(minimum, a < b ? a : b)

// nvcc needs to be told what a device lambda returns. clang sees that by itself.
template <class Result, class Function> __host__ __device__ constexpr Function proclaim_return_type(Function function) {
  return function;
}

}  // namespace cuda
