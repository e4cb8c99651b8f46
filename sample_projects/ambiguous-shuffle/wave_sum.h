#pragma once

#include "fixed.h"

// Leaves the sum of a wavefront's values in its first lane.
__device__ inline Fixed wave_sum(Fixed value) {
  for (int step = warpSize / 2; step > 0; step /= 2) {
    value.add(__shfl_down(value, step));
  }
  return value;
}
