#include <cuda_runtime.h>
#include <cstdio>

__global__ void total(const int *parts, int *sum) {
  __shared__ int partial[128];
  int t = threadIdx.x;
  partial[t] = parts[t];
  __syncthreads();
  for (int half = blockDim.x / 2; half > warpSize; half /= 2) {
    if (t < half) partial[t] += partial[t + half];
    __syncthreads();
  }
  if (t < warpSize) {
    volatile int *tail = partial;
    tail[t] += tail[t + 32];
    tail[t] += tail[t + 16];
    tail[t] += tail[t + 8];
    tail[t] += tail[t + 4];
    tail[t] += tail[t + 2];
    tail[t] += tail[t + 1];
  }
  if (t == 0) *sum = partial[0];
}

int main() {
  int *parts, *sum;
  if (cudaMallocManaged(&parts, 128 * sizeof(int)) || cudaMallocManaged(&sum, sizeof(int))) return 2;
  for (int i = 0; i < 128; i++) parts[i] = i;
  total<<<1, 128>>>(parts, sum);
  if (cudaDeviceSynchronize() != cudaSuccess) return 2;
  printf("got %d, expected 8128\n", *sum);
  return *sum != 8128;
}
