// The device's functions, against the host's.
#include <hip/hip_fp16.h>

#include <cmath>

#include "expect.h"

#define FOR_BOTH(X)                                                                                            \
  X(log) X(log2) X(log10) X(log1p) X(exp) X(exp2) X(expm1) X(sin) X(cos) X(tan) X(asin) X(atan) X(sinh) X(tanh) \
  X(sqrt) X(cbrt) X(erf) X(lgamma) X(floor) X(rint)
#define FOR_FAST(X) X(log) X(log2) X(log10) X(exp) X(sin) X(cos)
#define FOR_HALVES(X) X(log) X(log2) X(exp) X(exp2) X(cos) X(sqrt)  // ROCm 5.2's own hsin gives NaN

constexpr int COUNT = 8, MAX_FUNCTIONS = 64;

__global__ void compute(const float *inputs, double *results) {
  const float x = inputs[threadIdx.x];
  double *next = results + threadIdx.x * MAX_FUNCTIONS;
#define PRECISE(name) *next++ = name(double(x)), *next++ = name##f(x);
#define FAST(name) *next++ = __##name##f(x);
#define HALF(name) *next++ = __half2float(h##name(__float2half(x)));
  FOR_BOTH(PRECISE) FOR_FAST(FAST) FOR_HALVES(HALF)
  *next++ = powf(x, 2.5f), *next++ = ldexpf(x, threadIdx.x), *next++ = rsqrtf(x);
}

int main() {
  float *inputs = managed<float>(COUNT);
  double *results = managed<double>(COUNT * MAX_FUNCTIONS);
  for (int i = 0; i < COUNT; i++) inputs[i] = (2 * i + 1) / 16.f;
  compute<<<1, COUNT>>>(inputs, results);
  OK(hipDeviceSynchronize());
  for (int i = 0; i < COUNT; i++) {
    const double x = inputs[i], *next = results + i * MAX_FUNCTIONS;
    const auto is = [&](double expected, double tolerance) { return std::abs(*next++ - expected) <= tolerance; };
#define CHECK_PRECISE(name) EXPECT(is(std::name(x), 1e-14)), EXPECT(is(std::name(x), 1e-6));
#define CHECK_FAST(name) EXPECT(is(std::name(x), 1e-5));
#define CHECK_HALF(name) EXPECT(is(std::name(x), 4e-3));
    FOR_BOTH(CHECK_PRECISE) FOR_FAST(CHECK_FAST) FOR_HALVES(CHECK_HALF)
    EXPECT(is(std::pow(x, 2.5), 1e-6) && is(std::ldexp(x, i), 0) && is(1 / std::sqrt(x), 1e-6));
  }
  puts("done");
}
