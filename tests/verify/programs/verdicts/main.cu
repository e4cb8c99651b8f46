// Does what its argument names. Its port has only the safe fixes, so warpSize is the GPU's own.
#include <cuda_runtime.h>

#include <cassert>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <string>

constexpr int COUNT = 256;

__global__ void sum_by_warps(const float *cells, float *sums) {
  atomicAdd(sums + threadIdx.x / warpSize, cells[threadIdx.x]);
}

// The order of its additions follows the width.
__global__ void sum_by_lanes(const float *cells, float *total) {
  if (threadIdx.x >= warpSize) return;
  float sum = 0;
  for (int i = threadIdx.x; i < COUNT; i += warpSize) sum += cells[i];
  atomicAdd(total, sum);
}

__global__ void append(float *list, int *length) {
  list[atomicAdd(length, 1)] = threadIdx.x % warpSize * (COUNT / warpSize) + threadIdx.x / warpSize;
}

__global__ void first_of_warp(const float *cells, float *firsts) {
  firsts[threadIdx.x] = cells[threadIdx.x / warpSize * 32];  // parts
}

__global__ void accumulate(const float *cells, float *sums) {
  sums[threadIdx.x] += cells[threadIdx.x];  // unwritten
}

__global__ void spread(float *sums) {
  sums[threadIdx.x / 32 * warpSize] *= 2;  // stray
}

__global__ void needs_ampere(float *cells) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
  assert(false);
#endif
  cells[threadIdx.x] = 1;
}

__global__ void idle() {}

int main(int, char **arguments) {
  const std::string task = arguments[1];
  float host[COUNT], *cells, *results;
  int *length;
  srand(task == "unseeded" ? std::chrono::steady_clock::now().time_since_epoch().count() : time(nullptr));
  for (float &each : host) each = 1 + rand() / float(RAND_MAX);
  if (cudaMalloc(&cells, sizeof host) || cudaMalloc(&results, sizeof host) || cudaMalloc(&length, 4)) return 2;
  if (cudaMemcpy(cells, host, sizeof host, cudaMemcpyHostToDevice) || cudaMemset(length, 0, 4)) return 2;
  if (task != "unwritten" && cudaMemset(results, 0, sizeof host)) return 2;

  const auto start = std::chrono::steady_clock::now();
  if (task == "layout") sum_by_warps<<<1, COUNT>>>(cells, results);
  if (task == "rounding" || task == "unseeded") sum_by_lanes<<<1, COUNT>>>(cells, results);
  if (task == "order") append<<<1, COUNT>>>(results, length);
  if (task == "wrong") first_of_warp<<<1, COUNT>>>(cells, results);  // launch
  if (task == "unwritten") accumulate<<<1, COUNT>>>(cells, results);
  if (task == "stray") spread<<<1, COUNT>>>(results);
  if (task == "ampere") needs_ampere<<<1, COUNT>>>(results);
  if (task == "crash") abort();
  if (task == "memory" && cudaMalloc(&cells, 1ull << 30)) return 2;
  if (cudaMemcpy(host, results, sizeof host, cudaMemcpyDeviceToHost)) return 2;

  printf("took %f ms\n", std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  if (task == "rounding") printf("sum %.7f\n", host[0]);
}
