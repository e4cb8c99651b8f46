// The lanes in one of this project's warps. On AMD GPUs warpSize may be 64: a wavefront then holds two warps.
#pragma once

#if defined(__CUDA_ARCH__) && !defined(__HIP__)
#define CUDA_WARP_LANES warpSize
#else
#define CUDA_WARP_LANES 32
#endif
