// The release of CUDA that the AMD build passes for.
#pragma once

#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)
#ifndef CUDA_VERSION
#define CUDA_VERSION 12040
#endif
#define CUDART_VERSION CUDA_VERSION
#define __CUDART_API_VERSION CUDA_VERSION
#endif

#ifdef __HIP__
#define __CUDACC_VER_MAJOR__ (CUDA_VERSION / 1000)
#define __CUDACC_VER_MINOR__ (CUDA_VERSION / 10 % 100)
#define __CUDACC_VER_BUILD__ (CUDA_VERSION % 97)
#endif
