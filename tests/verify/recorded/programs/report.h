// Each named check keeps one digest for each thread. The program prints a digest of those.
#pragma once

#include <cstdio>
#include <cstring>

struct Report {
  static constexpr int kChecks = 512, kThreads = 128, kName = 56;
  char names[kChecks][kName];
  unsigned long long digests[kChecks][kThreads];
};

__device__ inline unsigned thread_number() { return threadIdx.x + blockDim.x * threadIdx.y; }

// Hundreds of inlined copies would be slow to compile.
__device__ __attribute__((noinline)) void keep_bits(Report *report, int check, const char *name, unsigned long long bits) {
  unsigned long long &digest = report->digests[check][thread_number()];
  digest = (digest ^ bits ^ digest >> 29) * 0x100000001b3ull + 1;
  if (!report->names[check][0]) {
    size_t size = 0;
    while (size < Report::kName - 1 && name[size]) size++;
    memcpy(report->names[check], name, size);
  }
}

template <class T> __device__ void keep(Report *report, int check, const char *name, T value) {
  unsigned long long bits = 0;
  memcpy(&bits, &value, sizeof value);
  keep_bits(report, check, name, bits);
}
#define KEEP(...) keep(report, __COUNTER__, #__VA_ARGS__, __VA_ARGS__)

inline Report *new_report() {
  Report *report;
  if (cudaMallocManaged(&report, sizeof(Report)) != cudaSuccess) return nullptr;
  memset(report, 0, sizeof(Report));
  return report;
}

inline int print(const Report *report) {
  if (cudaDeviceSynchronize() != cudaSuccess) return 2;
  for (int check = 0; check < Report::kChecks; check++) {
    unsigned long long all = 0;
    for (unsigned long long digest : report->digests[check]) all = (all ^ digest ^ all >> 29) * 0x100000001b3ull;
    if (report->names[check][0]) printf("%016llx %s\n", all, report->names[check]);
  }
  return 0;
}
