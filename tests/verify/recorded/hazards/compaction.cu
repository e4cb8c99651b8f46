#include <cuda_runtime.h>
#include <cstdio>

#define FULL_MASK 0xffffffffu

__device__ int lane_of(int thread) { return thread & 31; }

template <class T> __device__ T from_leader(T value) { return __shfl_sync(FULL_MASK, value, 0); }

__global__ void keep_odd(const int *all, int *kept, int *count) {
  int value = all[threadIdx.x], lane = lane_of(threadIdx.x), first = 0;
  unsigned odd = __ballot_sync(FULL_MASK, value & 1);
  if (lane == 0) first = atomicAdd(count, __popc(odd));
  first = from_leader(first);
  if (value & 1) kept[first + __popc(odd & ((1u << lane) - 1))] = value;
}

int main() {
  const int n = 128;
  int *all, *kept, *count, wanted = 0, got = 0;
  if (cudaMallocManaged(&all, n * 4) || cudaMallocManaged(&kept, n * 4) || cudaMallocManaged(&count, 4)) return 2;
  for (int i = 0; i < n; i++) all[i] = i * i / 7, kept[i] = 0, wanted += all[i] & 1 ? all[i] : 0;
  *count = 0;
  keep_odd<<<1, n>>>(all, kept, count);
  if (cudaDeviceSynchronize() != cudaSuccess) return 2;
  for (int i = 0; i < *count; i++) got += kept[i];
  printf("got %d, expected %d\n", got, wanted);
  return got != wanted;
}
