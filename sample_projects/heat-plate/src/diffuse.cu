#include "check.h"
#include "plate.h"

constexpr int TILE = 16;

__global__ void relax(const float *from, float *to, int side) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || y < 1 || x >= side - 1 || y >= side - 1) return;
  int i = y * side + x;
  to[i] = (from[i - 1] + from[i + 1] + from[i - side] + from[i + side]) / 4;
}

void diffuse(Plate from, Plate to) {
  CHECK(cudaFuncSetCacheConfig(relax, cudaFuncCachePreferL1));
  int tiles = (from.side + TILE - 1) / TILE;
  dim3 grid(tiles, tiles), block(TILE, TILE);
  relax << <grid, block >> > (from.cells, to.cells, from.side);
  CHECK(cudaGetLastError());
}
