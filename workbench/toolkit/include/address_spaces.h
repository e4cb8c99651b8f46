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
template <class = void> __device__ inline size_t __cvta_generic_to_constant(const void *pointer) { return (size_t)pointer; }
template <class = void> __device__ inline void *__cvta_constant_to_generic(size_t address) { return (void *)address; }
template <class = void> __device__ inline size_t __cvta_generic_to_grid_constant(const void *pointer) { return (size_t)pointer; }
template <class = void> __device__ inline void *__cvta_grid_constant_to_generic(size_t address) { return (void *)address; }
template <class = void> __device__ inline size_t __cvta_generic_to_local(const void *pointer) {
  return (unsigned)(size_t)(const __attribute__((address_space(5))) char *)pointer;
}
template <class = void> __device__ inline void *__cvta_local_to_generic(size_t address) {
  return (char *)(__attribute__((address_space(5))) char *)(size_t)(unsigned)address;
}

// As templates, these two would make clang 15 take the built-ins for host functions.
__attribute__((enable_if(true, ""))) __device__ inline unsigned __isShared(const void *pointer) {
  return __builtin_amdgcn_is_shared((const __attribute__((address_space(0))) void *)pointer);
}
__attribute__((enable_if(true, ""))) __device__ inline unsigned __isLocal(const void *pointer) {
  return __builtin_amdgcn_is_private((const __attribute__((address_space(0))) void *)pointer);
}
template <class = void> __device__ inline unsigned __isCtaShared(const void *pointer) { return __isShared(pointer); }
template <class = void> __device__ inline unsigned __isClusterShared(const void *pointer) { return __isShared(pointer); }
// AMD GPUs keep constants in global memory.
template <class = void> __device__ inline unsigned __isGlobal(const void *pointer) { return !__isShared(pointer) && !__isLocal(pointer); }
#endif
