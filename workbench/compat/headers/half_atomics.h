// atomicAdd for __half and __half2, for the AMD build.
#pragma once

#ifdef __HIP__
#include <hip/hip_runtime.h>

#include <hip/hip_fp16.h>

#include <cstdint>

// Templates, so that a later HIP's own functions are preferred and do not collide.
template <class = void> __device__ inline __half2 atomicAdd(__half2 *address, __half2 more) {
  unsigned *word = reinterpret_cast<unsigned *>(address);
  unsigned seen = __atomic_load_n(word, __ATOMIC_RELAXED), expected, wanted;
  __half2 old;
  do {
    expected = seen;
    __builtin_memcpy(static_cast<void *>(&old), &expected, sizeof old);
    __half2 sum = __hadd2(old, more);
    __builtin_memcpy(&wanted, &sum, sizeof wanted);
    seen = atomicCAS(word, expected, wanted);
  } while (seen != expected);
  return old;
}

// The smallest unit that can be swapped is the 32-bit word around the value.
template <class = void> __device__ inline __half atomicAdd(__half *address, __half more) {
  std::uintptr_t at = reinterpret_cast<std::uintptr_t>(address);
  unsigned *word = reinterpret_cast<unsigned *>(at & ~std::uintptr_t(3));
  unsigned shift = at & 2 ? 16 : 0;
  unsigned seen = __atomic_load_n(word, __ATOMIC_RELAXED), expected;
  __half old;
  do {
    expected = seen;
    old = __ushort_as_half(static_cast<unsigned short>(expected >> shift));
    unsigned sum = __half_as_ushort(__hadd(old, more));
    seen = atomicCAS(word, expected, (expected & ~(0xffffu << shift)) | sum << shift);
  } while (seen != expected);
  return old;
}
#endif
