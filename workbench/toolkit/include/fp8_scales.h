// CUDA's 8-bit powers of two, which scale blocks of small floats, for the AMD build.
#pragma once

#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)
#include "fp8.h"
#include "round_mode.h"

__host__ __device__ inline __nv_fp8_storage_t __nv_cvt_double_to_e8m0(double x, __nv_saturation_t saturation, cudaRoundMode mode) {
  int exponent;
  const double fraction = frexp(fmin(fmax(fabs(x), 0x1p-127), 0x1p200), &exponent);
  const int bits = exponent + 126 + (mode == cudaRoundPosInf && fraction > 0.5);
  const bool stays_finite = saturation == __NV_SATFINITE || (mode == cudaRoundZero && !__builtin_isinf(x));
  return x != x ? 0xff : bits < 0xff ? bits : 0xff - stays_finite;
}
__host__ __device__ inline __nv_bfloat16_raw __nv_cvt_e8m0_to_bf16raw(__nv_fp8_storage_t x) {
  return {static_cast<unsigned short>(x == 0xff ? 0x7fff : x ? x << 7 : 0x40)};
}
__host__ __device__ inline __nv_bfloat162_raw __nv_cvt_e8m0x2_to_bf162raw(__nv_fp8x2_storage_t x) {
  return {__nv_cvt_e8m0_to_bf16raw(x & 0xff).x, __nv_cvt_e8m0_to_bf16raw(x >> 8).x};
}

#define HIP_COMPAT_TO_SCALES(name, Storage, From, bits)                                                   \
  __host__ __device__ inline Storage __nv_cvt_##name(From x, __nv_saturation_t saturation, cudaRoundMode mode) { \
    const auto scale_of = [=](double part) { return __nv_cvt_double_to_e8m0(part, saturation, mode); };   \
    return bits;                                                                                          \
  }
HIP_COMPAT_TO_SCALES(float_to_e8m0, __nv_fp8_storage_t, float, scale_of(x))
HIP_COMPAT_TO_SCALES(float2_to_e8m0x2, __nv_fp8x2_storage_t, float2, scale_of(x.x) | scale_of(x.y) << 8)
HIP_COMPAT_TO_SCALES(double2_to_e8m0x2, __nv_fp8x2_storage_t, double2, scale_of(x.x) | scale_of(x.y) << 8)
HIP_COMPAT_TO_SCALES(bfloat16raw_to_e8m0, __nv_fp8_storage_t, __nv_bfloat16_raw, scale_of(hip_compat::of_bfloat16(x.x)))
HIP_COMPAT_TO_SCALES(bfloat162raw_to_e8m0x2, __nv_fp8x2_storage_t, __nv_bfloat162_raw,
                     scale_of(hip_compat::of_bfloat16(x.x)) | scale_of(hip_compat::of_bfloat16(x.y)) << 8)

namespace hip_compat {
struct Scale {
  __host__ __device__ static __nv_fp8_storage_t encoded(double x) { return __nv_cvt_double_to_e8m0(x, __NV_SATFINITE, cudaRoundPosInf); }
  __host__ __device__ static float decoded(__nv_fp8_storage_t x) { return of_bfloat16(__nv_cvt_e8m0_to_bf16raw(x).x); }
};
}  // namespace hip_compat

using __nv_fp8_e8m0 = hip_compat::Fp8<hip_compat::Scale>;
using __nv_fp8x2_e8m0 = hip_compat::Fp8x2<hip_compat::Scale>;
using __nv_fp8x4_e8m0 = hip_compat::Fp8x4<hip_compat::Scale>;
#endif
