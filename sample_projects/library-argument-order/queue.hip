#include <hip/hip_runtime.h>
#include <tinyscan/tinyscan.hpp>

#include <cstdio>

constexpr int CUSTOMERS = 12;

int main() {
  float *minutes;
  if (hipMallocManaged(&minutes, (2 * CUSTOMERS + 1) * sizeof(float)) != hipSuccess) return 1;
  float *starts = minutes + CUSTOMERS, *room = starts + CUSTOMERS;
  for (int i = 0; i < CUSTOMERS; i++) minutes[i] = 1.5f + i % 4;

  size_t bytes = sizeof *room;
  if (tinyscan::DeviceScan::ExclusiveSum(room, bytes, minutes, starts, CUSTOMERS) != hipSuccess) return 1;
  if (hipDeviceSynchronize() != hipSuccess) return 1;
  std::printf("the last customer waits %.1f minutes\n", starts[CUSTOMERS - 1]);
}
