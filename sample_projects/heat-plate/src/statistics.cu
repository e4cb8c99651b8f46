// Sums over the whole plate.

#include "plate.h"

constexpr int THREADS = 256;

__global__ void sum_cells(const float *cells, int count, float *total) {
  __shared__ float partial[THREADS];
  int i = blockIdx.x * THREADS + threadIdx.x;
  partial[threadIdx.x] = i < count ? cells[i] : 0;
  for (int half = THREADS / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
  }
  if (threadIdx.x == 0) atomicAdd(total, partial[0]);
}

void add_up(Plate plate, float *total) {
  int count = plate.side * plate.side;
  sum_cells<<<(count + THREADS - 1) / THREADS, THREADS>>>(plate.cells, count, total);
}
