#include <hip/hip_runtime.h>

#include <cstdio>

// Multiplies four pairs of bytes, and adds the products to `sum`.
__device__ int dot_of_bytes(int left, int right, int sum, bool clamp) __asm("llvm.amdgcn.sdot4");

template <int Words>
__global__ void score(const int *left, const int *right, int *result) {
  int sum = 0;
  for (int i = 0; i < Words; i++) sum = dot_of_bytes(left[i], right[i], sum, false);
  *result = sum;
}

int main() {
  constexpr int WORDS = 8;
  int *pixels;
  if (hipMallocManaged(&pixels, (2 * WORDS + 1) * sizeof(int)) != hipSuccess) return 1;
  for (int i = 0; i < 2 * WORDS; i++) pixels[i] = 0x01020304 * (1 + i % 3);
  score<WORDS><<<1, 1>>>(pixels, pixels + WORDS, pixels + 2 * WORDS);
  if (hipDeviceSynchronize() != hipSuccess) return 1;
  std::printf("likeness: %d\n", pixels[2 * WORDS]);
}
