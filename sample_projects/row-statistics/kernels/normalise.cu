#include <cuda_bf16.h>

#include "rows.h"

__device__ float warp_sum(float value) {
  for (int step = warpSize / 2; step > 0; step /= 2) value += __shfl_xor_sync(0xffffffff, value, step);
  return value;
}

// One warp for each row.
__global__ void normalise(const float *cells, nv_bfloat16 *packed, int rows, int columns) {
  int row = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize, lane = threadIdx.x % warpSize;
  if (row >= rows) return;
  cells += row * columns, packed += row * columns;
  float sum = 0, squares = 0;
  for (int i = lane; i < columns; i += warpSize) sum += cells[i], squares += cells[i] * cells[i];
  float mean = warp_sum(sum) / columns, scale = rsqrtf(warp_sum(squares) / columns - mean * mean + 1e-6f);
  for (int i = lane; i < columns; i += warpSize) packed[i] = __float2bfloat16((cells[i] - mean) * scale);
}

void normalise_rows(const float *cells, void *packed, int rows, int columns) {
  const int threads = 128, blocks = (rows * 32 + threads - 1) / threads;
  normalise<<<blocks, threads>>>(cells, static_cast<nv_bfloat16 *>(packed), rows, columns);
}
