// Comes before each source of the original, as nvcc's own headers do. It gives HIP's names CUDA's meanings.
#pragma once

#ifdef __HIP__
#define HIP_DISABLE_WARP_SYNC_BUILTINS
#undef HIP_ENABLE_WARP_SYNC_BUILTINS
// An experiment changes the release, to show which printed numbers are versions.
#ifndef HIPWB_RELEASE
#define HIPWB_RELEASE 12000
#endif
#define CUDA_VERSION HIPWB_RELEASE
#define CUDART_VERSION HIPWB_RELEASE

// The original's sources get these in place of nvcc's macros, which would mislead ROCm's own headers.
#define HIPWB_AS___CUDACC__ 1
#define HIPWB_AS___NVCC__ 1
#if HIPWB_RELEASE == 12000
#define HIPWB_AS___CUDACC_VER_MAJOR__ 12
#define HIPWB_AS___CUDACC_VER_MINOR__ 0
#define HIPWB_AS___CUDACC_VER_BUILD__ 0
#else
#define HIPWB_AS___CUDACC_VER_MAJOR__ 11
#define HIPWB_AS___CUDACC_VER_MINOR__ 8
#define HIPWB_AS___CUDACC_VER_BUILD__ 89
#endif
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

#include <scalar_functions.h>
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
