// Calls functions on each case of inputs.bin, and prints a line for each function: the bytes of all that it gave.
#pragma once

#include <cstdio>
#include <cstring>
#include <vector>

constexpr int cases = 512, slot_bytes = 32, block_size = 64;  // as in inputs.py
constexpr int outputs = 3, record_bytes = outputs * slot_bytes;

struct alignas(slot_bytes) Slot {
  unsigned char bytes[slot_bytes];
};

struct Case {
  const unsigned char *inputs;
  Slot *cells;  // in global memory, as atomics want
  unsigned char *record;
  int number;

  template <class T>
  __device__ const T &argument(int offset) const {
    return *reinterpret_cast<const T *>(inputs + offset + number * slot_bytes);
  }
  template <class T>
  __device__ T *cell(int index, int offset) const {
    cells[index] = argument<Slot>(offset);
    return reinterpret_cast<T *>(cells + index);
  }
  // Not byte by byte: nvcc 13.0 then stores a half's value in place of its lower byte.
  template <class T>
  __device__ void keep(int index, const T &value) const {
    *reinterpret_cast<T *>(record + index * slot_bytes) = value;
  }
};

struct Row {
  const char *call;
  int sizes[outputs];
};

using Kernel = void (*)(const unsigned char *, Slot *, unsigned char *);

__device__ inline Case own_case(const unsigned char *inputs, Slot *cells, unsigned char *records) {
  const int number = blockIdx.x * blockDim.x + threadIdx.x, index = blockIdx.y * cases + number;
  return {inputs, cells + 2 * index, records + index * record_bytes, number};
}

inline bool run(Kernel kernel, const std::vector<Row> &rows) {
  std::vector<unsigned char> bytes(1 << 21), results(rows.size() * cases * record_bytes);
  FILE *file = fopen("inputs.bin", "rb");
  if (!file || !fread(bytes.data(), 1, bytes.size(), file) || fclose(file)) return false;
  unsigned char *inputs, *records;
  Slot *cells;
  if (cudaMalloc(&inputs, bytes.size()) || cudaMalloc(&records, results.size()) ||
      cudaMalloc(&cells, rows.size() * cases * 2 * sizeof(Slot)) || cudaMemset(records, 0, results.size()) ||
      cudaMemcpy(inputs, bytes.data(), bytes.size(), cudaMemcpyHostToDevice))
    return false;
  kernel<<<dim3(cases / block_size, rows.size()), block_size>>>(inputs, cells, records);
  if (cudaMemcpy(results.data(), records, results.size(), cudaMemcpyDeviceToHost)) return false;
  const unsigned char *record = results.data();
  for (const Row &row : rows) {
    printf("%s\t", row.call);
    for (int slot = 0; slot < cases * outputs; ++slot, record += slot_bytes) {
      for (int byte = 0; byte < row.sizes[slot % outputs]; ++byte) printf("%02x", record[byte]);
    }
    puts("");
  }
  return true;
}
