// CUDA's conversions of addresses, for the AMD build. An address in shared memory has 32 bits on both.
#pragma once

#ifdef __HIP__
#include <hip/hip_runtime.h>

// Templates, so that a later HIP's own functions are preferred and do not collide.
template <class = void> __device__ inline size_t __cvta_generic_to_shared(const void *pointer) {
  return (unsigned)(size_t)(const __attribute__((address_space(3))) char *)pointer;
}
template <class = void> __device__ inline void *__cvta_shared_to_generic(size_t address) {
  return (char *)(__attribute__((address_space(3))) char *)(size_t)(unsigned)address;
}
template <class = void> __device__ inline size_t __cvta_generic_to_global(const void *pointer) { return (size_t)pointer; }
template <class = void> __device__ inline void *__cvta_global_to_generic(size_t address) { return (void *)address; }
#endif
