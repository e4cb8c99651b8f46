#include <cstdio>

#include "wave_sum.h"

constexpr int ENTRIES = 32;

__global__ void balance(double *total) {
  Fixed entry(threadIdx.x < ENTRIES ? 100.0 + threadIdx.x / 256.0 : 0.0);
  Fixed sum = wave_sum(entry);
  if (threadIdx.x == 0) *total = sum;
}

int main() {
  double *total;
  if (hipMallocManaged(&total, sizeof *total) != hipSuccess) return 1;
  balance<<<1, 64>>>(total);
  if (hipDeviceSynchronize() != hipSuccess) return 1;
  std::printf("balance: %.8f\n", *total);
}
