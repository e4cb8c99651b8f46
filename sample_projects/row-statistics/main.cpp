#include <cuda_runtime_api.h>

#include <cstdio>

#include "rows.h"

template <class T> T *reserve(int count) {
  void *room = nullptr;
  return cudaMallocManaged(&room, count * sizeof(T)) == cudaSuccess ? static_cast<T *>(room) : nullptr;
}

int main() {
  const int rows = 1000, columns = 200;
  float *cells = reserve<float>(rows * columns);
  short *packed = reserve<short>(rows * columns);
  int *outliers = reserve<int>(1);
  if (!cells || !packed || !outliers) return puts("There is no GPU memory."), 1;
  for (int i = 0; i < rows * columns; i++) cells[i] = i % columns == 7 ? 90 : i % 5;
  *outliers = 0;
  normalise_rows(cells, packed, rows, columns);
  count_outliers(packed, rows * columns, 3, outliers);
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  printf("%d outliers, and %d were planted\n", *outliers, rows);
  return *outliers != rows;
}
