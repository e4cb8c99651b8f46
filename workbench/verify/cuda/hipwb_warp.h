// CUDA's warp functions as CUDA defines them: each waits for the lanes in its mask, wherever in the code those are.
// An assembler's comment passes through the build, and retarget/cross_lane.py then takes it for the instruction.
#pragma once

#ifdef __HIP__
#include <hip/hip_runtime.h>

namespace hipwb {

__device__ inline unsigned lane() { return __lane_id(); }

// threadIdx.x and its kin are of an empty class in HIP 5.
template <class T, bool = __is_empty(T)>
struct Passing { using Type = T; };
template <class T>
struct Passing<T, true> { using Type = unsigned; };
template <class T>
using Passed = typename Passing<T>::Type;

template <class T>
__device__ inline T from_lane(unsigned mask, T value, unsigned source) {
  unsigned words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof(T));
  for (unsigned &word : words) {
    asm volatile("; hipwb.cuda.shuffle" : "=v"(word) : "v"(mask), "v"(word), "v"(source) : "memory");
  }
  __builtin_memcpy(static_cast<void *>(&value), words, sizeof(T));
  return value;
}

// The lanes of this one's segment.
__device__ inline unsigned segment(int width) { return ~0u >> (32 - width) << (lane() & -width); }

}  // namespace hipwb

__device__ inline void __syncwarp(unsigned mask = ~0u) { asm volatile("; hipwb.cuda.sync" : : "v"(mask) : "memory"); }

__device__ inline unsigned __ballot_sync(unsigned mask, int vote) {
  unsigned votes;
  asm volatile("; hipwb.cuda.ballot" : "=v"(votes) : "v"(mask), "v"(vote) : "memory");
  return votes;
}

__device__ inline int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
__device__ inline int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, !vote) == 0; }
__device__ inline int __uni_sync(unsigned mask, int vote) { return __any_sync(mask, vote) != __any_sync(mask, !vote); }
#define __activemask() static_cast<unsigned>(__ballot(1))

template <class T, class Value = hipwb::Passed<T>>
__device__ inline Value __shfl_sync(unsigned mask, T value, int source, int width = 32) {
  return hipwb::from_lane<Value>(mask, value, (hipwb::lane() & -width) | (source & (width - 1)));
}

template <class T, class Value = hipwb::Passed<T>>
__device__ inline Value __shfl_up_sync(unsigned mask, T value, unsigned delta, int width = 32) {
  const int lane = hipwb::lane(), source = lane - static_cast<int>(delta & 31);
  return hipwb::from_lane<Value>(mask, value, source >= (lane & -width) ? source : lane);
}

template <class T, class Value = hipwb::Passed<T>>
__device__ inline Value __shfl_down_sync(unsigned mask, T value, unsigned delta, int width = 32) {
  const int lane = hipwb::lane(), source = lane + (delta & 31);
  return hipwb::from_lane<Value>(mask, value, source <= (lane | (width - 1)) ? source : lane);
}

template <class T, class Value = hipwb::Passed<T>>
__device__ inline Value __shfl_xor_sync(unsigned mask, T value, int bits, int width = 32) {
  const int lane = hipwb::lane(), source = lane ^ (bits & 31);
  return hipwb::from_lane<Value>(mask, value, source <= (lane | (width - 1)) ? source : lane);
}

namespace hipwb {

// Calls `visit` with each lane of the mask that has not exited, and with its value.
template <class T, class Visit>
__device__ inline void for_each_lane(unsigned mask, T value, Visit visit) {
  for (unsigned rest = __ballot_sync(mask, 1); rest; rest &= rest - 1) {
    const unsigned other = __builtin_ctz(rest);
    visit(other, from_lane(mask, value, other));
  }
}

template <class T, class Combine>
__device__ inline T fold(unsigned mask, T value, Combine combine) {
  T total = value;
  bool is_first = true;
  for_each_lane(mask, value, [&](unsigned, T theirs) {
    total = is_first ? theirs : combine(total, theirs);
    is_first = false;
  });
  return total;
}

}  // namespace hipwb

template <class T>
__device__ inline unsigned __match_any_sync(unsigned mask, T value) {
  unsigned long long bits = 0;
  const hipwb::Passed<T> passed = value;
  __builtin_memcpy(&bits, &passed, sizeof passed);
  unsigned same = 0;
  hipwb::for_each_lane(mask, bits, [&](unsigned other, unsigned long long theirs) { same |= (theirs == bits) << other; });
  return same;
}

template <class T>
__device__ inline unsigned __match_all_sync(unsigned mask, T value, int *are_all_same) {
  *are_all_same = __match_any_sync(mask, value) == __ballot_sync(mask, 1);
  return *are_all_same ? mask : 0;
}

#define HIPWB_REDUCTION(name, T, combined)                              \
  __device__ inline T __reduce_##name##_sync(unsigned mask, T value) {  \
    return hipwb::fold(mask, value, [](T a, T b) -> T { return combined; }); \
  }
HIPWB_REDUCTION(add, int, 0u + a + b)
HIPWB_REDUCTION(min, int, b < a ? b : a)
HIPWB_REDUCTION(max, int, b > a ? b : a)
HIPWB_REDUCTION(add, unsigned, a + b)
HIPWB_REDUCTION(min, unsigned, b < a ? b : a)
HIPWB_REDUCTION(max, unsigned, b > a ? b : a)
HIPWB_REDUCTION(and, unsigned, a & b)
HIPWB_REDUCTION(or, unsigned, a | b)
HIPWB_REDUCTION(xor, unsigned, a ^ b)

// This header takes the place of the port's warp.h. The port's cooperative groups are written with these.
namespace hip_compat {

using hipwb::fold;
using hipwb::lane;

__device__ inline unsigned ballot(bool vote) { return __ballot(vote); }
__device__ inline void sync_lanes() { __syncwarp(__activemask()); }

template <class T>
__device__ inline T from_lane(T value, unsigned source) { return hipwb::from_lane(__activemask(), value, source); }
template <class T>
__device__ inline unsigned match(unsigned mask, T value) { return __match_any_sync(mask, value); }

#define HIPWB_IN_SEGMENT(name)                                             \
  template <class T>                                                       \
  __device__ inline T name(T value, int which, int width) {                \
    return __##name##_sync(hipwb::segment(width), value, which, width);    \
  }
HIPWB_IN_SEGMENT(shfl)
HIPWB_IN_SEGMENT(shfl_up)
HIPWB_IN_SEGMENT(shfl_down)
HIPWB_IN_SEGMENT(shfl_xor)

}  // namespace hip_compat
#endif
