// CUDA's functions for complex numbers that HIP computes otherwise, for the AMD build.
#pragma once

#ifdef __HIP__
#include <hip/hip_runtime.h>

#include <hip/hip_complex.h>

// Such a function is chosen before HIP's own of the same parameters, and does not collide with it.
#define HIP_COMPAT_PREFERRED __attribute__((enable_if(true, "")))

// HIP's square the parts, which overflows and underflows early.
HIP_COMPAT_PREFERRED __host__ __device__ inline float hipCabsf(hipFloatComplex z) { return hypotf(z.x, z.y); }
HIP_COMPAT_PREFERRED __host__ __device__ inline double hipCabs(hipDoubleComplex z) { return hypot(z.x, z.y); }
#define HIP_COMPAT_QUOTIENT(name, Complex, Real)                                               \
  HIP_COMPAT_PREFERRED __host__ __device__ inline Complex name(Complex x, Complex y) {         \
    const Real scale = 1 / (Real(__builtin_fabs(y.x)) + Real(__builtin_fabs(y.y)));            \
    const Real a = x.x * scale, b = x.y * scale, c = y.x * scale, d = y.y * scale;             \
    return make_##Complex((a * c + b * d) / (c * c + d * d), (b * c - a * d) / (c * c + d * d)); \
  }
HIP_COMPAT_QUOTIENT(hipCdivf, hipFloatComplex, float)
HIP_COMPAT_QUOTIENT(hipCdiv, hipDoubleComplex, double)
#endif
