// CUDA's functions for bfloat16 that HIP lacks, or computes otherwise, for the AMD build.
#pragma once

#ifdef __HIP__
#include <hip/hip_runtime.h>

#include "bfloat16.h"
#include "conversions.h"

// Such a function is chosen before HIP's own of the same parameters, and does not collide with it.
#define HIP_COMPAT_PREFERRED __attribute__((enable_if(true, "")))

HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __hadd(__nv_bfloat16 x, __nv_bfloat16 y) {
  const float a = __bfloat162float(x), b = __bfloat162float(y);
  return __float2bfloat16(a + b);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 __hadd2(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __nv_bfloat162(__hadd(x.x, y.x), __hadd(x.y, y.y));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __hsub(__nv_bfloat16 x, __nv_bfloat16 y) {
  const float a = __bfloat162float(x), b = __bfloat162float(y);
  return __float2bfloat16(a - b);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 __hsub2(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __nv_bfloat162(__hsub(x.x, y.x), __hsub(x.y, y.y));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __hmul(__nv_bfloat16 x, __nv_bfloat16 y) {
  const float a = __bfloat162float(x), b = __bfloat162float(y);
  return __float2bfloat16(a * b);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 __hmul2(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __nv_bfloat162(__hmul(x.x, y.x), __hmul(x.y, y.y));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __hdiv(__nv_bfloat16 x, __nv_bfloat16 y) {
  const float a = __bfloat162float(x), b = __bfloat162float(y);
  return __float2bfloat16(a / b);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 __h2div(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __nv_bfloat162(__hdiv(x.x, y.x), __hdiv(x.y, y.y));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __hfma(__nv_bfloat16 x, __nv_bfloat16 y, __nv_bfloat16 z) {
  const float a = __bfloat162float(x), b = __bfloat162float(y), c = __bfloat162float(z);
  return __float2bfloat16(hip_compat::odd_float(hip_compat::odd_fused(a, b, c)));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 __hfma2(__nv_bfloat162 x, __nv_bfloat162 y, __nv_bfloat162 z) {
  return __nv_bfloat162(__hfma(x.x, y.x, z.x), __hfma(x.y, y.y, z.y));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __hneg(__nv_bfloat16 x) {
  const float a = __bfloat162float(x);
  return __float2bfloat16(-a);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 __hneg2(__nv_bfloat162 x) {
  return __nv_bfloat162(__hneg(x.x), __hneg(x.y));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __habs(__nv_bfloat16 x) {
  const float a = __bfloat162float(x);
  return __float2bfloat16(fabsf(a));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 __habs2(__nv_bfloat162 x) {
  return __nv_bfloat162(__habs(x.x), __habs(x.y));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 hceil(__nv_bfloat16 x) {
  const float a = __bfloat162float(x);
  return __float2bfloat16(ceilf(a));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 h2ceil(__nv_bfloat162 x) {
  return __nv_bfloat162(hceil(x.x), hceil(x.y));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 hfloor(__nv_bfloat16 x) {
  const float a = __bfloat162float(x);
  return __float2bfloat16(floorf(a));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 h2floor(__nv_bfloat162 x) {
  return __nv_bfloat162(hfloor(x.x), hfloor(x.y));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 hrint(__nv_bfloat16 x) {
  const float a = __bfloat162float(x);
  return __float2bfloat16(rintf(a));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 h2rint(__nv_bfloat162 x) {
  return __nv_bfloat162(hrint(x.x), hrint(x.y));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 htrunc(__nv_bfloat16 x) {
  const float a = __bfloat162float(x);
  return __float2bfloat16(truncf(a));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 h2trunc(__nv_bfloat162 x) {
  return __nv_bfloat162(htrunc(x.x), htrunc(x.y));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 hsqrt(__nv_bfloat16 x) {
  const float a = __bfloat162float(x);
  return __float2bfloat16(sqrtf(a));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 h2sqrt(__nv_bfloat162 x) {
  return __nv_bfloat162(hsqrt(x.x), hsqrt(x.y));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 hrsqrt(__nv_bfloat16 x) {
  const float a = __bfloat162float(x);
  return __float2bfloat16(rsqrtf(a));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 h2rsqrt(__nv_bfloat162 x) {
  return __nv_bfloat162(hrsqrt(x.x), hrsqrt(x.y));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 hexp(__nv_bfloat16 x) {
  const float a = __bfloat162float(x);
  return __float2bfloat16(expf(a));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 h2exp(__nv_bfloat162 x) {
  return __nv_bfloat162(hexp(x.x), hexp(x.y));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 hexp2(__nv_bfloat16 x) {
  const float a = __bfloat162float(x);
  return __float2bfloat16(exp2f(a));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 h2exp2(__nv_bfloat162 x) {
  return __nv_bfloat162(hexp2(x.x), hexp2(x.y));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 hexp10(__nv_bfloat16 x) {
  const float a = __bfloat162float(x);
  return __float2bfloat16(exp10f(a));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 h2exp10(__nv_bfloat162 x) {
  return __nv_bfloat162(hexp10(x.x), hexp10(x.y));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 hlog(__nv_bfloat16 x) {
  const float a = __bfloat162float(x);
  return __float2bfloat16(logf(a));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 h2log(__nv_bfloat162 x) {
  return __nv_bfloat162(hlog(x.x), hlog(x.y));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 hlog2(__nv_bfloat16 x) {
  const float a = __bfloat162float(x);
  return __float2bfloat16(log2f(a));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 h2log2(__nv_bfloat162 x) {
  return __nv_bfloat162(hlog2(x.x), hlog2(x.y));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 hlog10(__nv_bfloat16 x) {
  const float a = __bfloat162float(x);
  return __float2bfloat16(log10f(a));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 h2log10(__nv_bfloat162 x) {
  return __nv_bfloat162(hlog10(x.x), hlog10(x.y));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 hcos(__nv_bfloat16 x) {
  const float a = __bfloat162float(x);
  return __float2bfloat16(cosf(a));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 h2cos(__nv_bfloat162 x) {
  return __nv_bfloat162(hcos(x.x), hcos(x.y));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __short_as_bfloat16(short bits) {
  return __nv_bfloat16_raw{(unsigned short)bits};
}
HIP_COMPAT_PREFERRED __host__ __device__ inline short __bfloat16_as_short(__nv_bfloat16 x) {
  return __nv_bfloat16_raw(x).x;
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __ushort_as_bfloat16(unsigned short bits) {
  return __nv_bfloat16_raw{(unsigned short)bits};
}
HIP_COMPAT_PREFERRED __host__ __device__ inline unsigned short __bfloat16_as_ushort(__nv_bfloat16 x) {
  return __nv_bfloat16_raw(x).x;
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __low2bfloat16(__nv_bfloat162 x) {
  return x.x;
}
HIP_COMPAT_PREFERRED __host__ __device__ inline bool __hisnan(__nv_bfloat16 x) {
  return __builtin_isnan(__bfloat162float(x));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 __low2bfloat162(__nv_bfloat162 x) {
  return __nv_bfloat162(x.x, x.x);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 __lows2bfloat162(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __nv_bfloat162(x.x, y.x);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 __high2bfloat162(__nv_bfloat162 x) {
  return __nv_bfloat162(x.y, x.y);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 __highs2bfloat162(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __nv_bfloat162(x.y, y.y);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 __lowhigh2highlow(__nv_bfloat162 x) {
  return __nv_bfloat162(x.y, x.x);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __double2bfloat16(double x) {
  return __float2bfloat16(hip_compat::odd_float(x));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline short __bfloat162short_rn(__nv_bfloat16 x) {
  return hip_compat::clamped_to<short>(__builtin_rintf(__bfloat162float(x)), 0);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline short __bfloat162short_rz(__nv_bfloat16 x) {
  return hip_compat::clamped_to<short>(__builtin_truncf(__bfloat162float(x)), 0);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline short __bfloat162short_rd(__nv_bfloat16 x) {
  return hip_compat::clamped_to<short>(__builtin_floorf(__bfloat162float(x)), 0);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline short __bfloat162short_ru(__nv_bfloat16 x) {
  return hip_compat::clamped_to<short>(__builtin_ceilf(__bfloat162float(x)), 0);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline unsigned short __bfloat162ushort_rn(__nv_bfloat16 x) {
  return hip_compat::clamped_to<unsigned short>(__builtin_rintf(__bfloat162float(x)), 0);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline unsigned short __bfloat162ushort_rz(__nv_bfloat16 x) {
  return hip_compat::clamped_to<unsigned short>(__builtin_truncf(__bfloat162float(x)), 0);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline unsigned short __bfloat162ushort_rd(__nv_bfloat16 x) {
  return hip_compat::clamped_to<unsigned short>(__builtin_floorf(__bfloat162float(x)), 0);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline unsigned short __bfloat162ushort_ru(__nv_bfloat16 x) {
  return hip_compat::clamped_to<unsigned short>(__builtin_ceilf(__bfloat162float(x)), 0);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline int __bfloat162int_rn(__nv_bfloat16 x) {
  return hip_compat::clamped_to<int>(__builtin_rintf(__bfloat162float(x)), 0);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline int __bfloat162int_rz(__nv_bfloat16 x) {
  return hip_compat::clamped_to<int>(__builtin_truncf(__bfloat162float(x)), 0);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline int __bfloat162int_rd(__nv_bfloat16 x) {
  return hip_compat::clamped_to<int>(__builtin_floorf(__bfloat162float(x)), 0);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline int __bfloat162int_ru(__nv_bfloat16 x) {
  return hip_compat::clamped_to<int>(__builtin_ceilf(__bfloat162float(x)), 0);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline unsigned __bfloat162uint_rn(__nv_bfloat16 x) {
  return hip_compat::clamped_to<unsigned>(__builtin_rintf(__bfloat162float(x)), 0);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline unsigned __bfloat162uint_rz(__nv_bfloat16 x) {
  return hip_compat::clamped_to<unsigned>(__builtin_truncf(__bfloat162float(x)), 0);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline unsigned __bfloat162uint_rd(__nv_bfloat16 x) {
  return hip_compat::clamped_to<unsigned>(__builtin_floorf(__bfloat162float(x)), 0);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline unsigned __bfloat162uint_ru(__nv_bfloat16 x) {
  return hip_compat::clamped_to<unsigned>(__builtin_ceilf(__bfloat162float(x)), 0);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline long long __bfloat162ll_rn(__nv_bfloat16 x) {
  return hip_compat::clamped_to<long long>(__builtin_rintf(__bfloat162float(x)), 1ull << 63);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline long long __bfloat162ll_rz(__nv_bfloat16 x) {
  return hip_compat::clamped_to<long long>(__builtin_truncf(__bfloat162float(x)), 1ull << 63);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline long long __bfloat162ll_rd(__nv_bfloat16 x) {
  return hip_compat::clamped_to<long long>(__builtin_floorf(__bfloat162float(x)), 1ull << 63);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline long long __bfloat162ll_ru(__nv_bfloat16 x) {
  return hip_compat::clamped_to<long long>(__builtin_ceilf(__bfloat162float(x)), 1ull << 63);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline unsigned long long __bfloat162ull_rn(__nv_bfloat16 x) {
  return hip_compat::clamped_to<unsigned long long>(__builtin_rintf(__bfloat162float(x)), 1ull << 63);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline unsigned long long __bfloat162ull_rz(__nv_bfloat16 x) {
  return hip_compat::clamped_to<unsigned long long>(__builtin_truncf(__bfloat162float(x)), 1ull << 63);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline unsigned long long __bfloat162ull_rd(__nv_bfloat16 x) {
  return hip_compat::clamped_to<unsigned long long>(__builtin_floorf(__bfloat162float(x)), 1ull << 63);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline unsigned long long __bfloat162ull_ru(__nv_bfloat16 x) {
  return hip_compat::clamped_to<unsigned long long>(__builtin_ceilf(__bfloat162float(x)), 1ull << 63);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline signed char __bfloat162char_rz(__nv_bfloat16 x) {
  return hip_compat::clamped_to<signed char>(__builtin_truncf(__bfloat162float(x)), 0);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline unsigned char __bfloat162uchar_rz(__nv_bfloat16 x) {
  return hip_compat::clamped_to<unsigned char>(__builtin_truncf(__bfloat162float(x)), 0);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __float2bfloat16_rz(float x) {
  const __nv_bfloat16 nearest = __float2bfloat16(x);
  return hip_compat::rounded_toward<unsigned short>(0, nearest, double(x) - __bfloat162float(nearest));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __float2bfloat16_rd(float x) {
  const __nv_bfloat16 nearest = __float2bfloat16(x);
  return hip_compat::rounded_toward<unsigned short>(-1, nearest, double(x) - __bfloat162float(nearest));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __float2bfloat16_ru(float x) {
  const __nv_bfloat16 nearest = __float2bfloat16(x);
  return hip_compat::rounded_toward<unsigned short>(1, nearest, double(x) - __bfloat162float(nearest));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __short2bfloat16_rn(short x) {
  return __float2bfloat16(x);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __short2bfloat16_rz(short x) {
  return __float2bfloat16_rz(x);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __short2bfloat16_rd(short x) {
  return __float2bfloat16_rd(x);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __short2bfloat16_ru(short x) {
  return __float2bfloat16_ru(x);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __ushort2bfloat16_rn(unsigned short x) {
  return __float2bfloat16(x);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __ushort2bfloat16_rz(unsigned short x) {
  return __float2bfloat16_rz(x);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __ushort2bfloat16_rd(unsigned short x) {
  return __float2bfloat16_rd(x);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __ushort2bfloat16_ru(unsigned short x) {
  return __float2bfloat16_ru(x);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __int2bfloat16_rn(int x) {
  return __float2bfloat16(hip_compat::odd_float(double(x)));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __int2bfloat16_rz(int x) {
  return __float2bfloat16_rz(hip_compat::odd_float(double(x)));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __int2bfloat16_rd(int x) {
  return __float2bfloat16_rd(hip_compat::odd_float(double(x)));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __int2bfloat16_ru(int x) {
  return __float2bfloat16_ru(hip_compat::odd_float(double(x)));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __uint2bfloat16_rn(unsigned x) {
  return __float2bfloat16(hip_compat::odd_float(double(x)));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __uint2bfloat16_rz(unsigned x) {
  return __float2bfloat16_rz(hip_compat::odd_float(double(x)));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __uint2bfloat16_rd(unsigned x) {
  return __float2bfloat16_rd(hip_compat::odd_float(double(x)));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __uint2bfloat16_ru(unsigned x) {
  return __float2bfloat16_ru(hip_compat::odd_float(double(x)));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __ll2bfloat16_rn(long long x) {
  return __float2bfloat16(hip_compat::odd_float(hip_compat::odd_double(x)));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __ll2bfloat16_rz(long long x) {
  return __float2bfloat16_rz(hip_compat::odd_float(hip_compat::odd_double(x)));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __ll2bfloat16_rd(long long x) {
  return __float2bfloat16_rd(hip_compat::odd_float(hip_compat::odd_double(x)));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __ll2bfloat16_ru(long long x) {
  return __float2bfloat16_ru(hip_compat::odd_float(hip_compat::odd_double(x)));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __ull2bfloat16_rn(unsigned long long x) {
  return __float2bfloat16(hip_compat::odd_float(hip_compat::odd_double(x)));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __ull2bfloat16_rz(unsigned long long x) {
  return __float2bfloat16_rz(hip_compat::odd_float(hip_compat::odd_double(x)));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __ull2bfloat16_rd(unsigned long long x) {
  return __float2bfloat16_rd(hip_compat::odd_float(hip_compat::odd_double(x)));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __ull2bfloat16_ru(unsigned long long x) {
  return __float2bfloat16_ru(hip_compat::odd_float(hip_compat::odd_double(x)));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline bool __heq(__nv_bfloat16 x, __nv_bfloat16 y) {
  const float a = __bfloat162float(x), b = __bfloat162float(y);
  return a == b;
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 __heq2(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __nv_bfloat162(__float2bfloat16(__heq(x.x, y.x)), __float2bfloat16(__heq(x.y, y.y)));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline unsigned __heq2_mask(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __heq(x.x, y.x) * 0xffffu | __heq(x.y, y.y) * 0xffff0000u;
}
HIP_COMPAT_PREFERRED __host__ __device__ inline bool __hbeq2(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __heq(x.x, y.x) && __heq(x.y, y.y);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline bool __hne(__nv_bfloat16 x, __nv_bfloat16 y) {
  const float a = __bfloat162float(x), b = __bfloat162float(y);
  return a < b || a > b;
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 __hne2(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __nv_bfloat162(__float2bfloat16(__hne(x.x, y.x)), __float2bfloat16(__hne(x.y, y.y)));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline unsigned __hne2_mask(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __hne(x.x, y.x) * 0xffffu | __hne(x.y, y.y) * 0xffff0000u;
}
HIP_COMPAT_PREFERRED __host__ __device__ inline bool __hbne2(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __hne(x.x, y.x) && __hne(x.y, y.y);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline bool __hlt(__nv_bfloat16 x, __nv_bfloat16 y) {
  const float a = __bfloat162float(x), b = __bfloat162float(y);
  return a < b;
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 __hlt2(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __nv_bfloat162(__float2bfloat16(__hlt(x.x, y.x)), __float2bfloat16(__hlt(x.y, y.y)));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline unsigned __hlt2_mask(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __hlt(x.x, y.x) * 0xffffu | __hlt(x.y, y.y) * 0xffff0000u;
}
HIP_COMPAT_PREFERRED __host__ __device__ inline bool __hblt2(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __hlt(x.x, y.x) && __hlt(x.y, y.y);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline bool __hle(__nv_bfloat16 x, __nv_bfloat16 y) {
  const float a = __bfloat162float(x), b = __bfloat162float(y);
  return a <= b;
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 __hle2(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __nv_bfloat162(__float2bfloat16(__hle(x.x, y.x)), __float2bfloat16(__hle(x.y, y.y)));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline unsigned __hle2_mask(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __hle(x.x, y.x) * 0xffffu | __hle(x.y, y.y) * 0xffff0000u;
}
HIP_COMPAT_PREFERRED __host__ __device__ inline bool __hble2(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __hle(x.x, y.x) && __hle(x.y, y.y);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline bool __hgt(__nv_bfloat16 x, __nv_bfloat16 y) {
  const float a = __bfloat162float(x), b = __bfloat162float(y);
  return a > b;
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 __hgt2(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __nv_bfloat162(__float2bfloat16(__hgt(x.x, y.x)), __float2bfloat16(__hgt(x.y, y.y)));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline unsigned __hgt2_mask(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __hgt(x.x, y.x) * 0xffffu | __hgt(x.y, y.y) * 0xffff0000u;
}
HIP_COMPAT_PREFERRED __host__ __device__ inline bool __hbgt2(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __hgt(x.x, y.x) && __hgt(x.y, y.y);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline bool __hge(__nv_bfloat16 x, __nv_bfloat16 y) {
  const float a = __bfloat162float(x), b = __bfloat162float(y);
  return a >= b;
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 __hge2(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __nv_bfloat162(__float2bfloat16(__hge(x.x, y.x)), __float2bfloat16(__hge(x.y, y.y)));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline unsigned __hge2_mask(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __hge(x.x, y.x) * 0xffffu | __hge(x.y, y.y) * 0xffff0000u;
}
HIP_COMPAT_PREFERRED __host__ __device__ inline bool __hbge2(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __hge(x.x, y.x) && __hge(x.y, y.y);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline bool __hequ(__nv_bfloat16 x, __nv_bfloat16 y) {
  const float a = __bfloat162float(x), b = __bfloat162float(y);
  return !(a < b || a > b);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 __hequ2(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __nv_bfloat162(__float2bfloat16(__hequ(x.x, y.x)), __float2bfloat16(__hequ(x.y, y.y)));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline unsigned __hequ2_mask(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __hequ(x.x, y.x) * 0xffffu | __hequ(x.y, y.y) * 0xffff0000u;
}
HIP_COMPAT_PREFERRED __host__ __device__ inline bool __hbequ2(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __hequ(x.x, y.x) && __hequ(x.y, y.y);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline bool __hneu(__nv_bfloat16 x, __nv_bfloat16 y) {
  const float a = __bfloat162float(x), b = __bfloat162float(y);
  return !(a == b);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 __hneu2(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __nv_bfloat162(__float2bfloat16(__hneu(x.x, y.x)), __float2bfloat16(__hneu(x.y, y.y)));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline unsigned __hneu2_mask(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __hneu(x.x, y.x) * 0xffffu | __hneu(x.y, y.y) * 0xffff0000u;
}
HIP_COMPAT_PREFERRED __host__ __device__ inline bool __hbneu2(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __hneu(x.x, y.x) && __hneu(x.y, y.y);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline bool __hltu(__nv_bfloat16 x, __nv_bfloat16 y) {
  const float a = __bfloat162float(x), b = __bfloat162float(y);
  return !(a >= b);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 __hltu2(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __nv_bfloat162(__float2bfloat16(__hltu(x.x, y.x)), __float2bfloat16(__hltu(x.y, y.y)));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline unsigned __hltu2_mask(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __hltu(x.x, y.x) * 0xffffu | __hltu(x.y, y.y) * 0xffff0000u;
}
HIP_COMPAT_PREFERRED __host__ __device__ inline bool __hbltu2(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __hltu(x.x, y.x) && __hltu(x.y, y.y);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline bool __hleu(__nv_bfloat16 x, __nv_bfloat16 y) {
  const float a = __bfloat162float(x), b = __bfloat162float(y);
  return !(a > b);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 __hleu2(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __nv_bfloat162(__float2bfloat16(__hleu(x.x, y.x)), __float2bfloat16(__hleu(x.y, y.y)));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline unsigned __hleu2_mask(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __hleu(x.x, y.x) * 0xffffu | __hleu(x.y, y.y) * 0xffff0000u;
}
HIP_COMPAT_PREFERRED __host__ __device__ inline bool __hbleu2(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __hleu(x.x, y.x) && __hleu(x.y, y.y);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline bool __hgtu(__nv_bfloat16 x, __nv_bfloat16 y) {
  const float a = __bfloat162float(x), b = __bfloat162float(y);
  return !(a <= b);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 __hgtu2(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __nv_bfloat162(__float2bfloat16(__hgtu(x.x, y.x)), __float2bfloat16(__hgtu(x.y, y.y)));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline unsigned __hgtu2_mask(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __hgtu(x.x, y.x) * 0xffffu | __hgtu(x.y, y.y) * 0xffff0000u;
}
HIP_COMPAT_PREFERRED __host__ __device__ inline bool __hbgtu2(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __hgtu(x.x, y.x) && __hgtu(x.y, y.y);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline bool __hgeu(__nv_bfloat16 x, __nv_bfloat16 y) {
  const float a = __bfloat162float(x), b = __bfloat162float(y);
  return !(a < b);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 __hgeu2(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __nv_bfloat162(__float2bfloat16(__hgeu(x.x, y.x)), __float2bfloat16(__hgeu(x.y, y.y)));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline unsigned __hgeu2_mask(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __hgeu(x.x, y.x) * 0xffffu | __hgeu(x.y, y.y) * 0xffff0000u;
}
HIP_COMPAT_PREFERRED __host__ __device__ inline bool __hbgeu2(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __hgeu(x.x, y.x) && __hgeu(x.y, y.y);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 __hisnan2(__nv_bfloat162 x) {
  return __nv_bfloat162(__float2bfloat16(__builtin_isnan(__bfloat162float(x.x)) != 0), __float2bfloat16(__builtin_isnan(__bfloat162float(x.y)) != 0));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline int __hisinf(__nv_bfloat16 x) {
  return __builtin_isinf_sign(__bfloat162float(x));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __hadd_rn(__nv_bfloat16 x, __nv_bfloat16 y) {
#pragma clang fp contract(off)
  return __float2bfloat16(__bfloat162float(x) + __bfloat162float(y));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 __hadd2_rn(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __nv_bfloat162(__hadd_rn(x.x, y.x), __hadd_rn(x.y, y.y));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __hsub_rn(__nv_bfloat16 x, __nv_bfloat16 y) {
#pragma clang fp contract(off)
  return __float2bfloat16(__bfloat162float(x) - __bfloat162float(y));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 __hsub2_rn(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __nv_bfloat162(__hsub_rn(x.x, y.x), __hsub_rn(x.y, y.y));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __hmul_rn(__nv_bfloat16 x, __nv_bfloat16 y) {
#pragma clang fp contract(off)
  return __float2bfloat16(__bfloat162float(x) * __bfloat162float(y));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 __hmul2_rn(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __nv_bfloat162(__hmul_rn(x.x, y.x), __hmul_rn(x.y, y.y));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __hadd_sat(__nv_bfloat16 x, __nv_bfloat16 y) {
  const float a = __bfloat162float(__hadd(x, y));
  return __float2bfloat16(a > 0 ? a < 1 ? a : 1 : 0);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 __hadd2_sat(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __nv_bfloat162(__hadd_sat(x.x, y.x), __hadd_sat(x.y, y.y));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __hsub_sat(__nv_bfloat16 x, __nv_bfloat16 y) {
  const float a = __bfloat162float(__hsub(x, y));
  return __float2bfloat16(a > 0 ? a < 1 ? a : 1 : 0);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 __hsub2_sat(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __nv_bfloat162(__hsub_sat(x.x, y.x), __hsub_sat(x.y, y.y));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __hmul_sat(__nv_bfloat16 x, __nv_bfloat16 y) {
  const float a = __bfloat162float(__hmul(x, y));
  return __float2bfloat16(a > 0 ? a < 1 ? a : 1 : 0);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 __hmul2_sat(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __nv_bfloat162(__hmul_sat(x.x, y.x), __hmul_sat(x.y, y.y));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __hfma_sat(__nv_bfloat16 x, __nv_bfloat16 y, __nv_bfloat16 z) {
  const float a = __bfloat162float(__hfma(x, y, z));
  return __float2bfloat16(a > 0 ? a < 1 ? a : 1 : 0);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 __hfma2_sat(__nv_bfloat162 x, __nv_bfloat162 y, __nv_bfloat162 z) {
  return __nv_bfloat162(__hfma_sat(x.x, y.x, z.x), __hfma_sat(x.y, y.y, z.y));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __hfma_relu(__nv_bfloat16 x, __nv_bfloat16 y, __nv_bfloat16 z) {
  const float a = __bfloat162float(__hfma(x, y, z));
  return __float2bfloat16(a <= 0 ? 0 : a);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 __hfma2_relu(__nv_bfloat162 x, __nv_bfloat162 y, __nv_bfloat162 z) {
  return __nv_bfloat162(__hfma_relu(x.x, y.x, z.x), __hfma_relu(x.y, y.y, z.y));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __hmax(__nv_bfloat16 x, __nv_bfloat16 y) {
  const float a = __bfloat162float(x), b = __bfloat162float(y);
  return a != a || b > a || (b == a && __builtin_signbit(a)) ? y : x;
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 __hmax2(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __nv_bfloat162(__hmax(x.x, y.x), __hmax(x.y, y.y));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __hmax_nan(__nv_bfloat16 x, __nv_bfloat16 y) {
  const float a = __bfloat162float(x), b = __bfloat162float(y);
  return b != b || b > a || (b == a && __builtin_signbit(a)) ? y : x;
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 __hmax2_nan(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __nv_bfloat162(__hmax_nan(x.x, y.x), __hmax_nan(x.y, y.y));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __hmin(__nv_bfloat16 x, __nv_bfloat16 y) {
  const float a = __bfloat162float(x), b = __bfloat162float(y);
  return a != a || b < a || (b == a && __builtin_signbit(b)) ? y : x;
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 __hmin2(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __nv_bfloat162(__hmin(x.x, y.x), __hmin(x.y, y.y));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 __hmin_nan(__nv_bfloat16 x, __nv_bfloat16 y) {
  const float a = __bfloat162float(x), b = __bfloat162float(y);
  return b != b || b < a || (b == a && __builtin_signbit(b)) ? y : x;
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 __hmin2_nan(__nv_bfloat162 x, __nv_bfloat162 y) {
  return __nv_bfloat162(__hmin_nan(x.x, y.x), __hmin_nan(x.y, y.y));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 hrcp(__nv_bfloat16 x) {
  const float a = __bfloat162float(x);
  return __float2bfloat16(1 / a);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 h2rcp(__nv_bfloat162 x) {
  return __nv_bfloat162(hrcp(x.x), hrcp(x.y));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 hsin(__nv_bfloat16 x) {
  const float a = __bfloat162float(x);
  return __float2bfloat16(sinf(a));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 h2sin(__nv_bfloat162 x) {
  return __nv_bfloat162(hsin(x.x), hsin(x.y));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 htanh(__nv_bfloat16 x) {
  const float a = __bfloat162float(x);
  return __float2bfloat16(tanhf(a));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 h2tanh(__nv_bfloat162 x) {
  return __nv_bfloat162(htanh(x.x), htanh(x.y));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat16 htanh_approx(__nv_bfloat16 x) {
  const float a = __bfloat162float(x);
  return __float2bfloat16(tanhf(a));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 h2tanh_approx(__nv_bfloat162 x) {
  return __nv_bfloat162(htanh_approx(x.x), htanh_approx(x.y));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline __nv_bfloat162 __hcmadd(__nv_bfloat162 x, __nv_bfloat162 y, __nv_bfloat162 z) {
  return __nv_bfloat162(__hfma(__hneg(x.y), y.y, __hfma(x.x, y.x, z.x)), __hfma(x.y, y.x, __hfma(x.x, y.y, z.y)));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline bool operator==(const __nv_bfloat162 &x, const __nv_bfloat162 &y) {
  return __heq(x.x, y.x) && __heq(x.y, y.y);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline bool operator!=(const __nv_bfloat162 &x, const __nv_bfloat162 &y) {
  return __hneu(x.x, y.x) && __hneu(x.y, y.y);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline bool operator<(const __nv_bfloat162 &x, const __nv_bfloat162 &y) {
  return __hlt(x.x, y.x) && __hlt(x.y, y.y);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline bool operator<=(const __nv_bfloat162 &x, const __nv_bfloat162 &y) {
  return __hle(x.x, y.x) && __hle(x.y, y.y);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline bool operator>(const __nv_bfloat162 &x, const __nv_bfloat162 &y) {
  return __hgt(x.x, y.x) && __hgt(x.y, y.y);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline bool operator>=(const __nv_bfloat162 &x, const __nv_bfloat162 &y) {
  return __hge(x.x, y.x) && __hge(x.y, y.y);
}
#endif
