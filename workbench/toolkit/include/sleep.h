// CUDA's __nanosleep, for the AMD build.
#pragma once

#ifdef __HIP__
#include <hip/hip_runtime.h>

// CUDA promises only a pause of up to twice the time. One step here is 64 cycles, about 40 ns.
template <class = void> __device__ inline void __nanosleep(unsigned nanoseconds) {
  for (unsigned slept = 0; slept < nanoseconds && slept < 1000000; slept += 40) __builtin_amdgcn_s_sleep(1);
}
#endif
