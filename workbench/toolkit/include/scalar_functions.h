// CUDA's functions for plain numbers that HIP lacks, or computes otherwise, for the AMD build.
#pragma once

#ifdef __HIP__
#include <hip/hip_runtime.h>

#include "conversions.h"
#include "round_mode.h"
#include "rounding.h"
#include "scalar_conversions.h"

// Such a function is chosen before HIP's own of the same parameters, and does not collide with it.
#define HIP_COMPAT_PREFERRED __attribute__((enable_if(true, "")))

// HIP's may be fused with the operations around them.
#define HIP_COMPAT_UNFUSED(name, Real, sign)                      \
  HIP_COMPAT_PREFERRED __device__ inline Real name(Real x, Real y) { \
    _Pragma("clang fp contract(off)") return x sign y;            \
  }
HIP_COMPAT_UNFUSED(__fadd_rn, float, +)
HIP_COMPAT_UNFUSED(__fsub_rn, float, -)
HIP_COMPAT_UNFUSED(__fmul_rn, float, *)
HIP_COMPAT_UNFUSED(__dadd_rn, double, +)
HIP_COMPAT_UNFUSED(__dsub_rn, double, -)
HIP_COMPAT_UNFUSED(__dmul_rn, double, *)

// HIP's are approximate. Hiding the double from the optimiser keeps it from taking the root of the float.
HIP_COMPAT_PREFERRED __device__ inline float __fsqrt_rn(float x) {
  double wide = x;
  asm("" : "+v"(wide));
  return sqrt(wide);
}
HIP_COMPAT_PREFERRED __device__ inline float __frsqrt_rn(float x) { return 1 / sqrt(double(x)); }

HIP_COMPAT_PREFERRED __device__ inline float __saturatef(float x) { return x > 0 ? x < 1 ? x : 1 : 0; }
HIP_COMPAT_PREFERRED __device__ inline float __tanhf(float x) { return tanhf(x); }
HIP_COMPAT_PREFERRED __device__ inline double fdivide(double x, double y) { return x / y; }

HIP_COMPAT_PREFERRED __device__ inline unsigned __sad(int x, int y, unsigned z) { return x > y ? z + x - y : z + y - x; }
HIP_COMPAT_PREFERRED __device__ inline int __hadd(int x, int y) { return (x & y) + ((x ^ y) >> 1); }
HIP_COMPAT_PREFERRED __device__ inline int __rhadd(int x, int y) { return (x | y) - ((x ^ y) >> 1); }
HIP_COMPAT_PREFERRED __device__ inline unsigned __uhadd(unsigned x, unsigned y) { return (x & y) + ((x ^ y) >> 1); }
HIP_COMPAT_PREFERRED __device__ inline unsigned __urhadd(unsigned x, unsigned y) { return (x | y) - ((x ^ y) >> 1); }

HIP_COMPAT_PREFERRED __host__ __device__ inline unsigned short __nv_bswap16(unsigned short x) { return __builtin_bswap16(x); }
HIP_COMPAT_PREFERRED __host__ __device__ inline unsigned __nv_bswap32(unsigned x) { return __builtin_bswap32(x); }
HIP_COMPAT_PREFERRED __host__ __device__ inline unsigned long long __nv_bswap64(unsigned long long x) { return __builtin_bswap64(x); }

// The position of the set bit that is so many away from `base`, counting that one.
HIP_COMPAT_PREFERRED __device__ inline unsigned __fns(unsigned bits, unsigned base, int offset) {
  if (offset == 0) return bits >> base & 1 ? base : ~0u;
  unsigned left = offset < 0 ? 0u - offset : offset;
  for (unsigned at = base; at < 32; at += offset < 0 ? -1 : 1) {
    if (bits >> at & 1 && --left == 0) return at;
  }
  return ~0u;
}

// A long double is a double in device code.
HIP_COMPAT_PREFERRED __device__ inline int __signbitl(double x) { return __builtin_signbit(x); }
HIP_COMPAT_PREFERRED __device__ inline int __finitel(double x) { return __builtin_isfinite(x); }
HIP_COMPAT_PREFERRED __device__ inline int __isinfl(double x) { return __builtin_isinf(x); }
HIP_COMPAT_PREFERRED __device__ inline int __isnanl(double x) { return __builtin_isnan(x); }

// HIP's cut the exponent to its lower half.
HIP_COMPAT_PREFERRED __device__ inline double scalbln(double x, long n) { return ldexp(x, int(n < -9999 ? -9999 : n > 9999 ? 9999 : n)); }
HIP_COMPAT_PREFERRED __device__ inline float scalblnf(float x, long n) { return scalbln(double(x), n); }

// HIP's square the coordinates, which overflows and underflows early.
HIP_COMPAT_PREFERRED __device__ inline double norm(int count, const double *x) {
  double length = 0;
  while (count--) length = hypot(length, *x++);
  return length;
}
HIP_COMPAT_PREFERRED __device__ inline double rnorm(int count, const double *x) {
  double quarter = 0;
  while (count--) quarter = hypot(quarter, *x++ / 4);
  return 0.25 / quarter;
}
HIP_COMPAT_PREFERRED __device__ inline float normf(int count, const float *x) {
  double length = 0;
  while (count--) length = hypot(length, double(*x++));
  return length;
}
HIP_COMPAT_PREFERRED __device__ inline float rnormf(int count, const float *x) {
  double length = 0;
  while (count--) length = hypot(length, double(*x++));
  return 1 / length;
}

// HIP's lose the sign of a zero.
HIP_COMPAT_PREFERRED __device__ inline double nextafter(double x, double y) {
  if (x == y || x != x || y != y) return x != x ? x : y;
  return hip_compat::rounded_toward<unsigned long long>(x < y ? 1 : -1, x == 0 ? copysign(x, y) : x, x < y ? 1 : -1);
}
HIP_COMPAT_PREFERRED __device__ inline float nextafterf(float x, float y) {
  if (x == y || x != x || y != y) return x != x ? x : y;
  return hip_compat::rounded_toward<unsigned>(x < y ? 1 : -1, x == 0 ? copysignf(x, y) : x, x < y ? 1 : -1);
}
HIP_COMPAT_PREFERRED __device__ inline float nextafter(float x, float y) { return nextafterf(x, y); }

// HIP's are less exact than CUDA's documentation allows, or wrong below zero.
HIP_COMPAT_PREFERRED __device__ inline float tgammaf(float x) { return tgamma(double(x)); }
HIP_COMPAT_PREFERRED __device__ inline double cyl_bessel_i1(double x) { return copysign(__ocml_i1_f64(fabs(x)), x); }
HIP_COMPAT_PREFERRED __device__ inline float cyl_bessel_i1f(float x) { return copysignf(__ocml_i1_f32(fabsf(x)), x); }
HIP_COMPAT_PREFERRED __device__ inline float cyl_bessel_i1(float x) { return cyl_bessel_i1f(x); }

// The recurrence is stable upwards only while the order is below x. Beyond that, ratios come from a continued fraction.
HIP_COMPAT_PREFERRED __device__ inline double jn(int n, double x) {
  if (n < 0) return __builtin_nan("");
  double below = j0(x), value = j1(x), ratio = 0;
  int order = 1;
  for (; order < n && order < fabs(x); ++order) {
    const double above = 2 * order / x * value - below;
    below = value, value = above;
  }
  for (int higher = n + 30 + 4 * int(sqrt(double(n))); order < n && higher > order; --higher) {
    ratio = x / (2 * higher - x * ratio);
    if (higher <= n) value *= ratio;
  }
  return n ? value : below;
}
HIP_COMPAT_PREFERRED __device__ inline float jnf(int n, float x) { return jn(n, double(x)); }
HIP_COMPAT_PREFERRED __device__ inline float jn(int n, float x) { return jnf(n, x); }
HIP_COMPAT_PREFERRED __device__ inline double yn(int n, double x) {
  if (n < 0) return __builtin_nan("");
  double below = y0(x), value = y1(x);
  for (int order = 1; order < n && !__builtin_isinf(value); ++order) {
    const double above = 2 * order / x * value - below;
    below = value, value = above;
  }
  return n ? value : below;
}
HIP_COMPAT_PREFERRED __device__ inline float ynf(int n, float x) { return yn(n, double(x)); }
HIP_COMPAT_PREFERRED __device__ inline float yn(int n, float x) { return ynf(n, x); }

// Templates, so that a later HIP's own functions are preferred and do not collide.
template <class = void> __device__ inline void sincos(float x, float *sine, float *cosine) { sincosf(x, sine, cosine); }
template <class = void> __device__ inline void sincospi(float x, float *sine, float *cosine) { sincospif(x, sine, cosine); }
template <class = void> __device__ inline ushort4 __ldg(const ushort4 *address) { return *address; }
template <class = void> __device__ inline int syncthreads_count(bool vote) { return __syncthreads_count(vote); }
template <class = void> __device__ inline bool syncthreads_and(bool vote) { return __syncthreads_and(vote); }
template <class = void> __device__ inline bool syncthreads_or(bool vote) { return __syncthreads_or(vote); }

// The forms that take the rounding as an argument.
#define HIP_COMPAT_BY_MODE(prefix, ...)                                                             \
  (mode == cudaRoundZero ? prefix##_rz(__VA_ARGS__) : mode == cudaRoundPosInf ? prefix##_ru(__VA_ARGS__) \
   : mode == cudaRoundMinInf ? prefix##_rd(__VA_ARGS__) : prefix##_rn(__VA_ARGS__))
#define HIP_COMPAT_ARITHMETIC_BY_MODE(name)                                                         \
  __device__ inline double name(double x, double y, cudaRoundMode mode = cudaRoundNearest) {        \
    return HIP_COMPAT_BY_MODE(__##name, x, y);                                                      \
  }
#define HIP_COMPAT_CONVERSION_BY_MODE(name, From, To, usual) \
  __device__ inline To name(From x, cudaRoundMode mode = usual) { return HIP_COMPAT_BY_MODE(__##name, x); }
__device__ inline double fma(double x, double y, double z, cudaRoundMode mode) { return HIP_COMPAT_BY_MODE(__fma, x, y, z); }
HIP_COMPAT_ARITHMETIC_BY_MODE(dadd)
HIP_COMPAT_ARITHMETIC_BY_MODE(dsub)
HIP_COMPAT_ARITHMETIC_BY_MODE(dmul)
HIP_COMPAT_CONVERSION_BY_MODE(double2int, double, int, cudaRoundZero)
HIP_COMPAT_CONVERSION_BY_MODE(double2uint, double, unsigned, cudaRoundZero)
HIP_COMPAT_CONVERSION_BY_MODE(double2ll, double, long long, cudaRoundZero)
HIP_COMPAT_CONVERSION_BY_MODE(double2ull, double, unsigned long long, cudaRoundZero)
HIP_COMPAT_CONVERSION_BY_MODE(ll2double, long long, double, cudaRoundNearest)
HIP_COMPAT_CONVERSION_BY_MODE(ull2double, unsigned long long, double, cudaRoundNearest)
__device__ inline double int2double(int x, cudaRoundMode = cudaRoundNearest) { return x; }
__device__ inline double uint2double(unsigned x, cudaRoundMode = cudaRoundNearest) { return x; }
__device__ inline double float2double(float x, cudaRoundMode = cudaRoundNearest) { return x; }
#endif
