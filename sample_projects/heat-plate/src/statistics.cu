// Sums over the whole plate.

#include "plate.h"

constexpr int THREADS = 256;

// Each warp has its own partial sum, so that few threads meet at one address.
__global__ void sum_cells(const float *cells, int count, float *total) {
  __shared__ float partial[THREADS / 32];
  int i = blockIdx.x * THREADS + threadIdx.x, warp = threadIdx.x / 32;
  if (threadIdx.x % 32 == 0) partial[warp] = 0;
  __syncthreads();
  if (i < count) atomicAdd(&partial[warp], cells[i]);
  __syncthreads();
  if (threadIdx.x % warpSize == 0) atomicAdd(total, partial[warp]);
}

void add_up(Plate plate, float *total) {
  int count = plate.side * plate.side;
  sum_cells<<<(count + THREADS - 1) / THREADS, THREADS>>>(plate.cells, count, total);
}
