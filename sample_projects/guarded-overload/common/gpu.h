#pragma once

#ifdef __HIPCC__
#include <hip/hip_runtime.h>
#define gpuMallocManaged hipMallocManaged
#define gpuDeviceSynchronize hipDeviceSynchronize
#else
#include <cuda_runtime.h>
#define gpuMallocManaged cudaMallocManaged
#define gpuDeviceSynchronize cudaDeviceSynchronize
#endif
