// Does what its argument names. Its port has only the safe fixes, so warpSize is the GPU's own.
#include <cuda_runtime.h>
#include <unistd.h>

#include <cassert>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <string>
#include <thread>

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

__global__ void flag_warps(float *flags) {
  if (threadIdx.x % warpSize == 0) flags[threadIdx.x / warpSize] = 1;
}

__global__ void sum_by_blocks(const float *cells, float *sums) {
  for (int i = blockIdx.x; i < COUNT; i += gridDim.x) sums[blockIdx.x] += cells[i];
}

__global__ void idle() {}

__attribute__((noinline)) void store(volatile int *nowhere) {
  *nowhere = 1;  // crashes
}

void print_device(const cudaDeviceProp &gpu) {
  size_t free, total;
  if (cudaMemGetInfo(&free, &total)) return;
  printf("%s: %zu MB, grid %d %d, %d lanes\n", gpu.name, total >> 20, gpu.maxGridSize[0], gpu.maxGridSize[1], gpu.warpSize);
}

int main(int, char **arguments) {
  const std::string task = arguments[1];
  float host[COUNT], *cells, *results;
  int *length;
  srand(task == "unseeded" ? getpid() : time(nullptr));
  for (float &each : host) each = 1 + rand() / float(RAND_MAX);
  if (task == "input") scanf("%f", host + 32);
  if (task == "threads") std::thread([] {}).join();
  cudaDeviceProp gpu;
  if (cudaGetDeviceProperties(&gpu, 0)) return 2;
  if (cudaMalloc(&cells, sizeof host) || cudaMalloc(&results, sizeof host) || cudaMalloc(&length, 4)) return 2;
  if (cudaMemcpy(cells, host, sizeof host, cudaMemcpyHostToDevice) || cudaMemset(length, 0, 4)) return 2;
  if (task != "unwritten" && cudaMemset(results, 0, sizeof host)) return 2;

  const auto start = std::chrono::steady_clock::now();
  if (task == "layout" || task == "timed") sum_by_warps<<<1, COUNT>>>(cells, results);
  if (task == "rounding" || task == "unseeded") sum_by_lanes<<<1, COUNT>>>(cells, results);
  if (task == "order") append<<<1, COUNT>>>(results, length);
  if (task == "wrong") first_of_warp<<<1, COUNT>>>(cells, results);  // launch
  if (task == "unwritten") accumulate<<<1, COUNT>>>(cells, results);
  if (task == "stray") spread<<<1, COUNT>>>(results);
  if (task == "ampere") needs_ampere<<<1, COUNT>>>(results);
  if (task == "ones") flag_warps<<<1, COUNT>>>(results);
  if (task == "device" || task == "threads" || task == "miscount" || task == "input") {
    sum_by_blocks<<<task == "device" ? gpu.multiProcessorCount : COUNT, 1>>>(cells, results);
  }
  if (task == "fallback" && gpu.warpSize == 32) idle<<<1, 1>>>();
  if (task == "crash") abort();
  if (task == "segfault") store(gpu.warpSize == 32 ? &gpu.major : nullptr);  // calls
  if (task == "memory" && cudaMalloc(&cells, 1ull << 30)) return 2;
  if (task != "timed" && cudaMemcpy(host, results, sizeof host, cudaMemcpyDeviceToHost)) return 2;

  printf("took %f ms\n", std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  if (task == "rounding") printf("sum %.7f\n", host[0]);
  if (task == "input") printf("read %.0f\n", host[32]);
  if (task == "device") print_device(gpu);
  if (task == "miscount") printf("last warp's first cell %f\n", host[COUNT - gpu.warpSize]);  // prints
  if (arguments[2]) abort();
}
