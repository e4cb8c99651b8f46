#include <cstdio>

#include "common/atomics.h"

__global__ void weigh(Moment *moment, double *extent) {
  float position = threadIdx.x, mass = 1 + threadIdx.x % 3;
  atomicAdd(moment, Moment{mass, mass * position});
  atomicAdd(extent, 1.0);
}

int main() {
  Moment *moment;
  double *extent;
  if (gpuMallocManaged(&moment, sizeof *moment) || gpuMallocManaged(&extent, sizeof *extent)) return 1;
  *moment = {0, 0};
  *extent = 0;
  weigh<<<1, 128>>>(moment, extent);
  if (gpuDeviceSynchronize()) return 1;
  std::printf("centre of mass at %.2f of %.0f\n", moment->weighted / moment->mass, *extent);
}
