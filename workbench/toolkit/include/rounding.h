// CUDA's arithmetic with directed rounding, for the AMD build.
// Each result is rounded to the nearest, and then moved one step if the exact one lies on the wrong side of it.
#pragma once

#ifdef __HIP__
#include <hip/hip_runtime.h>

#include <cmath>

#ifndef OCML_BASIC_ROUNDED_OPERATIONS
namespace hip_compat {

enum Rounding { rd, ru, rz };

// `excess` has the sign of the exact result minus `near`. It is zero or NaN where nothing was lost.
template <class T> __device__ inline T directed(T near, double excess, Rounding mode) {
  if (excess < 0 && (mode == rd || (mode == rz && near > 0))) return nextafter(near, T(-INFINITY));
  if (excess > 0 && (mode == ru || (mode == rz && near < 0))) return nextafter(near, T(INFINITY));
  return near;
}

template <class T> __device__ inline T lost_in_sum(T a, T b) {
  T sum = a + b;
  return fabs(a) < fabs(b) ? a - (sum - b) : b - (sum - a);
}

template <class T> __device__ inline T add(T a, T b, Rounding mode) {
#pragma clang fp contract(off)
  if (mode == rd && a + b == 0) return -(-a - b);  // x - x is -0 in this mode
  return directed(a + b, lost_in_sum(a, b), mode);
}

// These work on the significands, so that what was lost cannot underflow.
template <class T> __device__ inline T multiply(T a, T b, Rounding mode) {
#pragma clang fp contract(off)
  int scale_a, scale_b;
  double x = frexp(double(a), &scale_a), y = frexp(double(b), &scale_b);
  return directed(a * b, fma(x, y, -ldexp(double(a * b), -scale_a - scale_b)), mode);
}

template <class T> __device__ inline T divide(T a, T b, Rounding mode) {
  int scale_a, scale_b;
  double x = frexp(double(a), &scale_a), y = frexp(double(b), &scale_b);
  T near = T(double(a) / double(b));
  return directed(near, fma(-ldexp(double(near), scale_b - scale_a), y, x) * y, mode);
}

template <class T> __device__ inline T root(T a, Rounding mode) {
  int scale;
  T near = T(sqrt(double(a)));
  double x = frexp(double(near), &scale);
  return directed(near, fma(-x, x, ldexp(double(a), -2 * scale)), mode);
}

__device__ inline float fused(float a, float b, float c, Rounding mode) {
#pragma clang fp contract(off)
  double product = double(a) * b, sum = product + c;  // the product is exact
  if (mode == rd && sum == 0) return float(-(-product - c));
  return directed(fmaf(a, b, c), (sum - fmaf(a, b, c)) + lost_in_sum(product, double(c)), mode);
}

// With c scaled like the product of the significands. Boldo and Muller's steps give the error of a fused sum exactly.
__device__ inline double fused_doubles(double a, double b, double c, Rounding mode) {
#pragma clang fp contract(off)
  int scale_a, scale_b, scale_c;
  const double near = fma(a, b, c), x = frexp(a, &scale_a), y = frexp(b, &scale_b), z = frexp(c, &scale_c);
  const int gap = scale_c - scale_a - scale_b;
  if (z != 0 && gap > 200) return directed(near, x * y + (z - z), mode);
  const double scaled = ldexp(z, gap < -200 ? -200 : gap), product = x * y, rest = fma(x, y, -product);
  const double low = scaled + rest, high = product + low, sum = fma(x, y, scaled);
  if (mode == rd && sum == 0) return -fma(-a, b, -c);
  const double lost = ((high - sum) + lost_in_sum(product, low)) + lost_in_sum(scaled, rest);
  return directed(near, product == 0 ? 0 : (sum - ldexp(near, -scale_a - scale_b)) + lost, mode);
}

}  // namespace hip_compat

#define HIP_COMPAT_DIRECTED(prefix, T, mode)                                                             \
  __device__ inline T prefix##add_##mode(T a, T b) { return hip_compat::add(a, b, hip_compat::mode); }      \
  __device__ inline T prefix##sub_##mode(T a, T b) { return hip_compat::add(a, -b, hip_compat::mode); }     \
  __device__ inline T prefix##mul_##mode(T a, T b) { return hip_compat::multiply(a, b, hip_compat::mode); } \
  __device__ inline T prefix##div_##mode(T a, T b) { return hip_compat::divide(a, b, hip_compat::mode); }   \
  __device__ inline T prefix##rcp_##mode(T a) { return hip_compat::divide(T(1), a, hip_compat::mode); }     \
  __device__ inline T prefix##sqrt_##mode(T a) { return hip_compat::root(a, hip_compat::mode); }
#define HIP_COMPAT_ROUNDING(mode)          \
  HIP_COMPAT_DIRECTED(__f, float, mode)    \
  HIP_COMPAT_DIRECTED(__d, double, mode)   \
  __device__ inline float __fmaf_##mode(float a, float b, float c) { return hip_compat::fused(a, b, c, hip_compat::mode); }
HIP_COMPAT_ROUNDING(rd)
HIP_COMPAT_ROUNDING(ru)
HIP_COMPAT_ROUNDING(rz)

#define HIP_COMPAT_FUSED(mode)                                                                                                  \
  __device__ inline double __fma_##mode(double a, double b, double c) { return hip_compat::fused_doubles(a, b, c, hip_compat::mode); } \
  __device__ inline float __fmaf_ieee_##mode(float a, float b, float c) { return hip_compat::fused(a, b, c, hip_compat::mode); }
HIP_COMPAT_FUSED(rd)
HIP_COMPAT_FUSED(ru)
HIP_COMPAT_FUSED(rz)
#endif

template <class = void> __device__ inline float __fmaf_ieee_rn(float a, float b, float c) { return fmaf(a, b, c); }
#endif
