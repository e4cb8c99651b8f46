// One value in braces sets a vector's x alone in CUDA, and every member in HIP. For code that serves several types.
#pragma once

#if defined(__CUDACC__) || defined(__HIP__)
#define HIP_COMPAT_CONSTEXPR __host__ __device__ constexpr
#else
#define HIP_COMPAT_CONSTEXPR constexpr
#endif

#ifdef __HIP_PLATFORM_AMD__
#include <hip/hip_vector_types.h>
#endif

namespace hip_compat {

template <class Made> struct FirstMember {
  template <class T> static HIP_COMPAT_CONSTEXPR T &&of(T &&value) { return static_cast<T &&>(value); }
};

#ifdef __HIP_PLATFORM_AMD__
#define HIP_COMPAT_FIRST_OF(size, ...)                                                           \
  template <class T> struct FirstMember<HIP_vector_type<T, size>> {                              \
    typedef HIP_vector_type<T, size> Vector;                                                     \
    static HIP_COMPAT_CONSTEXPR Vector of(T value) { return Vector(value, __VA_ARGS__); }        \
    static HIP_COMPAT_CONSTEXPR const Vector &of(const Vector &copied) { return copied; }        \
  };
HIP_COMPAT_FIRST_OF(2, T())
HIP_COMPAT_FIRST_OF(3, T(), T())
HIP_COMPAT_FIRST_OF(4, T(), T(), T())
#endif

template <class Made> struct FirstMember<const Made> : FirstMember<Made> {};

}  // namespace hip_compat
