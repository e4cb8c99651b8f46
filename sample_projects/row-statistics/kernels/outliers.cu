#include <cuda_bf16.h>

#include "rows.h"

__global__ void count(const nv_bfloat16 *packed, int size, float limit, int *outliers) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  bool is_outlier = i < size && fabsf(__bfloat162float(packed[i])) > limit;
#if __CUDA_ARCH__ >= 300
  unsigned votes = __ballot_sync(0xffffffff, is_outlier);
  if (threadIdx.x % 32 == 0) atomicAdd(outliers, __popc(votes));
#endif
}

void count_outliers(const void *packed, int size, float limit, int *outliers) {
  count<<<(size + 255) / 256, 256>>>(static_cast<const nv_bfloat16 *>(packed), size, limit, outliers);
}
