// Members of cudaDeviceProp that HIP 5 has under other names. ROCm 6 has CUDA's.
#pragma once

#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)
#include <hip/hip_runtime_api.h>

#if HIP_VERSION_MAJOR < 6
#define sharedMemPerMultiprocessor maxSharedMemoryPerMultiProcessor
// On AMD GPUs one block may use all that a compute unit has, without asking for it.
#define sharedMemPerBlockOptin sharedMemPerBlock
#define regsPerMultiprocessor regsPerBlock
#endif
#endif
