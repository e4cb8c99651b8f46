// Makes the mistake that its argument names. A comment marks each one's line.
#include <hip/hip_runtime.h>

// This one needs the runtime before it.
#include <hip/hip_cooperative_groups.h>

#include <cstdio>
#include <string>

__global__ void past_the_end(int *cells) {
  cells[blockIdx.x * blockDim.x + threadIdx.x + 1] = 1;  // allocation
}

__global__ void past_shared(int *cells) {
  __shared__ int tile[128];
  tile[threadIdx.x + cells[0]] = threadIdx.x;  // shared
  __syncthreads();
  cells[threadIdx.x] = tile[127 - threadIdx.x];
}

__global__ void add_up(const int *cells, int *total) {
  atomicAdd(total, cells[threadIdx.x]);  // reads
}

__global__ void half_shuffle(int *cells) {
  if (threadIdx.x < 32) cells[threadIdx.x] = __shfl_down(cells[threadIdx.x], 8);  // shuffle
}

__global__ void half_barrier(int *cells) {
  if (threadIdx.x >= 64) return;
  cells[threadIdx.x] = 2;
  __syncthreads();  // barrier
  cells[threadIdx.x + 64] = cells[63 - threadIdx.x];
}

__global__ void wait_for_nobody(int *flag) {
  while (atomicCAS(flag, 0, 1) != 0) {}  // deadlock
}

__global__ void in_assembly(int *cells) {
  if (cells[0]) asm volatile("v_sad_u8 %0, %0, %0, %0" : "+v"(cells[threadIdx.x]));  // assembly
}

__global__ void across_the_grid(int *cells) {
  cells[blockIdx.x * blockDim.x + threadIdx.x] = blockIdx.x + 1;
  cooperative_groups::this_grid().sync();
  if (blockIdx.x == 0 && threadIdx.x == 0) printf("the last block wrote %d\n", cells[255]);
}

int main(int, char **arguments) {
  const std::string mistake = arguments[1];
  int *cells, *fresh, ones[256];
  for (int &each : ones) each = 1;
  if (hipMalloc(&cells, sizeof ones) || hipMalloc(&fresh, sizeof ones)) return 2;
  if (hipMemcpy(cells, ones, sizeof ones, hipMemcpyHostToDevice)) return 2;

  if (mistake == "allocation") past_the_end<<<2, 128>>>(cells);
  if (mistake == "shared") past_shared<<<1, 128>>>(cells);
  if (mistake == "unwritten" || (mistake == "freed" && !hipFree(fresh))) add_up<<<1, 128>>>(fresh, cells);
  if (mistake == "shuffle") half_shuffle<<<1, 64>>>(cells);
  if (mistake == "barrier") half_barrier<<<1, 128>>>(cells);
  if (mistake == "deadlock") wait_for_nobody<<<1, 64>>>(cells);
  if (mistake == "assembly") in_assembly<<<1, 64>>>(cells);
  if (mistake == "launch") add_up<<<1, 2048>>>(cells, cells);  // launch
  if (mistake == "call") (void)hipIpcOpenEventHandle(nullptr, {});  // call
  if (mistake == "none") {
    void *pointers[] = {&cells};
    if (hipLaunchCooperativeKernel(reinterpret_cast<void *>(across_the_grid), 4, 64, pointers, 0, nullptr)) return 2;
  }
  return hipMemcpy(ones, cells, sizeof ones, hipMemcpyDeviceToHost) != hipSuccess;
}
