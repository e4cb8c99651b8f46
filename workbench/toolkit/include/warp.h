// CUDA's warp functions, for the AMD build. A warp keeps its 32 lanes: a 64-lane wavefront holds two of them.
// So code that calls these must use 32, and not warpSize, for lane numbers, loops and launch shapes.
#pragma once

#ifdef __HIP__
#include <hip/hip_runtime.h>

namespace hip_compat {

__device__ inline unsigned lane() { return __lane_id() % 32; }

// The votes of this warp's running lanes. A wavefront runs in lockstep, so no lane has to be waited for.
__device__ inline unsigned ballot(bool vote) { return static_cast<unsigned>(__ballot(vote) >> (__lane_id() & 32)); }

__device__ inline void sync_lanes() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

// threadIdx.x and its kin are of an empty class in HIP 5, which holds nothing to move.
template <class T> struct Moved { using Type = typename std::conditional<__is_empty(T), unsigned, T>::type; };
template <class T> using MovedAs = typename Moved<T>::Type;

template <class T> __device__ inline T from_lane(T value, unsigned source) {
  int words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof(T));
  for (int &word : words) word = __shfl(word, static_cast<int>(source), 32);
  __builtin_memcpy(static_cast<void *>(&value), words, sizeof(T));
  return value;
}

template <class T> __device__ inline T shfl(T value, int source, int width) {
  return from_lane(value, (lane() & -width) | (source & (width - 1)));
}
template <class T> __device__ inline T shfl_up(T value, unsigned delta, int width) {
  return from_lane(value, lane() % width < delta % 32 ? lane() : lane() - delta % 32);
}
template <class T> __device__ inline T shfl_down(T value, unsigned delta, int width) {
  return from_lane(value, lane() % width + delta % 32 < unsigned(width) ? lane() + delta % 32 : lane());
}
template <class T> __device__ inline T shfl_xor(T value, int bits, int width) {
  unsigned other = (lane() ^ bits) % 32;
  return from_lane(value, other <= (lane() | (width - 1)) ? other : lane());
}

// The lanes whose value has the same bits.
template <class T> __device__ inline unsigned match(unsigned mask, T value) {
  unsigned long long bits = 0;
  static_assert(sizeof(T) <= sizeof bits, "only values of up to 64 bits can be matched");
  __builtin_memcpy(&bits, &value, sizeof(T));
  unsigned same = 0;
  for (unsigned other = 0; other < 32; other++) same |= unsigned(from_lane(bits, other) == bits) << other;
  return same & mask & ballot(true);
}

template <class T> __device__ inline unsigned match_all(unsigned mask, T value, int *all_same) {
  *all_same = match(mask, value) == (ballot(true) & mask);
  return *all_same ? mask : 0;
}

// Combines, in their order, the values of the running lanes in `mask`.
template <class T, class Op> __device__ inline T fold(unsigned mask, T value, Op op) {
  mask &= ballot(true);
  T total = value;
  for (unsigned other = 0; other < 32; other++) {
    T theirs = from_lane(value, other);
    if (mask >> other & 1) total = mask & ((1u << other) - 1) ? op(total, theirs) : theirs;
  }
  return total;
}

}  // namespace hip_compat

// HIP has functions of these names from 6.2, for the whole wavefront. It keeps the calls that have a 64-bit mask.
#define HIP_COMPAT_MASK(Mask, head, result, ...) head(Mask mask, __VA_ARGS__) { return (void)mask, result; }
#if HIP_VERSION_MAJOR >= 7 ? !defined(HIP_DISABLE_WARP_SYNC_BUILTINS) : defined(HIP_ENABLE_WARP_SYNC_BUILTINS)
#define HIP_COMPAT_SYNC(...) HIP_COMPAT_MASK(unsigned, __VA_ARGS__) HIP_COMPAT_MASK(int, __VA_ARGS__)
#else
#define HIP_COMPAT_SYNC(...) HIP_COMPAT_MASK(unsigned, __VA_ARGS__)
#endif

HIP_COMPAT_SYNC(template <class T> __device__ inline hip_compat::MovedAs<T> __shfl_sync,
                hip_compat::shfl<hip_compat::MovedAs<T>>(value, source, width), T value, int source, int width = 32)
HIP_COMPAT_SYNC(template <class T> __device__ inline hip_compat::MovedAs<T> __shfl_up_sync,
                hip_compat::shfl_up<hip_compat::MovedAs<T>>(value, delta, width), T value, unsigned delta, int width = 32)
HIP_COMPAT_SYNC(template <class T> __device__ inline hip_compat::MovedAs<T> __shfl_down_sync,
                hip_compat::shfl_down<hip_compat::MovedAs<T>>(value, delta, width), T value, unsigned delta, int width = 32)
HIP_COMPAT_SYNC(template <class T> __device__ inline hip_compat::MovedAs<T> __shfl_xor_sync,
                hip_compat::shfl_xor<hip_compat::MovedAs<T>>(value, bits, width), T value, int bits, int width = 32)
HIP_COMPAT_SYNC(__device__ inline unsigned __ballot_sync, hip_compat::ballot(vote) & mask, int vote)
HIP_COMPAT_SYNC(__device__ inline int __any_sync, __ballot_sync(mask, vote) != 0, int vote)
HIP_COMPAT_SYNC(__device__ inline int __all_sync, !__any_sync(mask, !vote), int vote)
HIP_COMPAT_SYNC(__device__ inline int __uni_sync, __any_sync(mask, vote) != __any_sync(mask, !vote), int vote)
HIP_COMPAT_SYNC(template <class T> __device__ inline unsigned __match_any_sync,
                hip_compat::match<hip_compat::MovedAs<T>>(mask, value), T value)
HIP_COMPAT_SYNC(template <class T> __device__ inline unsigned __match_all_sync,
                hip_compat::match_all<hip_compat::MovedAs<T>>(mask, value, all_same), T value, int *all_same)
HIP_COMPAT_SYNC(__device__ inline void __syncwarp, hip_compat::sync_lanes(), int = 0)

#define HIP_COMPAT_REDUCTION(T, name, combined) \
  HIP_COMPAT_SYNC(__device__ inline T name, hip_compat::fold(mask, value, [](T a, T b) { return combined; }), T value)
HIP_COMPAT_REDUCTION(int, __reduce_add_sync, int(unsigned(a) + unsigned(b)))
HIP_COMPAT_REDUCTION(int, __reduce_min_sync, a < b ? a : b)
HIP_COMPAT_REDUCTION(int, __reduce_max_sync, a < b ? b : a)
HIP_COMPAT_REDUCTION(unsigned, __reduce_add_sync, a + b)
HIP_COMPAT_REDUCTION(unsigned, __reduce_min_sync, a < b ? a : b)
HIP_COMPAT_REDUCTION(unsigned, __reduce_max_sync, a < b ? b : a)
HIP_COMPAT_REDUCTION(unsigned, __reduce_and_sync, a & b)
HIP_COMPAT_REDUCTION(unsigned, __reduce_or_sync, a | b)
HIP_COMPAT_REDUCTION(unsigned, __reduce_xor_sync, a ^ b)

// A template and a macro, so that nothing collides with HIP's own.
template <class = void> __device__ inline void __syncwarp() { hip_compat::sync_lanes(); }
#define __activemask() hip_compat::ballot(true)
#endif
