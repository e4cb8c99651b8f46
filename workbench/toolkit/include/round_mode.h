// CUDA's names for the ways of rounding, for the AMD build.
#pragma once

#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)
enum cudaRoundMode { cudaRoundNearest, cudaRoundZero, cudaRoundPosInf, cudaRoundMinInf };
#endif
