// Comes before each source of the original, as nvcc's own headers do. It gives HIP's names CUDA's meanings.
#pragma once

#ifdef __HIP__
#define HIP_DISABLE_WARP_SYNC_BUILTINS
#undef HIP_ENABLE_WARP_SYNC_BUILTINS
#define CUDA_VERSION 12000
#define CUDART_VERSION 12000

// The original's sources get these in place of nvcc's macros, which would mislead ROCm's own headers.
#define HIPWB_AS___CUDACC__ 1
#define HIPWB_AS___NVCC__ 1
#define HIPWB_AS___CUDACC_VER_MAJOR__ 12
#define HIPWB_AS___CUDACC_VER_MINOR__ 0
#define HIPWB_AS___CUDACC_VER_BUILD__ 0
#define HIPWB_AS___CUDACC_EXTENDED_LAMBDA__ 1
#ifdef __HIP_DEVICE_COMPILE__
#define HIPWB_CUDA_ARCH_750 750
#define HIPWB_CUDA_ARCH_900 900
#endif

#ifndef __HIPCC_RTC__
#include <cuda_runtime.h>

// nvcc brings these in too.
#include <cassert>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <type_traits>  // hipRTC has its own
#endif

#include "hipwb_ptx.h"
#include "hipwb_ptx_matrices.h"
#include "hipwb_warp.h"
#include "min_max.h"

// Run-time source may be put together from pieces in which nothing was renamed.
#ifdef __HIPCC_RTC__
#define __CUDACC__ 1
#define __CUDA_ARCH__ 750
#endif
#endif
