// CUDA's 8-bit floats, for the AMD build. They are converted in software, so they have NVIDIA's formats on every GPU.
// HIP's own types on gfx942 have another bias.
#pragma once

#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)
#include <hip/hip_runtime.h>

#include <hip/hip_fp16.h>

#include <cmath>
#include <limits>
#include <type_traits>

#include "bfloat16.h"

enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };
using __nv_fp8_storage_t = unsigned char;
using __nv_fp8x2_storage_t = unsigned short;
using __nv_fp8x4_storage_t = unsigned;

__host__ __device__ inline __nv_fp8_storage_t __nv_cvt_double_to_fp8(double value, __nv_saturation_t saturation,
                                                                     __nv_fp8_interpretation_t format) {
  const int fraction_bits = format == __NV_E4M3 ? 3 : 2, least_exponent = format == __NV_E4M3 ? -6 : -14;
  const int largest = format == __NV_E4M3 ? 0x7e : 0x7b, sign = __builtin_signbit(value) ? 0x80 : 0;
  if (value != value) return 0x7f;
  double size = fmin(fabs(value), 1e6);
  int exponent = size < ldexp(1.0, least_exponent) ? least_exponent : ilogb(size);
  int bits = ((exponent - least_exponent) << fraction_bits) + int(rint(ldexp(size, fraction_bits - exponent)));
  return sign | (bits <= largest ? bits : largest + (saturation == __NV_NOSAT));
}

namespace hip_compat {

__host__ __device__ inline float of_bfloat16(unsigned short bits) { return __bfloat162float(__nv_bfloat16(__nv_bfloat16_raw{bits})); }

__host__ __device__ inline float of_fp8(__nv_fp8_storage_t x, __nv_fp8_interpretation_t format) {
  const int fraction_bits = format == __NV_E4M3 ? 3 : 2, bias = format == __NV_E4M3 ? 7 : 15, one = 1 << fraction_bits;
  const int bits = x & 0x7f, exponent = bits / one;
  float size = ldexpf(bits % one + (exponent ? one : 0), (exponent ? exponent : 1) - bias - fraction_bits);
  if (bits >= (format == __NV_E4M3 ? 0x7f : 0x7c)) size = bits == 0x7c ? INFINITY : NAN;
  return x & 0x80 ? -size : size;
}

__host__ __device__ inline float2 of_halves(__half2 pair) {
  __half parts[2];
  __builtin_memcpy(static_cast<void *>(parts), &pair, sizeof pair);
  return make_float2(__half2float(parts[0]), __half2float(parts[1]));
}

template <__nv_fp8_interpretation_t format> struct Format {
  __host__ __device__ static __nv_fp8_storage_t encoded(double x) { return __nv_cvt_double_to_fp8(x, __NV_SATFINITE, format); }
  __host__ __device__ static float decoded(__nv_fp8_storage_t x) { return of_fp8(x, format); }
};

template <class Codec> struct Fp8 {
  __nv_fp8_storage_t __x;
  Fp8() = default;
  template <class Number> __host__ __device__ explicit Fp8(Number x) : Fp8(widened(x, std::is_integral<Number>())) {}
  __host__ __device__ explicit Fp8(double x) : __x(Codec::encoded(x)) {}
  template <class Number, class = decltype(Number(0.0f))> __host__ __device__ explicit operator Number() const {
    using IsWhole = std::integral_constant<bool, std::is_integral<Number>::value && !std::is_same<Number, bool>::value>;
    return converted<Number>(Codec::decoded(__x), IsWhole());
  }

 private:
  template <class Number> __host__ __device__ static double widened(Number x, std::false_type) { return float(x); }
  // What a double cannot hold of an integer must still make it inexact.
  template <class Number> __host__ __device__ static double widened(Number x, std::true_type) {
    return fabs(double(x)) < 0x1p53 || !(x & 0x7ff) ? double(x) : double((x & ~0x7ff) | 0x800);
  }
  template <class Number> __host__ __device__ static Number converted(float x, std::false_type) { return Number(x); }
  template <class Number> __host__ __device__ static Number converted(float x, std::true_type) {
    constexpr Number lowest = std::numeric_limits<Number>::lowest(), highest = std::numeric_limits<Number>::max();
    if (x != x) return Number(sizeof(Number) == 8 ? 1ull << 63 : 0);
    return x <= float(lowest) ? lowest : x >= float(highest) ? highest : Number(x);
  }
};

template <class Codec> struct Fp8x2 {
  __nv_fp8x2_storage_t __x;
  Fp8x2() = default;
  __host__ __device__ explicit Fp8x2(double2 v) : __x(Codec::encoded(v.x) | Codec::encoded(v.y) << 8) {}
  __host__ __device__ explicit Fp8x2(float2 v) : Fp8x2(make_double2(v.x, v.y)) {}
  __host__ __device__ explicit Fp8x2(__half2 v) : Fp8x2(of_halves(v)) {}
  __host__ __device__ explicit Fp8x2(__nv_bfloat162 v) : Fp8x2(__bfloat1622float2(v)) {}
  __host__ __device__ explicit operator float2() const { return make_float2(at(0), at(1)); }
  __host__ __device__ explicit operator __half2() const { return __floats2half2_rn(at(0), at(1)); }
  __host__ __device__ explicit operator __nv_bfloat162() const { return __floats2bfloat162_rn(at(0), at(1)); }

 private:
  __host__ __device__ float at(int index) const { return Codec::decoded(__x >> 8 * index); }
};

template <class Codec> struct Fp8x4 {
  __nv_fp8x4_storage_t __x;
  Fp8x4() = default;
  template <class Four, class = decltype(Four::w)>
  __host__ __device__ explicit Fp8x4(Four v) : Fp8x4(make_double2(v.x, v.y), make_double2(v.z, v.w)) {}
  template <class Two>
  __host__ __device__ explicit Fp8x4(Two low, Two high) : __x(Fp8x2<Codec>(low).__x | unsigned(Fp8x2<Codec>(high).__x) << 16) {}
  __host__ __device__ explicit operator float4() const { return make_float4(at(0), at(1), at(2), at(3)); }

 private:
  __host__ __device__ float at(int index) const { return Codec::decoded(__x >> 8 * index); }
};

}  // namespace hip_compat

#define HIP_COMPAT_TO_FP8(name, Storage, From, bits)                                                                     \
  __host__ __device__ inline Storage __nv_cvt_##name(From x, __nv_saturation_t saturation, __nv_fp8_interpretation_t format) { \
    const auto fp8_of = [=](double part) { return __nv_cvt_double_to_fp8(part, saturation, format); };                  \
    return bits;                                                                                                         \
  }
HIP_COMPAT_TO_FP8(float_to_fp8, __nv_fp8_storage_t, float, fp8_of(x))
HIP_COMPAT_TO_FP8(halfraw_to_fp8, __nv_fp8_storage_t, __half_raw, fp8_of(__half2float(x)))
HIP_COMPAT_TO_FP8(bfloat16raw_to_fp8, __nv_fp8_storage_t, __nv_bfloat16_raw, fp8_of(hip_compat::of_bfloat16(x.x)))
HIP_COMPAT_TO_FP8(float2_to_fp8x2, __nv_fp8x2_storage_t, float2, fp8_of(x.x) | fp8_of(x.y) << 8)
HIP_COMPAT_TO_FP8(double2_to_fp8x2, __nv_fp8x2_storage_t, double2, fp8_of(x.x) | fp8_of(x.y) << 8)
HIP_COMPAT_TO_FP8(halfraw2_to_fp8x2, __nv_fp8x2_storage_t, __half2_raw,
                  fp8_of(hip_compat::of_halves(x).x) | fp8_of(hip_compat::of_halves(x).y) << 8)
HIP_COMPAT_TO_FP8(bfloat16raw2_to_fp8x2, __nv_fp8x2_storage_t, __nv_bfloat162_raw,
                  fp8_of(hip_compat::of_bfloat16(x.x)) | fp8_of(hip_compat::of_bfloat16(x.y)) << 8)

__host__ __device__ inline __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t x, __nv_fp8_interpretation_t format) {
  return __float2half(hip_compat::of_fp8(x, format));
}
__host__ __device__ inline __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t x, __nv_fp8_interpretation_t format) {
  return __floats2half2_rn(hip_compat::of_fp8(x & 0xff, format), hip_compat::of_fp8(x >> 8, format));
}

using __nv_fp8_e4m3 = hip_compat::Fp8<hip_compat::Format<__NV_E4M3>>;
using __nv_fp8_e5m2 = hip_compat::Fp8<hip_compat::Format<__NV_E5M2>>;
using __nv_fp8x2_e4m3 = hip_compat::Fp8x2<hip_compat::Format<__NV_E4M3>>;
using __nv_fp8x2_e5m2 = hip_compat::Fp8x2<hip_compat::Format<__NV_E5M2>>;
using __nv_fp8x4_e4m3 = hip_compat::Fp8x4<hip_compat::Format<__NV_E4M3>>;
using __nv_fp8x4_e5m2 = hip_compat::Fp8x4<hip_compat::Format<__NV_E5M2>>;
#endif
