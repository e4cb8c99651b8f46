// CUDA's asynchronous copies, for the AMD build. Each is over at once, so there is nothing to wait for but other threads.
#pragma once

#ifdef __HIP__
#include <hip/hip_runtime.h>

namespace hip_compat {

// The thread of that rank does its share.
__host__ __device__ inline void copy_share(void *to, const void *from, size_t bytes, size_t rank = 0, size_t threads = 1) {
  typedef unsigned __attribute__((may_alias)) Word;
  if ((size_t(to) | size_t(from) | bytes) % sizeof(Word) == 0) {
    for (size_t at = rank; at < bytes / sizeof(Word); at += threads) ((Word *)to)[at] = ((const Word *)from)[at];
  } else {
    for (size_t at = rank; at < bytes; at += threads) ((char *)to)[at] = ((const char *)from)[at];
  }
}

}  // namespace hip_compat

__device__ inline void __pipeline_memcpy_async(void *to, const void *from, size_t bytes, size_t zeros = 0) {
  hip_compat::copy_share(to, from, bytes - zeros);
  for (size_t at = bytes - zeros; at < bytes; at++) ((char *)to)[at] = 0;
}
__device__ inline void __pipeline_commit() {}
__device__ inline void __pipeline_wait_prior(size_t) {}
#endif
