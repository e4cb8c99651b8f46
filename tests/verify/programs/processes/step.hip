#include <hip/hip_runtime.h>

__device__ int total;

__device__ void step() { atomicAdd(&total, 1), printf("%s", ""); }
