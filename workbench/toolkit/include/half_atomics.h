// atomicAdd for __half and __half2, for the AMD build.
#pragma once

#ifdef __HIP__
#include <hip/hip_runtime.h>

#include <hip/hip_fp16.h>

#include "atomics.h"

// Templates, so that a later HIP's own functions are preferred and do not collide.
template <class = void> __device__ inline __half atomicAdd(__half *address, __half more) {
  return hip_compat::update(address, [=](__half old) { return __hadd(old, more); });
}
template <class = void> __device__ inline __half2 atomicAdd(__half2 *address, __half2 more) {
  return hip_compat::update(address, [=](__half2 old) { return __hadd2(old, more); });
}
#endif
