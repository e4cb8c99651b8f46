#pragma once

#include <cstdio>
#include <cstdlib>

#include <cuda_runtime.h>

// Stops the program when a call such as cudaMalloc fails.
#define CHECK(call) check_status((call), __FILE__, __LINE__)

inline void check_status(cudaError_t status, const char *file, int line) {
  if (status != cudaSuccess) {
    std::fprintf(stderr, "%s:%d: %s\n", file, line, cudaGetErrorString(status));
    std::exit(1);
  }
}
