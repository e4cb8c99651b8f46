#include <hip/hip_runtime.h>

extern __device__ int total;
__device__ void step();

__global__ void steps() { step(); }

void count() { steps<<<2, 128, 0, hipStreamPerThread>>>(); }

int counted() {
  int number;
  return hipDeviceSynchronize() || hipMemcpyFromSymbol(&number, total, sizeof number) ? -1 : number;
}
