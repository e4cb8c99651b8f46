#include <hip/hip_runtime.h>
#include <sys/resource.h>

#include "problems.h"

__global__ void saxpy(const float *x, float *y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] += 2 * x[i];
}

__global__ void product(const float *a, const float *b, float *c) {
  __shared__ float left[TILE][TILE], right[TILE][TILE];
  const int x = threadIdx.x, y = threadIdx.y, column = blockIdx.x * TILE + x, row = blockIdx.y * TILE + y;
  float sum = 0;
  for (int start = 0; start < SIDE; start += TILE) {
    left[y][x] = a[row * SIDE + start + x];
    right[y][x] = b[(start + y) * SIDE + column];
    __syncthreads();
    for (int k = 0; k < TILE; ++k) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  c[row * SIDE + column] = sum;
}

__global__ void barriers(const float *x, float *sums) {
  __shared__ float partial[BLOCK];
  partial[threadIdx.x] = x[blockIdx.x * BLOCK + threadIdx.x];
  __syncthreads();
  for (unsigned half = BLOCK / 2; half; half /= 2) {
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
    __syncthreads();
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = partial[0];
}

__global__ void shuffles(const float *x, float *sums) {
  __shared__ float partial[BLOCK / 32];
  float sum = x[blockIdx.x * BLOCK + threadIdx.x];
  for (int half = warpSize / 2; half; half /= 2) sum += __shfl_down(sum, half);
  if (threadIdx.x % warpSize == 0) partial[threadIdx.x / warpSize] = sum;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (int warp = 1; warp < BLOCK / warpSize; ++warp) sum += partial[warp];
  sums[blockIdx.x] = sum;
}

int main() {
  const std::vector<float> values = input(ELEMENTS);
  constexpr size_t BYTES = ELEMENTS * sizeof(float);
  float *x, *y;
  for (float **each : {&x, &y}) {
    (void)hipMalloc(each, BYTES);
    (void)hipMemcpy(*each, values.data(), BYTES, hipMemcpyHostToDevice);
  }
  const auto timed = [&](const char *name, int count, auto launch) {
    measure(name, [&] { launch(), (void)hipDeviceSynchronize(); }, [&] {
      std::vector<float> result(count);
      (void)hipMemcpy(result.data(), y, count * sizeof(float), hipMemcpyDeviceToHost);
      return result;
    });
  };
  constexpr int BLOCKS = ELEMENTS / BLOCK;
  timed("saxpy", ELEMENTS, [&] { saxpy<<<BLOCKS, BLOCK>>>(x, y); });
  timed("product", SIDE * SIDE, [&] { product<<<dim3(SIDE / TILE, SIDE / TILE), dim3(TILE, TILE)>>>(x, x, y); });
  timed("barriers", BLOCKS, [&] { barriers<<<BLOCKS, BLOCK>>>(x, y); });
  timed("shuffles", BLOCKS, [&] { shuffles<<<BLOCKS, BLOCK>>>(x, y); });

  rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  std::printf("memory %ld %zu\n", usage.ru_maxrss * 1024, 4 * BYTES);  // the peak, and the program's own arrays
}
