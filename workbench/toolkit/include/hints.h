// CUDA's hints to its optimiser and its driver, for the AMD build. None changes what a program computes.
#pragma once

#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)
#define __grid_constant__
#define __inline_hint__
#define __maxnreg__(registers)
#define __local_maxnreg__(registers)
#define __nv_pure__
#define __no_return__ __attribute__((noreturn))
#define __builtin_align__(bytes) __attribute__((aligned(bytes)))
#define __device_builtin__

// The calling convention of the API and of callbacks, which only Windows has.
#define CUDAAPI
#define CUDARTAPI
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
