// PTX instructions as the PTX ISA defines them. verify/ptx.py calls mul.hi.u32 as ptx_mul_hi<u32>, and takes any
// instruction without such a function for not modelled.
#pragma once

#include <type_traits>

#include "hipwb_warp.h"

namespace hipwb {
namespace ptx {

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long long;
using s8 = signed char;
using s16 = short;
using s32 = int;
using s64 = long long;
using b8 = u8;
using b16 = u16;
using b32 = u32;
using b64 = u64;
using f16 = _Float16;
using f32 = float;
using f64 = double;
using pred = bool;

// It has bits and no type. A signed value is extended, as a load into a wider register does.
class Register {
 public:
  Register() = default;

  template <class T>
  __host__ __device__ Register(T value) {
    __builtin_memcpy(&bits_, &value, sizeof(T));
    if (std::is_integral<T>::value && std::is_signed<T>::value) bits_ = s64(bits_ << gap<T>()) >> gap<T>();
  }

  template <class T>
  __host__ __device__ operator T() const {
    T value;
    __builtin_memcpy(static_cast<void *>(&value), &bits_, sizeof(T));
    return value;
  }

  template <class T>
  __host__ __device__ void store(T &output) const {
    output = operator typename std::remove_cv<T>::type();
  }

 private:
  template <class T>
  __host__ __device__ static constexpr int gap() { return 64 - 8 * sizeof(T); }

  u64 bits_ = 0;
};

template <class T> constexpr u32 width = 8 * sizeof(T);
template <class T> using Unsigned = typename std::make_unsigned<T>::type;
// Integers wrap round.
template <class T> using Wrapping = typename std::conditional<std::is_integral<T>::value, u64, T>::type;
template <class T> using Long = typename std::conditional<std::is_signed<T>::value, s64, u64>::type;
template <class T> using Exact = typename std::conditional<std::is_signed<T>::value, __int128, unsigned __int128>::type;

#define HIPWB_TYPED template <class T> __device__ inline
#define HIPWB_PLAIN __device__ inline

// Arithmetic
HIPWB_TYPED T ptx_mov(T a) { return a; }
HIPWB_TYPED T ptx_cvta(T a) { return a; }
HIPWB_TYPED T ptx_add(T a, T b) { return Wrapping<T>(a) + Wrapping<T>(b); }
HIPWB_TYPED T ptx_sub(T a, T b) { return Wrapping<T>(a) - Wrapping<T>(b); }
HIPWB_TYPED T ptx_mul(T a, T b) { return a * b; }
HIPWB_TYPED T ptx_mul_lo(T a, T b) { return u64(a) * u64(b); }
HIPWB_TYPED T ptx_mul_hi(T a, T b) { return Exact<T>(a) * b >> width<T>; }
HIPWB_TYPED Long<T> ptx_mul_wide(T a, T b) { return Long<T>(a) * b; }
HIPWB_TYPED T ptx_mad_lo(T a, T b, T c) { return ptx_add(ptx_mul_lo(a, b), c); }
HIPWB_TYPED T ptx_mad_hi(T a, T b, T c) { return ptx_add(ptx_mul_hi(a, b), c); }
HIPWB_TYPED u64 ptx_mad_wide(T a, T b, u64 c) { return ptx_mul_wide(a, b) + c; }
HIPWB_TYPED T ptx_fma(T a, T b, T c) { return sizeof(T) == 8 ? __builtin_fma(a, b, c) : __builtin_fmaf(a, b, c); }
HIPWB_TYPED T ptx_mad(T a, T b, T c) { return ptx_fma(a, b, c); }
HIPWB_TYPED T ptx_div(T a, T b) { return a / b; }
HIPWB_TYPED T ptx_rem(T a, T b) { return a % b; }
HIPWB_TYPED T ptx_neg(T a) { return -Wrapping<T>(a); }
HIPWB_TYPED T ptx_abs(T a) { return a <= 0 ? T(Wrapping<T>(0) - Wrapping<T>(a)) : a; }
HIPWB_TYPED T ptx_min(T a, T b) { return b < a || a != a ? b : a; }
HIPWB_TYPED T ptx_max(T a, T b) { return b > a || a != a ? b : a; }
HIPWB_TYPED T ptx_sad(T a, T b, T c) { return ptx_add(c, ptx_sub(ptx_max(a, b), ptx_min(a, b))); }
HIPWB_TYPED T ptx_rcp(T a) { return 1 / a; }
HIPWB_TYPED T ptx_sqrt(T a) { return ::sqrt(f64(a)); }
HIPWB_TYPED T ptx_rsqrt(T a) { return 1 / ::sqrt(f64(a)); }
HIPWB_TYPED T ptx_ex2(T a) { return ::exp2f(a); }
HIPWB_TYPED T ptx_lg2(T a) { return ::log2f(a); }
HIPWB_TYPED T ptx_sin(T a) { return ::sinf(a); }
HIPWB_TYPED T ptx_cos(T a) { return ::cosf(a); }
HIPWB_TYPED T ptx_tanh(T a) { return ::tanhf(a); }

// Conversions. One to an integer saturates, and gives zero for a NaN.
template <class To>
HIPWB_PLAIN To saturated(f64 whole) {
  if (!std::is_integral<To>::value) return whole;
  const f64 end = ::ldexp(1.0, width<To> - std::is_signed<To>::value), start = std::is_signed<To>::value ? -end : 0;
  return whole != whole ? To(0) : whole >= end ? To(~0ull >> (64 - width<To> + (start < 0))) : To(ptx_max(whole, start));
}

template <class To, class From> HIPWB_PLAIN To ptx_cvt(From a) { return a; }
template <class To, class From> HIPWB_PLAIN To ptx_cvt_rni(From a) { return saturated<To>(::rint(f64(a))); }
template <class To, class From> HIPWB_PLAIN To ptx_cvt_rzi(From a) { return saturated<To>(::trunc(f64(a))); }
template <class To, class From> HIPWB_PLAIN To ptx_cvt_rmi(From a) { return saturated<To>(::floor(f64(a))); }
template <class To, class From> HIPWB_PLAIN To ptx_cvt_rpi(From a) { return saturated<To>(::ceil(f64(a))); }

// Comparisons
HIPWB_TYPED pred ptx_setp_eq(T a, T b) { return a == b; }
HIPWB_TYPED pred ptx_setp_ne(T a, T b) { return a < b || a > b; }
HIPWB_TYPED pred ptx_setp_lt(T a, T b) { return a < b; }
HIPWB_TYPED pred ptx_setp_le(T a, T b) { return a <= b; }
HIPWB_TYPED pred ptx_setp_gt(T a, T b) { return a > b; }
HIPWB_TYPED pred ptx_setp_ge(T a, T b) { return a >= b; }
HIPWB_TYPED T ptx_selp(T a, T b, pred choice) { return choice ? a : b; }

// Bits
HIPWB_TYPED T ptx_and(T a, T b) { return a & b; }
HIPWB_TYPED T ptx_or(T a, T b) { return a | b; }
HIPWB_TYPED T ptx_xor(T a, T b) { return a ^ b; }
HIPWB_TYPED T ptx_not(T a) { return a ^ T(~0ull); }
HIPWB_TYPED T ptx_shl(T a, u32 by) { return by < width<T> ? u64(a) << by : 0; }
HIPWB_TYPED T ptx_shr(T a, u32 by) { return Exact<T>(a) >> ptx_min(by, width<T>); }
HIPWB_TYPED u32 ptx_popc(T a) { return __builtin_popcountll(a); }
HIPWB_TYPED u32 ptx_clz(T a) { return a ? __builtin_clzll(a) - (64 - width<T>) : width<T>; }
HIPWB_TYPED T ptx_brev(T a) { return __builtin_bitreverse64(a) >> (64 - width<T>); }
HIPWB_TYPED u32 ptx_bfind(T a) { return width<T> - 1 - ptx_clz<Unsigned<T>>(a < 0 ? ~a : a); }
HIPWB_TYPED T ptx_shf_l_clamp(T low, T high, u32 by) { return (u64(high) << 32 | low) << ptx_min(by, 32u) >> 32; }
HIPWB_TYPED T ptx_shf_r_clamp(T low, T high, u32 by) { return (u64(high) << 32 | low) >> ptx_min(by, 32u); }
HIPWB_TYPED T ptx_shf_l_wrap(T low, T high, u32 by) { return ptx_shf_l_clamp(low, high, by % 32); }
HIPWB_TYPED T ptx_shf_r_wrap(T low, T high, u32 by) { return ptx_shf_r_clamp(low, high, by % 32); }

HIPWB_TYPED T ptx_bfe(T a, u8 start, u8 length) {
  const u32 kept = ptx_min<u32>(length, width<T>);
  return kept ? ptx_shr(ptx_shl(ptx_shr(a, start), width<T> - kept), width<T> - kept) : 0;
}

HIPWB_TYPED T ptx_bfi(T field, T base, u8 start, u8 length) {
  const T covered = ptx_shl<T>(~ptx_shl<T>(~T(0), length), start);
  return (base & ~covered) | (ptx_shl(field, start) & covered);
}

HIPWB_TYPED T ptx_lop3(T a, T b, T c, u8 table) {
  T result = 0;
  for (u32 bit = 0; bit < 32; ++bit) {
    result |= u32(table >> ((a >> bit & 1) * 4 + (b >> bit & 1) * 2 + (c >> bit & 1)) & 1) << bit;
  }
  return result;
}

HIPWB_TYPED T ptx_prmt(T low, T high, T selectors) {
  T result = 0;
  for (u32 index = 0; index < 4; ++index, selectors >>= 4) {
    const s8 byte = (u64(high) << 32 | low) >> 8 * (selectors & 7);
    result |= u32(u8(selectors & 8 ? byte >> 7 : byte)) << 8 * index;
  }
  return result;
}

template <class A, class B>
HIPWB_PLAIN u32 ptx_dp4a(A a, B b, u32 sum) {
  for (u8 start = 0; start < 32; start += 8) sum += u32(ptx_bfe(a, start, 8)) * u32(ptx_bfe(b, start, 8));
  return sum;
}

// Memory
HIPWB_TYPED T ptx_ld(const T *address) { return *address; }
HIPWB_TYPED T ptx_ld_volatile(T *address) { return *static_cast<volatile T *>(address); }
HIPWB_TYPED void ptx_st(T *address, T value) { *address = value; }
HIPWB_TYPED void ptx_st_volatile(T *address, T value) { *static_cast<volatile T *>(address) = value; }
HIPWB_PLAIN void ptx_membar() { __threadfence(); }
HIPWB_PLAIN void ptx_fence() { __threadfence(); }
HIPWB_PLAIN void ptx_prefetch_L1(u64) {}
HIPWB_PLAIN void ptx_prefetch_L2(u64) {}
HIPWB_TYPED void ptx_nanosleep(T) {}
HIPWB_PLAIN void ptx_trap() { __builtin_trap(); }

template <class T, class Update>
HIPWB_PLAIN T updated(T *address, Update update) {
  T old = ptx_ld_volatile(address);
  for (T next = update(old); !__atomic_compare_exchange(address, &old, &next, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);) {
    next = update(old);
  }
  return old;
}

#define HIPWB_ATOMIC(atom, red, next)                                                          \
  HIPWB_TYPED T atom(T *address, T b) { return updated(address, [=](T a) -> T { return next; }); } \
  HIPWB_TYPED void red(T *address, T b) { atom(address, b); }
HIPWB_ATOMIC(ptx_atom_add, ptx_red_add, ptx_add(a, b))
HIPWB_ATOMIC(ptx_atom_min, ptx_red_min, ptx_min(a, b))
HIPWB_ATOMIC(ptx_atom_max, ptx_red_max, ptx_max(a, b))
HIPWB_ATOMIC(ptx_atom_and, ptx_red_and, a & b)
HIPWB_ATOMIC(ptx_atom_or, ptx_red_or, a | b)
HIPWB_ATOMIC(ptx_atom_xor, ptx_red_xor, a ^ b)
HIPWB_ATOMIC(ptx_atom_inc, ptx_red_inc, a >= b ? 0 : a + 1)
HIPWB_ATOMIC(ptx_atom_dec, ptx_red_dec, a == 0 || a > b ? b : a - 1)
HIPWB_TYPED T ptx_atom_exch(T *address, T b) { return updated(address, [=](T) { return b; }); }
HIPWB_TYPED T ptx_atom_cas(T *address, T b, T c) { return updated(address, [=](T a) { return a == b ? c : a; }); }

// Warps. `bounds` holds the last lane of a segment, and from bit 8 the mask that picks the segment.
HIPWB_PLAIN s32 first_lane(u32 bounds) { return lane() & bounds >> 8 & 31; }
HIPWB_PLAIN s32 bound_lane(u32 bounds) { return first_lane(bounds) | (bounds & 31 & ~(bounds >> 8)); }

#define HIPWB_SHUFFLE(shuffle, in_range, source, comparison)                                     \
  HIPWB_PLAIN pred in_range(u32, u32 b, u32 bounds, u32) { return s32(source) comparison bound_lane(bounds); } \
  HIPWB_TYPED T shuffle(T a, u32 b, u32 bounds, u32 mask) {                                      \
    return from_lane(mask, a, in_range(a, b, bounds, mask) ? (source) : lane());                 \
  }
HIPWB_SHUFFLE(ptx_shfl_sync_up, ptx_shfl_sync_up_in_range, lane() - b % 32, >=)
HIPWB_SHUFFLE(ptx_shfl_sync_down, ptx_shfl_sync_down_in_range, lane() + b % 32, <=)
HIPWB_SHUFFLE(ptx_shfl_sync_bfly, ptx_shfl_sync_bfly_in_range, lane() ^ b % 32, <=)
HIPWB_SHUFFLE(ptx_shfl_sync_idx, ptx_shfl_sync_idx_in_range, first_lane(bounds) | (b % 32 & ~(bounds >> 8)), <=)
HIPWB_TYPED T ptx_vote_sync_ballot(pred vote, u32 mask) { return __ballot_sync(mask, vote); }
HIPWB_TYPED T ptx_vote_sync_any(pred vote, u32 mask) { return __any_sync(mask, vote); }
HIPWB_TYPED T ptx_vote_sync_all(pred vote, u32 mask) { return __all_sync(mask, vote); }
HIPWB_TYPED T ptx_activemask() { return __activemask(); }
HIPWB_PLAIN void ptx_bar_warp_sync(u32 mask) { __syncwarp(mask); }

// Special registers
HIPWB_PLAIN u32 ptx_laneid() { return lane(); }
HIPWB_PLAIN u32 ptx_warpid() { return (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) / 32; }
HIPWB_PLAIN u32 ptx_WARP_SZ() { return 32; }
HIPWB_PLAIN u32 ptx_lanemask_eq() { return 1u << lane(); }
HIPWB_PLAIN u32 ptx_lanemask_lt() { return ptx_lanemask_eq() - 1; }
HIPWB_PLAIN u32 ptx_lanemask_le() { return ptx_lanemask_lt() | ptx_lanemask_eq(); }
HIPWB_PLAIN u32 ptx_lanemask_gt() { return ~ptx_lanemask_le(); }
HIPWB_PLAIN u32 ptx_lanemask_ge() { return ~ptx_lanemask_lt(); }
HIPWB_PLAIN u32 ptx_clock() { return clock64(); }
HIPWB_PLAIN u64 ptx_clock64() { return clock64(); }
HIPWB_PLAIN u32 ptx_tid_x() { return threadIdx.x; }
HIPWB_PLAIN u32 ptx_tid_y() { return threadIdx.y; }
HIPWB_PLAIN u32 ptx_tid_z() { return threadIdx.z; }
HIPWB_PLAIN u32 ptx_ctaid_x() { return blockIdx.x; }
HIPWB_PLAIN u32 ptx_ctaid_y() { return blockIdx.y; }
HIPWB_PLAIN u32 ptx_ctaid_z() { return blockIdx.z; }

}  // namespace ptx
}  // namespace hipwb
