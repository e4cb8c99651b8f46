#include <cuda_runtime.h>
#include <cstdio>

constexpr int kColumnsPerBlock = 32;

__global__ void column_sums(const int *cells, int *sums, int rows, int columns) {
  int column = blockIdx.x * warpSize + threadIdx.x % warpSize;
  for (int row = threadIdx.x / warpSize; row < rows; row += blockDim.x / warpSize)
    atomicAdd(sums + column, cells[row * columns + column]);
}

int main() {
  const int rows = 8, columns = 96;
  int *cells, *sums, wrong = 0;
  if (cudaMallocManaged(&cells, rows * columns * sizeof(int)) || cudaMallocManaged(&sums, 2 * columns * sizeof(int))) return 2;
  for (int i = 0; i < rows * columns; i++) cells[i] = 1;
  for (int i = 0; i < 2 * columns; i++) sums[i] = 0;
  const int blocks = columns / kColumnsPerBlock;
  column_sums<<<blocks, 128>>>(cells, sums, rows, columns);
  if (cudaDeviceSynchronize() != cudaSuccess) return 2;
  for (int i = 0; i < 2 * columns; i++) wrong += sums[i] != (i < columns ? rows : 0);
  printf("%d wrong\n", wrong);
  return wrong != 0;
}
