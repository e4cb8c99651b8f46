// A correct program with all that a verdict has to excuse. Its port spoils the result that the arguments name.
// Usage: app KIND INDEX ERROR LABEL
#include <cuda_runtime.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>

constexpr bool IS_PORT = false;
constexpr int COUNT = 256;

struct Fault {
  int first, end, error;
  __device__ int at(int index) const { return index >= first && index < end ? error : 0; }
};

// The order of its additions follows the width.
__global__ void sum_rows(float *sums, Fault fault) {
  if (threadIdx.x >= warpSize) return;
  float sum = threadIdx.x ? 0 : fault.at(blockIdx.x) / 8.f;
  for (int i = threadIdx.x; i < COUNT; i += warpSize) sum += 1.f / (1 + i + blockIdx.x);
  atomicAdd(sums + blockIdx.x, sum);
}

__global__ void mark(int *ones, Fault fault) {
  if (!fault.at(threadIdx.x)) ones[threadIdx.x] = 1;
}

__global__ void report(Fault fault) { printf("thread %d has %d\n", int(threadIdx.x), 64 + fault.at(threadIdx.x)); }

int main(int, char **arguments) {
  const std::string kind = IS_PORT ? arguments[1] : "";
  const int index = atoi(arguments[2]), error = atoi(arguments[3]);
  const auto fault = [&](const char *name, int first, int end) { return Fault{first, end, kind == name ? error : 0}; };
  const auto start = std::chrono::steady_clock::now();
  cudaDeviceProp gpu;
  float sums[COUNT], *on_gpu;
  int ones[COUNT], *marks;
  if (cudaGetDeviceProperties(&gpu, 0) || cudaMalloc(&on_gpu, sizeof sums) || cudaMalloc(&marks, sizeof ones)) return 2;

  for (int round = 0; round < 3; ++round) {
    if (cudaMemset(on_gpu, 0, sizeof sums)) return 2;
    sum_rows<<<COUNT, 64>>>(on_gpu, fault(round == 0 ? "early-copy" : round == 2 ? "element" : "-", index, index + 1));
    for (int copies = round == 0 && kind == "early-copy" ? 2 : 1; copies--;) {
      if (cudaMemcpy(sums, on_gpu, sizeof sums, cudaMemcpyDeviceToHost)) return 2;
    }
  }
  if (cudaMemset(marks, 0, sizeof ones)) return 2;
  mark<<<1, COUNT>>>(marks, fault("half", index % 2 * COUNT / 2, (index % 2 + 1) * COUNT / 2));
  report<<<1, 8>>>(fault("printf", index % 8, index % 8 + 1));
  if (cudaMemcpy(ones, marks, sizeof ones, cudaMemcpyDeviceToHost)) return 2;

  FILE *file = fopen("result.txt", "w");
  for (int i = 0; i < COUNT; ++i) fprintf(file, "%.6f\n", sums[i % 4] + (kind == "file" && i == index) * error / 8.f);
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  printf("%s, %d lanes, %zu MB: %f s\n", gpu.name, gpu.warpSize, gpu.totalGlobalMem >> 20, taken.count());
  printf(arguments[4], 64 + (kind == "label") * error);
}
