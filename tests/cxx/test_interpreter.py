"""What interpreting the compiled kernels at both widths finds, and what it clears."""

from tests.verify.running import line_marked
from workbench.model import Impact

SOURCE = """\
#include <hip/hip_runtime.h>
struct Team { int size; __device__ Team() : size(sizeof(int) * 8) {} };
__device__ float total(float own) {
  for (int step = warpSize / 2; step; step /= 2) own += __shfl_down(own, step);
  return own;
}
__global__ void last_of_each(const int *cells, int *lasts) {
  __shared__ int ends[32];
  if (threadIdx.x % warpSize == Team().size - 1) ends[threadIdx.x / warpSize] = cells[threadIdx.x];  // member
  __syncthreads();
  lasts[threadIdx.x] = ends[threadIdx.x / warpSize];
}
__global__ void rows(const float *cells, float *sums, int width) {
  int row = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize;
  float sum = 0;
  for (int at = threadIdx.x % warpSize; at < 256; at += width) sum += cells[row * 256 + at];
  if (sum = total(sum); threadIdx.x % warpSize == 0) sums[row] = sum;
}
__global__ void twice(const float *cells, float *top) {
  __shared__ float tops[32];
  float own = cells[threadIdx.x];
  for (int step = warpSize / 2; step; step /= 2) own = fmaxf(own, __shfl_xor(own, step));  // harmless
  if (threadIdx.x % 32 == 0) tops[threadIdx.x / 32] = own;
  __syncthreads();
  if (threadIdx.x == 0) *top = fmaxf(fmaxf(tops[0], tops[1]), fmaxf(tops[2], tops[3]));
}
__global__ void partial_sums(const float *cells, float *sums) {
  if (float sum = total(cells[threadIdx.x]); threadIdx.x % warpSize == 0) sums[threadIdx.x / warpSize] = sum;
}
void launch(int *numbers, float *cells, float *sums) {
  hipDeviceProp_t gpu;
  (void)hipGetDeviceProperties(&gpu, 0);
  last_of_each<<<1, 128>>>(numbers, numbers + 128);
  rows<<<4, gpu.warpSize>>>(cells, sums, 1 << 5);  // argument
  twice<<<1, 128>>>(cells, sums);
  partial_sums<<<1, 128>>>(cells, sums);
}
"""


def hazards(port):
    return [each for each in port.findings() if each.rule == "mixed-warp-width"]


def test_faults_are_found_with_their_values_and_a_harmless_mixture_is_a_note(make_repo, scanned):
    found = hazards(scanned(make_repo({"main.hip": SOURCE}), types=True))
    assert {(each.location.line, each.impact, each.is_unconfirmed) for each in found} == {
        (line_marked(SOURCE, "member"), Impact.WRONG_RESULT, False),
        (line_marked(SOURCE, "argument"), Impact.WRONG_RESULT, False),
        (line_marked(SOURCE, "harmless"), Impact.NOTE, False),
    }
    assert "with 32 lanes where it writes" in found[0].explanation


def test_tokens_alone_say_that_they_are_unconfirmed(make_repo):
    printed = make_repo({"main.hip": SOURCE}).hipwb("scan", "--quick").stdout
    assert f"main.hip:{line_marked(SOURCE, 'harmless')}: " in printed
    assert "may be 64 (unconfirmed)" in printed
