#include <hip/hip_runtime.h>

#include <cstdio>

#include "distinct.h"

constexpr int LETTERS = 1000;

int main() {
  int *codes;
  if (hipMallocManaged(&codes, (2 * LETTERS + 1) * sizeof(int)) != hipSuccess) return 1;
  int *distinct = codes + LETTERS, *found = distinct + LETTERS;
  for (int i = 0; i < LETTERS; i++) codes[i] = 4000 + i / 7;
  if (keep_distinct(codes, LETTERS, distinct, found) != hipSuccess) return 1;
  std::printf("%d postcodes\n", *found);
}
