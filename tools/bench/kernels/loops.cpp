// The same results from plain loops, on all cores.
#include "problems.h"

int main() {
  const std::vector<float> x = input(ELEMENTS);
  std::vector<float> y = x, c(SIDE * SIDE), sums(ELEMENTS / BLOCK);

  const auto saxpy = [&] {
#pragma omp parallel for
    for (int i = 0; i < ELEMENTS; ++i) y[i] += 2 * x[i];
  };
  const auto product = [&] {
#pragma omp parallel for
    for (int row = 0; row < SIDE; ++row) {
      std::fill_n(&c[row * SIDE], SIDE, 0);
      for (int k = 0; k < SIDE; ++k) {
        for (int column = 0; column < SIDE; ++column) c[row * SIDE + column] += x[row * SIDE + k] * x[k * SIDE + column];
      }
    }
  };
  const auto reduction = [&] {
#pragma omp parallel for
    for (int block = 0; block < ELEMENTS / BLOCK; ++block) {
      sums[block] = std::accumulate(x.data() + block * BLOCK, x.data() + (block + 1) * BLOCK, 0.f);
    }
  };
  measure("saxpy", saxpy, [&] { return y; });
  measure("product", product, [&] { return c; });
  measure("barriers", reduction, [&] { return sums; });
}
