#include "factor.h"

extern "C" __global__ void scale(int* values) { values[threadIdx.x] = threadIdx.x * FACTOR + OFFSET; }
