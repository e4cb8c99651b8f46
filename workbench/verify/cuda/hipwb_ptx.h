// PTX instructions as the PTX ISA defines them. verify/ptx.py calls mul.hi.u32 as ptx_mul_hi<u32>, and takes any
// instruction without such a function for not modelled.
#pragma once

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
using f16x2 = f16 __attribute__((ext_vector_type(2)));
using f32 = float;
using f64 = double;
using pred = bool;
// These have only their bits.
enum class bf16 : u16;
enum class bf16x2 : u32;
enum class tf32 : u32;

// hipRTC has few of the standard's traits.
template <class T> __host__ __device__ T unqualified(volatile T &);
template <bool, class Then, class Else> struct Choice { using type = Then; };
template <class Then, class Else> struct Choice<false, Then, Else> { using type = Else; };
template <bool kCondition, class Then, class Else> using If = typename Choice<kCondition, Then, Else>::type;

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
    output = operator decltype(unqualified(output))();
  }

 private:
  template <class T>
  __host__ __device__ static constexpr int gap() { return 64 - 8 * sizeof(T); }

  u64 bits_ = 0;
};

// An operand in braces.
struct Registers {
  Register each[8];
  int count;
};

template <class T> constexpr u32 width = 8 * sizeof(T);
template <class T> using Unsigned = If<sizeof(T) <= 2, If<sizeof(T) == 1, u8, u16>, If<sizeof(T) == 4, u32, u64>>;
// Integers wrap round.
template <class T> using Wrapping = If<std::is_integral<T>::value, u64, T>;
template <class T> using Long = If<std::is_signed<T>::value, s64, u64>;
template <class T> using Exact = If<std::is_signed<T>::value, __int128, unsigned __int128>;

#define HIPWB_TYPED template <class T> __device__ inline
#define HIPWB_PLAIN __device__ inline

// Arithmetic
HIPWB_TYPED T ptx_mov(T a) { return a; }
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
template <> HIPWB_PLAIN f16 ptx_fma(f16 a, f16 b, f16 c) { return f64(a) * f64(b) + f64(c); }
template <> HIPWB_PLAIN f16x2 ptx_fma(f16x2 a, f16x2 b, f16x2 c) { return {ptx_fma(a.x, b.x, c.x), ptx_fma(a.y, b.y, c.y)}; }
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
HIPWB_TYPED T ptx_copysign(T sign, T size) { return ::copysign(size, sign); }
HIPWB_TYPED T ptx_mul24_lo(T a, T b) { return u64(T(a << 8) >> 8) * u64(T(b << 8) >> 8); }

// Carries. The hardware subtracts by adding the complement, and a one for the carry that it has not been given.
HIPWB_PLAIN bool &carry() {
  __shared__ bool of_threads[1024];
  return of_threads[threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)];
}

HIPWB_TYPED T carrying(T a, T b, bool carried) {
  const unsigned __int128 sum = (unsigned __int128)Unsigned<T>(a) + Unsigned<T>(b) + carried;
  carry() = sum >> width<T>;
  return sum;
}

HIPWB_TYPED T ptx_add_cc(T a, T b) { return carrying(a, b, false); }
HIPWB_TYPED T ptx_sub_cc(T a, T b) { return carrying<T>(a, ~b, true); }
HIPWB_TYPED T ptx_addc_cc(T a, T b) { return carrying(a, b, carry()); }
HIPWB_TYPED T ptx_subc_cc(T a, T b) { return carrying<T>(a, ~b, carry()); }
HIPWB_TYPED T ptx_addc(T a, T b) { return u64(a) + u64(b) + carry(); }
HIPWB_TYPED T ptx_subc(T a, T b) { return ptx_addc<T>(a, ~b); }
HIPWB_TYPED T ptx_mad_lo_cc(T a, T b, T c) { return ptx_add_cc(ptx_mul_lo(a, b), c); }
HIPWB_TYPED T ptx_mad_hi_cc(T a, T b, T c) { return ptx_add_cc(ptx_mul_hi(a, b), c); }
HIPWB_TYPED T ptx_madc_lo_cc(T a, T b, T c) { return ptx_addc_cc(ptx_mul_lo(a, b), c); }
HIPWB_TYPED T ptx_madc_hi_cc(T a, T b, T c) { return ptx_addc_cc(ptx_mul_hi(a, b), c); }
HIPWB_TYPED T ptx_madc_lo(T a, T b, T c) { return ptx_addc(ptx_mul_lo(a, b), c); }
HIPWB_TYPED T ptx_madc_hi(T a, T b, T c) { return ptx_addc(ptx_mul_hi(a, b), c); }

// Conversions. One to an integer saturates. For a NaN it gives zero, or with 64 bits on either side the highest bit.
template <class To, class From = f32>
HIPWB_PLAIN To saturated(f64 whole) {
  if (!std::is_integral<To>::value) return whole;
  if (whole != whole && (width<To> == 64 || width<From> == 64)) return To(1ull << (width<To> - 1));
  const f64 end = ::ldexp(1.0, width<To> - std::is_signed<To>::value), start = std::is_signed<To>::value ? -end : 0;
  return whole != whole ? To(0) : whole >= end ? To(~0ull >> (64 - width<To> + (start < 0))) : To(ptx_max(whole, start));
}

template <class To, class From> HIPWB_PLAIN To ptx_cvt(From a) { return a; }
template <class To, class From> HIPWB_PLAIN To ptx_cvt_rni(From a) { return saturated<To, From>(::rint(f64(a))); }
template <class To, class From> HIPWB_PLAIN To ptx_cvt_rzi(From a) { return saturated<To, From>(::trunc(f64(a))); }
template <class To, class From> HIPWB_PLAIN To ptx_cvt_rmi(From a) { return saturated<To, From>(::floor(f64(a))); }
template <class To, class From> HIPWB_PLAIN To ptx_cvt_rpi(From a) { return saturated<To, From>(::ceil(f64(a))); }
template <class To, class From> HIPWB_PLAIN To ptx_cvt_sat(From a) {
  return std::is_integral<To>::value ? saturated<To>(a) : To(a > 0 ? ptx_min<From>(a, 1) : 0);
}
HIPWB_TYPED T ptx_add_sat(T a, T b) { return std::is_integral<T>::value ? saturated<T>(f64(a) + b) : ptx_cvt_sat<T>(a + b); }
HIPWB_TYPED T ptx_sub_sat(T a, T b) { return std::is_integral<T>::value ? saturated<T>(f64(a) - b) : ptx_cvt_sat<T>(a - b); }
HIPWB_TYPED T ptx_mul_sat(T a, T b) { return ptx_cvt_sat<T>(a * b); }

template <> HIPWB_PLAIN f32 ptx_cvt<f32>(bf16 a) { return Register(u32(a) << 16); }
template <> HIPWB_PLAIN bf16 ptx_cvt<bf16>(f32 a) {
  const u32 word = Register(a), upper = word >> 16, lower = word & 0xffff;
  return bf16(a != a ? 0x7fff : upper + (lower > 0x8000 || (lower == 0x8000 && upper % 2)));
}

template <class To, class From> HIPWB_PLAIN Register ptx_cvt(From high, From low) {
  using Half = If<std::is_same<To, f16x2>::value, f16, bf16>;
  return u32(Register(ptx_cvt<Half>(high))) << 16 | u32(Register(ptx_cvt<Half>(low)));
}

template <class To, class From> HIPWB_PLAIN u32 ptx_cvt_rna(From a) {
  const u32 word = Register(a);
  return ((word >> 13) + (::isfinite(a) && word >> 12 & 1)) << 13;
}

// Comparisons
HIPWB_TYPED pred ptx_setp_eq(T a, T b) { return a == b; }
HIPWB_TYPED pred ptx_setp_ne(T a, T b) { return a < b || a > b; }
HIPWB_TYPED pred ptx_setp_lt(T a, T b) { return a < b; }
HIPWB_TYPED pred ptx_setp_le(T a, T b) { return a <= b; }
HIPWB_TYPED pred ptx_setp_gt(T a, T b) { return a > b; }
HIPWB_TYPED pred ptx_setp_ge(T a, T b) { return a >= b; }
HIPWB_TYPED pred ptx_setp_lo(T a, T b) { return a < b; }
HIPWB_TYPED pred ptx_setp_ls(T a, T b) { return a <= b; }
HIPWB_TYPED pred ptx_setp_hi(T a, T b) { return a > b; }
HIPWB_TYPED pred ptx_setp_hs(T a, T b) { return a >= b; }
HIPWB_TYPED pred ptx_setp_nan(T a, T b) { return a != a || b != b; }
HIPWB_TYPED pred ptx_setp_num(T a, T b) { return !ptx_setp_nan(a, b); }
HIPWB_TYPED pred ptx_setp_equ(T a, T b) { return ptx_setp_nan(a, b) || a == b; }
HIPWB_TYPED pred ptx_setp_neu(T a, T b) { return ptx_setp_nan(a, b) || a != b; }
HIPWB_TYPED pred ptx_setp_ltu(T a, T b) { return ptx_setp_nan(a, b) || a < b; }
HIPWB_TYPED pred ptx_setp_leu(T a, T b) { return ptx_setp_nan(a, b) || a <= b; }
HIPWB_TYPED pred ptx_setp_gtu(T a, T b) { return ptx_setp_nan(a, b) || a > b; }
HIPWB_TYPED pred ptx_setp_geu(T a, T b) { return ptx_setp_nan(a, b) || a >= b; }
template <class T, class Sign> HIPWB_PLAIN T ptx_slct(T a, T b, Sign sign) { return sign >= 0 ? a : b; }
HIPWB_TYPED T ptx_selp(T a, T b, pred choice) { return choice ? a : b; }

// Bits
HIPWB_TYPED T ptx_and(T a, T b) { return a & b; }
HIPWB_TYPED T ptx_or(T a, T b) { return a | b; }
HIPWB_TYPED T ptx_xor(T a, T b) { return a ^ b; }
HIPWB_TYPED T ptx_not(T a) { return a ^ T(~0ull); }
HIPWB_TYPED T ptx_cnot(T a) { return a == 0; }
HIPWB_TYPED T ptx_shl(T a, u32 by) { return by < width<T> ? u64(a) << by : 0; }
HIPWB_TYPED T ptx_shr(T a, u32 by) { return Exact<T>(a) >> ptx_min(by, width<T>); }
HIPWB_TYPED u32 ptx_popc(T a) { return __builtin_popcountll(a); }
HIPWB_TYPED u32 ptx_clz(T a) { return a ? __builtin_clzll(a) - (64 - width<T>) : width<T>; }
HIPWB_TYPED T ptx_brev(T a) { return __builtin_bitreverse64(a) >> (64 - width<T>); }
HIPWB_TYPED u32 ptx_bfind(T a) { return width<T> - 1 - ptx_clz<Unsigned<T>>(a < 0 ? ~a : a); }
HIPWB_TYPED u32 ptx_bfind_shiftamt(T a) { return s32(ptx_bfind(a)) < 0 ? ~0u : width<T> - 1 - ptx_bfind(a); }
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

// Video instructions
#define HIPWB_VIDEO template <class D, class A, class B> HIPWB_PLAIN D
HIPWB_VIDEO ptx_vabsdiff4_add(A a, B b, D sum) {
  for (u8 start = 0; start < 32; start += 8) sum += ptx_abs(s32(ptx_bfe(a, start, 8)) - s32(ptx_bfe(b, start, 8)));
  return sum;
}
HIPWB_VIDEO ptx_vmin_min(A a, B b, D c) { return ptx_min<s64>(ptx_min<s64>(a, b), c); }
HIPWB_VIDEO ptx_vmin_max(A a, B b, D c) { return ptx_max<s64>(ptx_min<s64>(a, b), c); }
HIPWB_VIDEO ptx_vmax_min(A a, B b, D c) { return ptx_min<s64>(ptx_max<s64>(a, b), c); }
HIPWB_VIDEO ptx_vmax_max(A a, B b, D c) { return ptx_max<s64>(ptx_max<s64>(a, b), c); }
HIPWB_VIDEO ptx_vshr_clamp_add(A a, B b, D c) { return ptx_shr(a, b) + c; }
HIPWB_VIDEO ptx_vshl_clamp_add(A a, B b, D c) { return ptx_shl(a, b) + c; }

// Memory
using InShared = __attribute__((address_space(3))) char *;
HIPWB_PLAIN char *in_shared(u64 address) { return (char *)InShared(u64(u32(address))); }
HIPWB_TYPED T ptx_cvta(T a) { return a; }
HIPWB_TYPED T ptx_cvta_to(T a) { return a; }
HIPWB_TYPED T ptx_cvta_shared(T a) { return T(in_shared(a)); }
HIPWB_TYPED T ptx_cvta_to_shared(const char *a) { return u32(u64(InShared(a))); }

// A copy that is over at once hides a missing wait.
HIPWB_PLAIN void ptx_cp_async(u8 *to, const u8 *from, u32 size, u32 kept = 16, pred is_ignored = false) {
  for (u32 at = 0; at < size; ++at) to[at] = at < kept && !is_ignored ? from[at] : 0;
}
HIPWB_PLAIN void ptx_cp_async_commit_group() {}
HIPWB_PLAIN void ptx_cp_async_wait_group(u32) {}
HIPWB_PLAIN void ptx_cp_async_wait_all() {}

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
HIPWB_TYPED T ptx_vote_ballot(pred vote) { return __ballot_sync(__activemask(), vote); }
HIPWB_TYPED u32 ptx_match_any_sync(T a, u32 mask) { return __match_any_sync(mask, a); }
HIPWB_TYPED T ptx_redux_sync_add(T a, u32 mask) { return __reduce_add_sync(mask, a); }
HIPWB_TYPED T ptx_redux_sync_min(T a, u32 mask) { return __reduce_min_sync(mask, a); }
HIPWB_TYPED T ptx_redux_sync_max(T a, u32 mask) { return __reduce_max_sync(mask, a); }
HIPWB_TYPED T ptx_redux_sync_and(T a, u32 mask) { return __reduce_and_sync(mask, a); }
HIPWB_TYPED T ptx_redux_sync_or(T a, u32 mask) { return __reduce_or_sync(mask, a); }
HIPWB_TYPED T ptx_redux_sync_xor(T a, u32 mask) { return __reduce_xor_sync(mask, a); }
HIPWB_PLAIN void ptx_bar_sync(u32) { __syncthreads(); }
HIPWB_PLAIN void ptx_barrier_sync(u32) { __syncthreads(); }
HIPWB_PLAIN void ptx_bar_warp_sync(u32 mask) { __syncwarp(mask); }

// Special registers
HIPWB_PLAIN u32 ptx_laneid() { return lane(); }
HIPWB_PLAIN u32 ptx_warpid() { return (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) / 32; }
// The emulator's HW_ID has the number's low 4 bits from bit 8 on, and the others from bit 13 on.
HIPWB_PLAIN u32 ptx_smid() {
  const u32 id = __builtin_amdgcn_s_getreg(31 << 11 | 4);
  return (id >> 8 & 15) | id >> 13 << 4;
}
HIPWB_PLAIN u32 ptx_WARP_SZ() { return 32; }
HIPWB_PLAIN u32 ptx_lanemask_eq() { return 1u << lane(); }
HIPWB_PLAIN u32 ptx_lanemask_lt() { return ptx_lanemask_eq() - 1; }
HIPWB_PLAIN u32 ptx_lanemask_le() { return ptx_lanemask_lt() | ptx_lanemask_eq(); }
HIPWB_PLAIN u32 ptx_lanemask_gt() { return ~ptx_lanemask_le(); }
HIPWB_PLAIN u32 ptx_lanemask_ge() { return ~ptx_lanemask_lt(); }
HIPWB_PLAIN u32 ptx_clock() { return clock64(); }
HIPWB_PLAIN u64 ptx_clock64() { return clock64(); }
HIPWB_PLAIN u32 ptx_clock_hi() { return ptx_clock64() >> 32; }
HIPWB_PLAIN u64 ptx_globaltimer() { return clock64(); }
HIPWB_PLAIN u32 ptx_globaltimer_lo() { return ptx_globaltimer(); }
HIPWB_PLAIN u32 ptx_globaltimer_hi() { return ptx_globaltimer() >> 32; }
HIPWB_PLAIN u32 ptx_tid_x() { return threadIdx.x; }
HIPWB_PLAIN u32 ptx_tid_y() { return threadIdx.y; }
HIPWB_PLAIN u32 ptx_tid_z() { return threadIdx.z; }
HIPWB_PLAIN u32 ptx_ntid_x() { return blockDim.x; }
HIPWB_PLAIN u32 ptx_ntid_y() { return blockDim.y; }
HIPWB_PLAIN u32 ptx_ntid_z() { return blockDim.z; }
HIPWB_PLAIN u32 ptx_nctaid_x() { return gridDim.x; }
HIPWB_PLAIN u32 ptx_nctaid_y() { return gridDim.y; }
HIPWB_PLAIN u32 ptx_nctaid_z() { return gridDim.z; }
HIPWB_PLAIN u32 ptx_ctaid_x() { return blockIdx.x; }
HIPWB_PLAIN u32 ptx_ctaid_y() { return blockIdx.y; }
HIPWB_PLAIN u32 ptx_ctaid_z() { return blockIdx.z; }

}  // namespace ptx
}  // namespace hipwb
