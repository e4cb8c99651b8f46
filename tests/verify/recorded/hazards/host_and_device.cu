#include <cuda_runtime.h>
#include <cstdio>

__global__ void first_of_each_warp(int *firsts) {
  if (threadIdx.x % 32 == 0) firsts[threadIdx.x / 32] = threadIdx.x;
}

int main() {
  cudaDeviceProp properties;
  int *firsts, sum = 0;
  if (cudaGetDeviceProperties(&properties, 0) || cudaMallocManaged(&firsts, 4 * sizeof(int))) return 2;
  const int warps = 128 / properties.warpSize;
  first_of_each_warp<<<1, 128>>>(firsts);
  if (cudaDeviceSynchronize() != cudaSuccess) return 2;
  for (int i = 0; i < warps; i++) sum += firsts[i];
  printf("got %d, expected 192\n", sum);
  return sum != 192;
}
