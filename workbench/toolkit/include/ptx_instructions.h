// What PTX's instructions compute, where C++ has no operator for it.
// The names have a prefix and no namespace, since projects often call their macros after the instructions.
#pragma once

#ifdef __HIP__
#include <hip/hip_runtime.h>

#include <type_traits>

// A register with two halves.
using hip_compat_Halves = _Float16 __attribute__((ext_vector_type(2)));

// A register has bits and no type.
template <class To, class From> __device__ inline To hip_compat_bits(From value) {
  To same = {};
  __builtin_memcpy(&same, &value, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
  return same;
}

// The carry between one asm statement and the next. It takes 1 KiB of shared memory.
__device__ inline bool &hip_compat_carry_flag() {
  __shared__ bool flags[1024];
  return flags[threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)];
}

// %globaltimer. The steady clock ticks at 25 MHz on these cards, and at 100 MHz on later ones.
__device__ inline unsigned long long hip_compat_nanoseconds() {
#if defined(__gfx900__) || defined(__gfx906__) || defined(__gfx908__) || defined(__gfx90a__)
  return wall_clock64() * 40;
#elif defined(__HIP_DEVICE_COMPILE__)
  return wall_clock64() * 10;
#else
  return 0;  // HIP 5.2 hides the clock while the host's code is compiled
#endif
}

// A number for the compute unit, with gaps. In older HIP, __smid() gives several units the same.
__device__ inline unsigned hip_compat_compute_unit() {
#if defined(__gfx908__) || defined(__gfx90a__)
  const unsigned hw_id = __builtin_amdgcn_s_getreg(31 << 11 | 4);
  return (hw_id >> 13 & 7) << 4 | (hw_id >> 8 & 15);
#elif defined(__gfx940__) || defined(__gfx941__) || defined(__gfx942__) || defined(__gfx950__)
  const unsigned hw_id = __builtin_amdgcn_s_getreg(31 << 11 | 4), die = __builtin_amdgcn_s_getreg(3 << 11 | 20);
  return die << 6 | (hw_id >> 13 & 3) << 4 | (hw_id >> 8 & 15);
#elif defined(__GFX10__) || defined(__GFX11__) || defined(__GFX12__) || defined(__gfx1030__)
  const unsigned hw_id = __builtin_amdgcn_s_getreg(31 << 11 | 23);
  return (hw_id >> 18 & 7) << 5 | (hw_id >> 16 & 1) << 4 | (hw_id >> 10 & 15);
#else
  return __smid() % 1024;
#endif
}

// Programs expect %smid to be below multiProcessorCount.
// So each compute unit takes the lowest free number when it first asks. The tables hold one more, so 0 means free.
__device__ inline unsigned hip_compat_smid() {
  static unsigned number_of_unit[1024], unit_with_number[1024];
  const unsigned unit = hip_compat_compute_unit();
  if (const unsigned known = __atomic_load_n(&number_of_unit[unit], __ATOMIC_RELAXED)) return known - 1;
  for (unsigned number = 0;; number++) {
    const unsigned owner = atomicCAS(&unit_with_number[number], 0u, unit + 1);
    if (owner == 0 || owner == unit + 1) {
      __atomic_store_n(&number_of_unit[unit], number + 1, __ATOMIC_RELAXED);
      return number;
    }
  }
}

template <class T> __device__ inline T hip_compat_addc_cc(T a, T b, bool &carry) {
  const T partial = a + b, sum = partial + carry;
  carry = partial < a || sum < partial;
  return sum;
}

template <class T> __device__ inline T hip_compat_add_cc(T a, T b, bool &carry) {
  carry = T(a + b) < a;
  return a + b;
}

// As on NVIDIA's GPUs, the flag is set where nothing is borrowed.
template <class T> __device__ inline T hip_compat_sub_cc(T a, T b, bool &carry) {
  carry = a >= b;
  return a - b;
}

template <class T> __device__ inline T hip_compat_mul_hi(T a, T b) {
  if (sizeof(T) == 8) return std::is_signed<T>::value ? __mul64hi(a, b) : __umul64hi(a, b);
  return uint64_t(a) * uint64_t(b) >> 8 * (sizeof(T) % 8);
}

// PTX's shifts go on past the width.
template <class T> __device__ inline T hip_compat_shl(T value, unsigned by) { return by < 8 * sizeof(T) ? uint64_t(value) << by : 0; }
template <class T> __device__ inline T hip_compat_shr(T value, unsigned by) {
  return by < 8 * sizeof(T) ? value >> by : -T(value < T(1) && value != 0);
}

// The highest bit that is no sign, or -1.
template <class T> __device__ inline unsigned hip_compat_bfind(T value) {
  return 63 - __clzll(value < T(1) && value != 0 ? ~value : value);
}
template <class T> __device__ inline unsigned hip_compat_bfind_shiftamt(T value) {
  return hip_compat_bfind(value) == ~0u ? ~0u : 8 * sizeof(T) - 1 - hip_compat_bfind(value);
}

template <class T> __device__ inline T hip_compat_bfe(T value, unsigned start, unsigned length) {
  if (sizeof(T) == 4) start %= 256, length %= 256;
  const unsigned rest = length < 8 * sizeof(T) ? 8 * sizeof(T) - length : 0;
  return length ? hip_compat_shr(hip_compat_shl(hip_compat_shr(value, start), rest), rest) : 0;
}

template <class T> __device__ inline T hip_compat_bfi(T field, T into, unsigned start, unsigned length) {
  if (sizeof(T) == 4) start %= 256, length %= 256;
  const T covered = hip_compat_shl(T(~hip_compat_shl(~T(0), length)), start);
  return (into & ~covered) | (hip_compat_shl(field, start) & covered);
}

// Each digit of the selectors picks a byte. Its highest bit asks for that byte's sign alone.
__device__ inline unsigned hip_compat_prmt(unsigned low, unsigned high, unsigned selectors) {
  unsigned picked = 0;
  for (int index = 0; index < 4; index++, selectors >>= 4) {
    const int8_t byte = (uint64_t(high) << 32 | low) >> 8 * (selectors & 7);
    picked |= unsigned(uint8_t(selectors & 8 ? byte >> 7 : byte)) << 8 * index;
  }
  return picked;
}

__device__ inline unsigned hip_compat_lop3(unsigned a, unsigned b, unsigned c, unsigned table) {
  unsigned result = 0;
  for (int row = 0; row < 8; row++)
    if (table >> row & 1) result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
  return result;
}

template <class A, class B> __device__ inline unsigned hip_compat_dp4a(A a, B b, unsigned sum) {
  for (unsigned start = 0; start < 32; start += 8) sum += unsigned(hip_compat_bfe(a, start, 8)) * unsigned(hip_compat_bfe(b, start, 8));
  return sum;
}

// The nearest that the type has. What is no number gives 0, or the highest bit alone where PTX converts 64 bits.
template <class T, class From> __device__ inline T hip_compat_saturated(From value) {
  const T lowest = std::is_signed<T>::value ? T(1ull << (8 * sizeof(T) - 1)) : 0, highest = ~lowest;
  if (value != value) return sizeof(T) == 8 || sizeof(From) == 8 ? T(1ull << (8 * sizeof(T) - 1)) : 0;
  return double(value) <= double(lowest) ? lowest : double(value) >= double(highest) ? highest : T(value);
}

__device__ inline unsigned hip_compat_bfloat16_bits(float value) {
  const unsigned word = hip_compat_bits<unsigned>(value);
  return value != value ? 0x7fff : (word + 0x7fff + (word >> 16 & 1)) >> 16;
}

__device__ inline unsigned hip_compat_tf32_bits(float value) { return (hip_compat_bits<unsigned>(value) + 0x1000 * isfinite(value)) & ~0x1fffu; }

__device__ inline _Float16 hip_compat_fma_of_halves(_Float16 a, _Float16 b, _Float16 c) { return __builtin_fmaf16(a, b, c); }
__device__ inline hip_compat_Halves hip_compat_fma_of_halves(hip_compat_Halves a, hip_compat_Halves b, hip_compat_Halves c) {
  return {_Float16(__builtin_fmaf16(a.x, b.x, c.x)), _Float16(__builtin_fmaf16(a.y, b.y, c.y))};
}

// cp.async, which is over at once here. What is not kept becomes zeros.
__device__ inline void hip_compat_copy_bytes(char *to, const char *from, unsigned size, unsigned kept = ~0u) {
  if (kept >= size) {
    __builtin_memcpy(__builtin_assume_aligned(to, 4), __builtin_assume_aligned(from, 4), size);
  } else {
    for (unsigned at = 0; at < size; at++) to[at] = at < kept ? from[at] : 0;
  }
}

// The lane that a shuffle reads. Its `bounds` have a segment's last lane, and from bit 8 the mask that picks the segment.
struct hip_compat_Source {
  int lane;
  bool is_in_range;
};

__device__ inline hip_compat_Source hip_compat_source_at(int wanted, unsigned bounds, bool is_upward) {
  const int own = __lane_id() % 32, segment = bounds >> 8 & 31, bound = (own & segment) | (bounds & 31 & ~segment);
  const bool is_in_range = is_upward ? wanted >= bound : wanted <= bound;
  return {is_in_range ? wanted : own, is_in_range};
}

__device__ inline hip_compat_Source hip_compat_source_up(unsigned by, unsigned bounds) { return hip_compat_source_at(__lane_id() % 32 - by % 32, bounds, true); }
__device__ inline hip_compat_Source hip_compat_source_down(unsigned by, unsigned bounds) { return hip_compat_source_at(__lane_id() % 32 + by % 32, bounds, false); }
__device__ inline hip_compat_Source hip_compat_source_bfly(unsigned by, unsigned bounds) { return hip_compat_source_at((__lane_id() ^ by) % 32, bounds, false); }
__device__ inline hip_compat_Source hip_compat_source_idx(unsigned lane, unsigned bounds) {
  return hip_compat_source_at(((__lane_id() & bounds >> 8) | (lane & ~(bounds >> 8))) % 32, bounds, false);
}
#endif
