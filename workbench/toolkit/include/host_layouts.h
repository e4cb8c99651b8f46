// The alignments that CUDA's headers give to a host compiler, for the AMD build. Without them, a structure has
// another layout there than in a .cu file.
#pragma once

#if defined(__HIP_PLATFORM_AMD__) && !defined(__HIP__)
#include <hip/hip_runtime.h>

#ifndef __align__
#define __align__(bytes) __attribute__((aligned(bytes)))
#endif

// In C, HIP aligns a vector only like its members.
#ifndef __cplusplus
#define HIP_COMPAT_VECTORS(name, Member)                                                          \
  typedef struct __align__(2 * sizeof(Member)) hip_compat_##name##2 { Member x, y; } hip_compat_##name##2; \
  typedef struct __align__(4 * sizeof(Member)) hip_compat_##name##4 { Member x, y, z, w; } hip_compat_##name##4; \
  static inline hip_compat_##name##2 hip_compat_make_##name##2(Member x, Member y) {              \
    hip_compat_##name##2 vector = {x, y};                                                         \
    return vector;                                                                                \
  }                                                                                               \
  static inline hip_compat_##name##4 hip_compat_make_##name##4(Member x, Member y, Member z, Member w) { \
    hip_compat_##name##4 vector = {x, y, z, w};                                                   \
    return vector;                                                                                \
  }
HIP_COMPAT_VECTORS(char, signed char)
#define char2 hip_compat_char2
#define char4 hip_compat_char4
#define make_char2 hip_compat_make_char2
#define make_char4 hip_compat_make_char4
HIP_COMPAT_VECTORS(uchar, unsigned char)
#define uchar2 hip_compat_uchar2
#define uchar4 hip_compat_uchar4
#define make_uchar2 hip_compat_make_uchar2
#define make_uchar4 hip_compat_make_uchar4
HIP_COMPAT_VECTORS(short, short)
#define short2 hip_compat_short2
#define short4 hip_compat_short4
#define make_short2 hip_compat_make_short2
#define make_short4 hip_compat_make_short4
HIP_COMPAT_VECTORS(ushort, unsigned short)
#define ushort2 hip_compat_ushort2
#define ushort4 hip_compat_ushort4
#define make_ushort2 hip_compat_make_ushort2
#define make_ushort4 hip_compat_make_ushort4
HIP_COMPAT_VECTORS(int, int)
#define int2 hip_compat_int2
#define int4 hip_compat_int4
#define make_int2 hip_compat_make_int2
#define make_int4 hip_compat_make_int4
HIP_COMPAT_VECTORS(uint, unsigned int)
#define uint2 hip_compat_uint2
#define uint4 hip_compat_uint4
#define make_uint2 hip_compat_make_uint2
#define make_uint4 hip_compat_make_uint4
HIP_COMPAT_VECTORS(long, long)
#define long2 hip_compat_long2
#define long4 hip_compat_long4
#define make_long2 hip_compat_make_long2
#define make_long4 hip_compat_make_long4
HIP_COMPAT_VECTORS(ulong, unsigned long)
#define ulong2 hip_compat_ulong2
#define ulong4 hip_compat_ulong4
#define make_ulong2 hip_compat_make_ulong2
#define make_ulong4 hip_compat_make_ulong4
HIP_COMPAT_VECTORS(longlong, long long)
#define longlong2 hip_compat_longlong2
#define longlong4 hip_compat_longlong4
#define make_longlong2 hip_compat_make_longlong2
#define make_longlong4 hip_compat_make_longlong4
HIP_COMPAT_VECTORS(ulonglong, unsigned long long)
#define ulonglong2 hip_compat_ulonglong2
#define ulonglong4 hip_compat_ulonglong4
#define make_ulonglong2 hip_compat_make_ulonglong2
#define make_ulonglong4 hip_compat_make_ulonglong4
HIP_COMPAT_VECTORS(float, float)
#define float2 hip_compat_float2
#define float4 hip_compat_float4
#define make_float2 hip_compat_make_float2
#define make_float4 hip_compat_make_float4
HIP_COMPAT_VECTORS(double, double)
#define double2 hip_compat_double2
#define double4 hip_compat_double4
#define make_double2 hip_compat_make_double2
#define make_double4 hip_compat_make_double4
#endif
#endif
