// A program prints a line for each expectation that fails, and "done" at its end.
#pragma once

#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstring>

#define EXPECT(...) ((__VA_ARGS__) ? 0 : printf("line %d: %s\n", __LINE__, #__VA_ARGS__))
#define OK(...) EXPECT((__VA_ARGS__) == 0)

// Memory that the host can check without a copy.
template <class T>
T *managed(size_t count) {
  T *start;
  OK(hipMallocManaged(&start, count * sizeof(T)));
  memset(start, 0, count * sizeof(T));
  return start;
}
