// PTX's matrix instructions, by the PTX ISA's tables of which lane and register holds each element.
#pragma once

#include "hipwb_ptx.h"

namespace hipwb {
namespace ptx {

enum class s4 : u8;
enum class u4 : u8;

// Not by specialisation, which before C++17 would define it again in every source.
template <class T> constexpr u32 element_width = __is_same(T, s4) || __is_same(T, u4) ? 4 : width<T>;
template <class T> constexpr int in_a_register = element_width<T> < 32 ? 32 / element_width<T> : 1;

HIPWB_TYPED f64 value_of(Register bits) { return T(bits); }
template <> HIPWB_PLAIN f64 value_of<bf16>(Register bits) { return ptx_cvt<f32, bf16>(bits); }
template <> HIPWB_PLAIN f64 value_of<tf32>(Register bits) { return f32(Register(u32(bits) >> 13 << 13)); }
template <> HIPWB_PLAIN f64 value_of<s4>(Register bits) { return ptx_bfe<s32>(bits, 0, 4); }
template <> HIPWB_PLAIN f64 value_of<u4>(Register bits) { return u32(bits) % 16; }

HIPWB_TYPED f64 element(u64 bits, int index) { return value_of<T>(bits >> index * element_width<T>); }

template <class D, class A, class B>
HIPWB_PLAIN Registers ptx_mma(Registers a, Registers b, Registers c) {
  const int sums = c.count * in_a_register<D>;
  Registers d = {};
#pragma unroll 1
  for (int index = 0; index < sums; ++index) {
    const int row = lane() / 4 + index / 2 * 8, column = lane() % 4 * 2 + index % 2, part = index % in_a_register<D>;
    f64 sum = element<D>(c.each[index / in_a_register<D>], part);
#pragma unroll 1
    for (int word = 0; word < 4 * b.count; ++word) {
      const u64 of_a = from_lane<u64>(~0u, a.each[word / 4 * (sums / 2) + index / 2], row % 8 * 4 + word % 4);
      const u64 of_b = from_lane<u64>(~0u, b.each[word / 4], column * 4 + word % 4);
      for (int k = 0; k < in_a_register<A>; ++k) sum += element<A>(of_a, k) * element<B>(of_b, k);
    }
    const Register rounded = std::is_integral<D>::value ? D(s64(sum)) : D(sum);
    Register &holder = d.each[index / in_a_register<D>];
    holder = u64(holder) | u64(rounded) << part * width<D>;
  }
  return d;
}

// One of the two elements that a lane has of a matrix.
HIPWB_PLAIN u16 &cell(u16 *row, int matrix, int half, bool is_transposed) {
  const int own_row = lane() / 4, own_column = lane() % 4 * 2 + half;
  return from_lane(~0u, row, 8 * matrix + (is_transposed ? own_column : own_row))[is_transposed ? own_row : own_column];
}

HIPWB_PLAIN Registers ptx_ldmatrix(u16 *row, int count, bool is_transposed = false) {
  Registers loaded = {};
  for (int matrix = 0; matrix < count; ++matrix) {
    const u32 low = cell(row, matrix, 0, is_transposed);
    loaded.each[matrix] = low | u32(cell(row, matrix, 1, is_transposed)) << 16;
  }
  __syncwarp();
  return loaded;
}

HIPWB_PLAIN void ptx_stmatrix(u16 *row, Registers stored, bool is_transposed = false) {
  for (int index = 0; index < 2 * stored.count; ++index) {
    cell(row, index / 2, index % 2, is_transposed) = u32(stored.each[index / 2]) >> index % 2 * 16;
  }
  __syncwarp();
}

HIPWB_PLAIN Registers ptx_ldmatrix_trans(u16 *row, int count) { return ptx_ldmatrix(row, count, true); }
HIPWB_PLAIN void ptx_stmatrix_trans(u16 *row, Registers stored) { ptx_stmatrix(row, stored, true); }

}  // namespace ptx
}  // namespace hipwb
