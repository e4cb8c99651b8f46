// A launch that would change nothing is spared. Whatever it reads must end that.
#include "expect.h"

__device__ unsigned offset;

__host__ __device__ unsigned stirred(unsigned value) {
  for (int round = 0; round < 200000; round++) value = value * 1664525 + (value >> 13) + 1;
  return value;
}

__global__ void stir(unsigned *result, const unsigned *input, const unsigned *managed, unsigned argument) {
  *result = stirred(*input + *managed + offset + argument);
}
__global__ void add(unsigned *sum, const unsigned *input) { *sum += stirred(*input); }
__global__ void alarm_at(unsigned *rings, const unsigned *input, long long time) {
  if (stirred(*input) && clock64() > time) *rings = 1;
}
__global__ void look(long long *time) { *time = clock64(); }

unsigned copied(const unsigned *cell) {
  unsigned value;
  OK(hipMemcpy(&value, cell, sizeof value, hipMemcpyDeviceToHost));
  return value;
}

int main() {
  unsigned *result, *input, *managed, argument = 0, one = 1;
  OK(hipMalloc(&result, sizeof *result));
  OK(hipMalloc(&input, sizeof *input));
  OK(hipMallocManaged(&managed, sizeof *managed));
  OK(hipMemset(input, 0, sizeof *input));
  *managed = 0;
  const auto after = [&](int launches) {
    for (int i = 0; i < launches; i++) stir<<<1, 1>>>(result, input, managed, argument);
    return copied(result);
  };
  EXPECT(after(100) == stirred(0));
  OK(hipMemcpy(input, &one, sizeof one, hipMemcpyHostToDevice));
  EXPECT(after(1) == stirred(1) && after(400) == stirred(1));
  *managed = 1;
  EXPECT(after(1) == stirred(2) && after(400) == stirred(2));
  OK(hipMemcpyToSymbol(HIP_SYMBOL(offset), &one, sizeof one));
  EXPECT(after(1) == stirred(3) && after(400) == stirred(3));
  OK(hipMemset(result, 0, sizeof *result));
  EXPECT(after(1) == stirred(3) && after(400) == stirred(3));
  argument = 1;
  EXPECT(after(1) == stirred(4));

  OK(hipMemset(result, 0, sizeof *result));
  for (int i = 0; i < 200; i++) add<<<1, 1>>>(result, input);
  EXPECT(copied(result) == 200 * stirred(1));

  long long *times;
  OK(hipMallocManaged(&times, 2 * sizeof *times));
  look<<<1, 1>>>(times), look<<<1, 1>>>(times + 1);
  OK(hipMemset(result, 0, sizeof *result));
  OK(hipDeviceSynchronize());
  const long long much_later = times[1] + 150 * (times[1] - times[0]);
  for (int i = 0; i < 200; i++) alarm_at<<<1, 1>>>(result, input, much_later);
  EXPECT(copied(result) == 1);
  puts("done");
}
