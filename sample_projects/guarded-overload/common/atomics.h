#pragma once

#include "gpu.h"

struct Moment {
  float mass, weighted;
};

#if defined(__HIP_DEVICE_COMPILE__) || defined(__CUDA_ARCH__)
static inline __device__ void atomicAdd(Moment *total, Moment more) {
  atomicAdd(&total->mass, more.mass);
  atomicAdd(&total->weighted, more.weighted);
}
#endif
