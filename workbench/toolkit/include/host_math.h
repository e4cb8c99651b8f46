// The mathematical functions that nvcc gives the host too. As templates they yield to a later C library's own.
#pragma once

#ifdef __HIP__
#include <hip/hip_runtime.h>
#include <math.h>

namespace hip_compat {
// The angle is reduced exactly, so whole and half turns give exact zeros.
inline long double sin_of_half_turns(long double x) {
  const long double whole = nearbyintl(x), sine = sinl((x - whole) * M_PIl);
  return x == whole && x - x == 0 ? x * 0 : fmodl(whole, 2) ? -sine : sine;
}
inline long double cos_of_half_turns(long double x) { return sin_of_half_turns(0.5L - fabsl(remainderl(x, 2))); }
inline long double scaled_erfc(long double x) {
  const long double t = 1 / (2 * x * x);
  return x > 100 ? M_2_SQRTPIl / 2 / x * (1 - t * (1 - 3 * t * (1 - 5 * t * (1 - 7 * t)))) : expl(x * x) * erfcl(x);
}
// Newton's method: on erf near 0, and on the logarithm of erfc in the tails. `tail` is 1 - |y|, with all its digits.
inline long double inverse_erf(long double y, long double tail) {
  if (!(tail > 0)) return tail == 0 ? y * INFINITY : NAN;
  long double x = tail > 0.5 ? fabsl(y) / M_2_SQRTPIl : sqrtl(-logl(tail));
  for (int step = 0; step < 7; ++step) {
    x += (tail > 0.5 ? (fabsl(y) - erfl(x)) * expl(x * x) : logl(erfcl(x) / tail) * scaled_erfc(x)) / M_2_SQRTPIl;
  }
  return copysignl(x, y);
}
inline long double inverse_erfc(long double y) { return inverse_erf(1 - y, y > 1 ? 2 - y : y); }
}  // namespace hip_compat

#define HIP_COMPAT_ON_HOST(name, value)                                                              \
  template <class = void> inline double name(double given) { const long double x = given; return value; } \
  template <class = void> inline float name(float given) { const long double x = given; return value; }   \
  template <class = void> inline float name##f(float given) { const long double x = given; return value; }
HIP_COMPAT_ON_HOST(rsqrt, 1 / sqrtl(x))
HIP_COMPAT_ON_HOST(rcbrt, 1 / cbrtl(x))
HIP_COMPAT_ON_HOST(sinpi, hip_compat::sin_of_half_turns(x))
HIP_COMPAT_ON_HOST(cospi, hip_compat::cos_of_half_turns(x))
HIP_COMPAT_ON_HOST(erfinv, hip_compat::inverse_erf(x, 1 - fabsl(x)))
HIP_COMPAT_ON_HOST(erfcinv, hip_compat::inverse_erfc(x))
HIP_COMPAT_ON_HOST(erfcx, hip_compat::scaled_erfc(x))
HIP_COMPAT_ON_HOST(normcdf, erfcl(-x * M_SQRT1_2l) / 2)
HIP_COMPAT_ON_HOST(normcdfinv, hip_compat::inverse_erfc(2 * x) * -M_SQRT2l)

#define HIP_COMPAT_SINCOSPI(name, Real)                                           \
  template <class = void> inline void name(Real x, Real *sine, Real *cosine) {    \
    *sine = hip_compat::sin_of_half_turns(x), *cosine = hip_compat::cos_of_half_turns(x); \
  }
HIP_COMPAT_SINCOSPI(sincospi, double)
HIP_COMPAT_SINCOSPI(sincospi, float)
HIP_COMPAT_SINCOSPI(sincospif, float)
template <class = void> inline void sincos(float x, float *sine, float *cosine) { *sine = sinf(x), *cosine = cosf(x); }
#endif
