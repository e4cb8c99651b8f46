// CUDA's min and max, for the AMD build. HIP's take only int on the host, and double or int for mixed types.
#if defined(__HIP__) && !defined(HIP_COMPAT_MIN_MAX_H)
#define HIP_COMPAT_MIN_MAX_H

#ifndef __HIPCC_RTC__
#include <hip/hip_runtime.h>
#endif

namespace hip_compat {
// A project's classes keep their own functions. threadIdx.x is of an empty class in HIP 5.
template <class T, bool = !__is_class(T) || __is_empty(T)> struct Number {};
template <class T> struct Number<T, true> { __host__ __device__ static T any(); };
template <class A, class B> using ComparedAs = decltype(Number<A>::any() * Number<B>::any());
}  // namespace hip_compat

// The attributes put these before HIP's templates and std's, which fit just as well, and of which some have one.
// The pack leaves min<T>(a, b) to std. A NaN loses, as in fmin and fmax.
#define HIP_COMPAT_EXTREME(name, beats, A, B, ...)                                                               \
  template <int &..., __VA_ARGS__, class Common = hip_compat::ComparedAs<A, B>>                                  \
  __host__ __device__ inline Common(name)(A a, B b) __attribute__((enable_if(true, ""), enable_if(true, ""))) { \
    const Common first = a, second = b;                                                                          \
    return second beats first || first != first ? second : first;                                                \
  }
HIP_COMPAT_EXTREME(min, <, A, B, class A, class B)
HIP_COMPAT_EXTREME(max, >, A, B, class A, class B)
HIP_COMPAT_EXTREME(min, <, T, T, class T)
HIP_COMPAT_EXTREME(max, >, T, T, class T)
#endif
