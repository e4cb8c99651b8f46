#include <hip/hip_runtime.h>

extern __device__ int total;
__device__ void step();

// Both sources print, so each brings a copy of the device library's functions.
__global__ void steps() { step(), printf("%s", ""); }

void count() { steps<<<2, 128, 0, hipStreamPerThread>>>(); }

int counted() {
  int number;
  return hipDeviceSynchronize() || hipMemcpyFromSymbol(&number, total, sizeof number) ? -1 : number;
}
