#include <cuda_runtime.h>

#include "../programs/report.h"

// Since Volta, lanes meet by their masks wherever in the code they are, and one that spins lets the others go on.
__global__ void apart(Report *report, int *turn) {
  const int lane = threadIdx.x % 32, value = threadIdx.x * 37 % 101;
  int partner;
  if (lane % 2) {
    partner = __shfl_xor_sync(~0u, value + 1000, 1);
  } else {
    partner = __shfl_xor_sync(~0u, -value, 1) * 2;
  }
  KEEP(partner);

  const unsigned half = lane < 16 ? 0xffffu : 0xffff0000u;
  for (int round = 0; round <= lane / 16; round++) partner += __popc(__ballot_sync(half, (value + round) % 3));
  KEEP(partner);

  while (atomicCAS(turn, 95 - threadIdx.x, 96 - threadIdx.x) != 95 - threadIdx.x) {}
  __syncthreads();
  KEEP(*turn);
}

int main() {
  Report *report = new_report();
  int *turn;
  if (cudaMalloc(&turn, 4) != cudaSuccess || cudaMemset(turn, 0, 4) != cudaSuccess) return 2;
  apart<<<1, 96>>>(report, turn);
  return print(report);
}
