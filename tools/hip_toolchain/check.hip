// An assembled toolchain counts as finished once it has compiled and linked this.
#include <hip/hip_runtime.h>

#include <hip/hip_bf16.h>
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_fp16.h>

static_assert(HIP_VERSION_MAJOR >= 6, "the distribution's headers were found first");

__global__ void exchange(float *cells) { cells[threadIdx.x] = __shfl_xor(expf(cells[threadIdx.x]), 1); }

int main() {
  exchange<<<1, 2>>>(nullptr);
  return hipDeviceSynchronize();
}
