// CUDA's conversions of numbers that HIP lacks, or computes otherwise, for the AMD build.
#pragma once

#ifdef __HIP__
#include <hip/hip_runtime.h>

#include "conversions.h"

// Such a function is chosen before HIP's own of the same parameters, and does not collide with it.
#define HIP_COMPAT_PREFERRED __attribute__((enable_if(true, "")))

HIP_COMPAT_PREFERRED __host__ __device__ inline long long __float2ll_rn(float x) {
  return hip_compat::clamped_to<long long>(__builtin_rintf(x), 1ull << 63);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline long long __float2ll_rz(float x) {
  return hip_compat::clamped_to<long long>(__builtin_truncf(x), 1ull << 63);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline long long __float2ll_rd(float x) {
  return hip_compat::clamped_to<long long>(__builtin_floorf(x), 1ull << 63);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline long long __float2ll_ru(float x) {
  return hip_compat::clamped_to<long long>(__builtin_ceilf(x), 1ull << 63);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline unsigned long long __float2ull_rn(float x) {
  return hip_compat::clamped_to<unsigned long long>(__builtin_rintf(x), 1ull << 63);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline unsigned long long __float2ull_rz(float x) {
  return hip_compat::clamped_to<unsigned long long>(__builtin_truncf(x), 1ull << 63);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline unsigned long long __float2ull_rd(float x) {
  return hip_compat::clamped_to<unsigned long long>(__builtin_floorf(x), 1ull << 63);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline unsigned long long __float2ull_ru(float x) {
  return hip_compat::clamped_to<unsigned long long>(__builtin_ceilf(x), 1ull << 63);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline int __double2int_rn(double x) {
  return hip_compat::clamped_to<int>(__builtin_rint(x), 1u << 31);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline int __double2int_rz(double x) {
  return hip_compat::clamped_to<int>(__builtin_trunc(x), 1u << 31);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline int __double2int_rd(double x) {
  return hip_compat::clamped_to<int>(__builtin_floor(x), 1u << 31);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline int __double2int_ru(double x) {
  return hip_compat::clamped_to<int>(__builtin_ceil(x), 1u << 31);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline unsigned __double2uint_rn(double x) {
  return hip_compat::clamped_to<unsigned>(__builtin_rint(x), 1u << 31);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline unsigned __double2uint_rz(double x) {
  return hip_compat::clamped_to<unsigned>(__builtin_trunc(x), 1u << 31);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline unsigned __double2uint_rd(double x) {
  return hip_compat::clamped_to<unsigned>(__builtin_floor(x), 1u << 31);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline unsigned __double2uint_ru(double x) {
  return hip_compat::clamped_to<unsigned>(__builtin_ceil(x), 1u << 31);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline long long __double2ll_rn(double x) {
  return hip_compat::clamped_to<long long>(__builtin_rint(x), 1ull << 63);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline long long __double2ll_rz(double x) {
  return hip_compat::clamped_to<long long>(__builtin_trunc(x), 1ull << 63);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline long long __double2ll_rd(double x) {
  return hip_compat::clamped_to<long long>(__builtin_floor(x), 1ull << 63);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline long long __double2ll_ru(double x) {
  return hip_compat::clamped_to<long long>(__builtin_ceil(x), 1ull << 63);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline unsigned long long __double2ull_rn(double x) {
  return hip_compat::clamped_to<unsigned long long>(__builtin_rint(x), 1ull << 63);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline unsigned long long __double2ull_rz(double x) {
  return hip_compat::clamped_to<unsigned long long>(__builtin_trunc(x), 1ull << 63);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline unsigned long long __double2ull_rd(double x) {
  return hip_compat::clamped_to<unsigned long long>(__builtin_floor(x), 1ull << 63);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline unsigned long long __double2ull_ru(double x) {
  return hip_compat::clamped_to<unsigned long long>(__builtin_ceil(x), 1ull << 63);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline double __uint2double_rn(unsigned x) {
  return x;
}
HIP_COMPAT_PREFERRED __host__ __device__ inline float __double2float_rz(double x) {
  return hip_compat::float_toward(0, x);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline float __int2float_rz(int x) {
  return hip_compat::float_toward(0, double(x));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline float __uint2float_rz(unsigned x) {
  return hip_compat::float_toward(0, double(x));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline float __ll2float_rz(long long x) {
  return hip_compat::float_toward(0, hip_compat::odd_double(x));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline float __ull2float_rz(unsigned long long x) {
  return hip_compat::float_toward(0, hip_compat::odd_double(x));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline double __ll2double_rz(long long x) {
  return hip_compat::rounded_toward<unsigned long long>(0, double(x), hip_compat::lost_in_double(x));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline double __ull2double_rz(unsigned long long x) {
  return hip_compat::rounded_toward<unsigned long long>(0, double(x), hip_compat::lost_in_double(x));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline float __double2float_rd(double x) {
  return hip_compat::float_toward(-1, x);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline float __int2float_rd(int x) {
  return hip_compat::float_toward(-1, double(x));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline float __uint2float_rd(unsigned x) {
  return hip_compat::float_toward(-1, double(x));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline float __ll2float_rd(long long x) {
  return hip_compat::float_toward(-1, hip_compat::odd_double(x));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline float __ull2float_rd(unsigned long long x) {
  return hip_compat::float_toward(-1, hip_compat::odd_double(x));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline double __ll2double_rd(long long x) {
  return hip_compat::rounded_toward<unsigned long long>(-1, double(x), hip_compat::lost_in_double(x));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline double __ull2double_rd(unsigned long long x) {
  return hip_compat::rounded_toward<unsigned long long>(-1, double(x), hip_compat::lost_in_double(x));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline float __double2float_ru(double x) {
  return hip_compat::float_toward(1, x);
}
HIP_COMPAT_PREFERRED __host__ __device__ inline float __int2float_ru(int x) {
  return hip_compat::float_toward(1, double(x));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline float __uint2float_ru(unsigned x) {
  return hip_compat::float_toward(1, double(x));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline float __ll2float_ru(long long x) {
  return hip_compat::float_toward(1, hip_compat::odd_double(x));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline float __ull2float_ru(unsigned long long x) {
  return hip_compat::float_toward(1, hip_compat::odd_double(x));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline double __ll2double_ru(long long x) {
  return hip_compat::rounded_toward<unsigned long long>(1, double(x), hip_compat::lost_in_double(x));
}
HIP_COMPAT_PREFERRED __host__ __device__ inline double __ull2double_ru(unsigned long long x) {
  return hip_compat::rounded_toward<unsigned long long>(1, double(x), hip_compat::lost_in_double(x));
}
#endif
