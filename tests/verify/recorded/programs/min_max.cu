#include <cuda_runtime.h>
#include <cmath>

#include "report.h"

// The halves show whether the result is whole, and the differences whether it has a sign.
#define BOTH(A, B) KEEP(min(A(x), B(y))), KEEP(max(A(x), B(y)) / 2), KEEP(min(A(x), B(y)) - 1 < 0)

typedef unsigned long ulong;
typedef unsigned long long ullong;
typedef long long llong;
enum Limit { kMost = 200 };

__host__ __device__ llong next_value(ullong &state, int i) {
  const llong edges[] = {0, -1, 7, 1ll << 31, -(1ll << 40) - 3, (1ll << 53) + 1};
  state = state * 6364136223846793005ull + 1442695040888963407ull;
  return i < 6 ? edges[i] : llong(state) >> (i % 50);
}

__global__ void extremes(Report *report) {
  ullong state = 1;
  for (int i = 0; i < 100; i++) {
    const llong x = next_value(state, i < 36 ? i % 6 : i), y = next_value(state, i < 36 ? i / 6 : i);
    BOTH(int, unsigned), BOTH(unsigned, int), BOTH(unsigned, unsigned), BOTH(short, int), BOTH(short, short);
    BOTH(long, ulong), BOTH(long, long), BOTH(ullong, llong), BOTH(float, double), BOTH(float, float);
    KEEP(min(threadIdx.x, int(y))), KEEP(max(int(x), kMost) / 7), KEEP(min(float(x), NAN)), KEEP(max(double(NAN), double(y)));
  }
}

int main() {
  ullong state = 1;
  for (int i = 0; i < 9; i++) {
    const llong x = next_value(state, i), y = next_value(state, 8 - i);
    printf("%lld %llu %u %a %a\n", min(x, y), max(ullong(x), y), min(int(x), unsigned(y)), max(x / 8.f, y / 8.), min(NAN, float(x)));
  }
  Report *report = new_report();
  extremes<<<1, 2>>>(report);
  return print(report);
}
