// What each of the three programs computes, and how it reports: a line with a name, seconds and a checksum.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <numeric>
#include <vector>

constexpr int ELEMENTS = 1 << 24;  // of saxpy and the reductions
constexpr int BLOCK = 256;
constexpr int SIDE = 512;  // of the matrices
constexpr int TILE = 16;
constexpr int REPEATS = 7;

// Small whole numbers, so that every order of adding gives one sum.
inline std::vector<float> input(int count) {
  std::vector<float> values(count);
  for (int i = 0; i < count; ++i) values[i] = i * 7LL % 5;
  return values;
}

// The first repeat pays for compiling the kernel, so the quickest counts.
template <class Work, class Fetch>
void measure(const char *name, Work work, Fetch fetch) {
  std::chrono::duration<double> best = std::chrono::hours(1);
  for (int repeat = 0; repeat < REPEATS; ++repeat) {
    const auto began = std::chrono::steady_clock::now();
    work();
    best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - began);
  }
  const auto &result = fetch();
  std::printf("%s %.6f %.0f\n", name, best.count(), std::accumulate(result.begin(), result.end(), 0.0));
}
