#include <cuda_runtime.h>
#include <device_launch_parameters.h>
#include <math_constants.h>

constexpr int kRowsPerBlock = 4;

template <class Op> __device__ float across_warp(float value, Op op) {
  for (int step = 16; step > 0; step /= 2) value = op(value, __shfl_xor_sync(0xffffffff, value, step));
  return value;
}

__global__ void softmax_rows(const float *scores, float *shares, int rows, int columns) {
  int row = blockIdx.x * kRowsPerBlock + threadIdx.x / warpSize, lane = threadIdx.x % warpSize;
  if (row >= rows) return;
  scores += row * columns, shares += row * columns;
  float highest = -CUDART_INF_F, total = 0;
  for (int i = lane; i < columns; i += warpSize) highest = fmaxf(highest, __ldcs(scores + i));
  highest = across_warp(highest, [](float a, float b) { return fmaxf(a, b); });
  for (int i = lane; i < columns; i += warpSize) total += shares[i] = __expf(scores[i] - highest);
  total = across_warp(total, [](float a, float b) { return a + b; });
  for (int i = lane; i < columns; i += warpSize) shares[i] /= total;
}

void launch_softmax(const float *scores, float *shares, int rows, int columns, cudaStream_t stream) {
  softmax_rows<<<(rows + kRowsPerBlock - 1) / kRowsPerBlock, kRowsPerBlock * 32, 0, stream>>>(scores, shares, rows, columns);
}
