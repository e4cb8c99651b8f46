// What cuRAND's headers have for programs that make their own random numbers, and hipRAND lacks.
#pragma once

#if (defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)) && defined(__cplusplus)
#include <hip/hip_runtime.h>

#define CURAND_2POW32_INV 0x1p-32f
#define CURAND_2POW32_INV_DOUBLE 0x1p-32
#define CURAND_2POW53_INV_DOUBLE 0x1p-53
#define CURAND_2PI 6.2831855f
#define CURAND_PI_DOUBLE 3.141592653589793

// In (0, 1].
__host__ __device__ inline float _curand_uniform(unsigned bits) { return bits * 0x1p-32f + 0x1p-33f; }

// From Salmon and others, "Parallel Random Numbers: As Easy as 1, 2, 3" (2011).
__host__ __device__ inline uint4 curand_Philox4x32_10(uint4 counter, uint2 key) {
  for (int round = 0; round < 10; ++round, key.x += 0x9E3779B9u, key.y += 0xBB67AE85u) {
    const unsigned long long first = 0xD2511F53ull * counter.x, second = 0xCD9E8D57ull * counter.z;
    counter = make_uint4(unsigned(second >> 32) ^ counter.y ^ key.x, unsigned(second),
                         unsigned(first >> 32) ^ counter.w ^ key.y, unsigned(first));
  }
  return counter;
}
#endif
