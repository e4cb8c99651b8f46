// CUDA's 8-bit floats, for the AMD build. They are converted in software, so they have NVIDIA's formats on every GPU.
// HIP's own types on gfx942 have another bias.
#pragma once

#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)
#include <hip/hip_runtime.h>

#include <cmath>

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
__host__ __device__ inline __nv_fp8_storage_t __nv_cvt_float_to_fp8(float value, __nv_saturation_t saturation,
                                                                    __nv_fp8_interpretation_t format) {
  return __nv_cvt_double_to_fp8(value, saturation, format);
}

namespace hip_compat {

template <__nv_fp8_interpretation_t Format> struct Fp8 {
  __nv_fp8_storage_t __x;
  Fp8() = default;
  template <class T> __host__ __device__ explicit Fp8(T value) : Fp8(float(value)) {}
  __host__ __device__ explicit Fp8(float value) : Fp8(double(value)) {}
  __host__ __device__ explicit Fp8(double value) : __x(__nv_cvt_double_to_fp8(value, __NV_SATFINITE, Format)) {}
  template <class T, class = decltype(T(0.0f))> __host__ __device__ explicit operator T() const {
    const int fraction_bits = Format == __NV_E4M3 ? 3 : 2, bias = Format == __NV_E4M3 ? 7 : 15, one = 1 << fraction_bits;
    int bits = __x & 0x7f, exponent = bits / one;
    float size = ldexpf(bits % one + (exponent ? one : 0), (exponent ? exponent : 1) - bias - fraction_bits);
    if (bits >= (Format == __NV_E4M3 ? 0x7f : 0x7c)) size = bits == 0x7c ? INFINITY : NAN;
    return T(__x & 0x80 ? -size : size);
  }
};

template <__nv_fp8_interpretation_t Format, class Storage> struct PackedFp8 {
  Storage __x;

 protected:
  __host__ __device__ static Storage placed(float value, int index) { return Storage(Fp8<Format>(value).__x) << 8 * index; }
  __host__ __device__ float at(int index) const {
    Fp8<Format> one;
    one.__x = __x >> 8 * index;
    return float(one);
  }
};

template <__nv_fp8_interpretation_t Format> struct Fp8x2 : PackedFp8<Format, __nv_fp8x2_storage_t> {
  Fp8x2() = default;
  __host__ __device__ explicit Fp8x2(float2 v) { this->__x = this->placed(v.x, 0) | this->placed(v.y, 1); }
  __host__ __device__ explicit Fp8x2(__nv_bfloat162 v) : Fp8x2(__bfloat1622float2(v)) {}
  __host__ __device__ explicit operator float2() const { return make_float2(this->at(0), this->at(1)); }
};

template <__nv_fp8_interpretation_t Format> struct Fp8x4 : PackedFp8<Format, __nv_fp8x4_storage_t> {
  Fp8x4() = default;
  __host__ __device__ explicit Fp8x4(float4 v) {
    this->__x = this->placed(v.x, 0) | this->placed(v.y, 1) | this->placed(v.z, 2) | this->placed(v.w, 3);
  }
  __host__ __device__ explicit Fp8x4(__nv_bfloat162 low, __nv_bfloat162 high) : Fp8x4(make_float4(low.x, low.y, high.x, high.y)) {}
  __host__ __device__ explicit operator float4() const { return make_float4(this->at(0), this->at(1), this->at(2), this->at(3)); }
};

}  // namespace hip_compat

using __nv_fp8_e4m3 = hip_compat::Fp8<__NV_E4M3>;
using __nv_fp8_e5m2 = hip_compat::Fp8<__NV_E5M2>;
using __nv_fp8x2_e4m3 = hip_compat::Fp8x2<__NV_E4M3>;
using __nv_fp8x2_e5m2 = hip_compat::Fp8x2<__NV_E5M2>;
using __nv_fp8x4_e4m3 = hip_compat::Fp8x4<__NV_E4M3>;
using __nv_fp8x4_e5m2 = hip_compat::Fp8x4<__NV_E5M2>;
#endif
