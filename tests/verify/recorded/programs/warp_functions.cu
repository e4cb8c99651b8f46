#include <cuda_runtime.h>

#include "report.h"

__global__ void whole_warps(Report *report) {
  const unsigned all = 0xffffffff;
  int t = thread_number(), v = t * 37 % 101 - 50;
  KEEP(__shfl_sync(all, v, 5));
  KEEP(__shfl_sync(all, v, t * 7 + 33));
  KEEP(__shfl_sync(all, v * 0.25, t - 1, 8));
  KEEP(__shfl_up_sync(all, v, 3));
  KEEP(__shfl_up_sync(all, v * 0.5f, 3, 4));
  KEEP(__shfl_down_sync(all, v, 17));
  KEEP(__shfl_down_sync(all, v * 5000000000ll, 2, 16));
  KEEP(__shfl_down_sync(-1, v, 33));
  KEEP(__shfl_xor_sync(all, v, 21));
  KEEP(__shfl_xor_sync(all, v, 9, 8));
  KEEP(__ballot_sync(all, v > 0));
  KEEP(__any_sync(all, t == 40));
  KEEP(__all_sync(all, t != 70));
  KEEP(__uni_sync(all, t < 48));
  KEEP(__match_any_sync(all, v % 3));
  KEEP(__match_any_sync(all, t / 5 * 0.5));
  int same;
  KEEP(__match_all_sync(all, t / 48, &same));
  KEEP(same);
  KEEP(__reduce_add_sync(all, v));
  KEEP(__reduce_min_sync(all, v));
  KEEP(__reduce_max_sync(all, v));
  KEEP(__reduce_min_sync(all, unsigned(v)));
  KEEP(__reduce_max_sync(all, unsigned(v)));
  KEEP(__reduce_and_sync(all, unsigned(t)));
  KEEP(__reduce_or_sync(all, unsigned(t)));
  KEEP(__reduce_xor_sync(all, unsigned(v)));
  __shared__ int mail[128];
  mail[t] = v;
  __syncwarp();
  KEEP(mail[t ^ 13]);
}

// The two warps of a wavefront take different branches, and loop for different times.
__global__ void divergent_warps(Report *report) {
  int t = thread_number(), v = t * t % 59;
  if (t / 32 % 2) KEEP(__shfl_xor_sync(0xffffffff, v, 3));
  else KEEP(__ballot_sync(0xffffffff, v & 1));
  for (int round = 0; round <= t / 32; round++) v += __shfl_down_sync(0xffffffff, v, 1 << round);
  KEEP(v);
}

__global__ void partial_masks(Report *report) {
  int t = thread_number(), lane = t % 32, v = t * 13 % 31, left = blockDim.x * blockDim.y - t / 32 * 32;
  unsigned present = left < 32 ? (1u << left) - 1 : 0xffffffff;
  KEEP(__activemask());
  KEEP(__ballot_sync(present, 1));
  KEEP(__all_sync(present, v < 31));
  KEEP(__shfl_sync(present, v, 2));
  KEEP(__reduce_add_sync(present, v));
  unsigned thirds = __ballot_sync(present, t % 3 == 0), half = present & (lane < 16 ? 0xffff : 0xffff0000);
  if (t % 3 == 0) {
    KEEP(__shfl_sync(thirds, v, __ffs(thirds) - 1));
    KEEP(__ballot_sync(thirds, v & 1));
    KEEP(__all_sync(thirds, t % 3 == 0));
    KEEP(__match_any_sync(thirds, v / 8));
    __syncwarp(thirds);
  } else {
    KEEP(__any_sync(present & ~thirds, t % 3 == 0));
    KEEP(__reduce_max_sync(present & ~thirds, v));
  }
  KEEP(__ballot_sync(half, v > 9));
  KEEP(__reduce_add_sync(half, v));
}

int main() {
  Report *report = new_report();
  for (dim3 block : {dim3(128), dim3(8, 12)}) {
    whole_warps<<<1, block>>>(report);
    divergent_warps<<<1, block>>>(report);
  }
  for (dim3 block : {dim3(64), dim3(84), dim3(5, 9)}) partial_masks<<<1, block>>>(report);
  return print(report);
}
