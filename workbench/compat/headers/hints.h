// CUDA's hints to its optimiser and its driver, for the AMD build. None changes what a program computes.
#pragma once

#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)
#define __grid_constant__
#define __inline_hint__
#define __maxnreg__(registers)

// The calling convention of callbacks, which only Windows has.
#define CUDART_CB
#define CUDA_CB

// They tell NVIDIA's profiler what to record. HIP's calls of these names always fail.
#define cudaProfilerStart() (hipError_t())
#define cudaProfilerStop() (hipError_t())
#define cuProfilerStart() (hipError_t())
#define cuProfilerStop() (hipError_t())

// Percentages of the L1 cache to use as shared memory. AMD GPUs keep the two apart, and ignore the wish.
#define cudaSharedmemCarveoutDefault (-1)
#define cudaSharedmemCarveoutMaxL1 0
#define cudaSharedmemCarveoutMaxShared 100
#endif
