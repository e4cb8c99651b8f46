// HIP 5's device functions on the CPU, for a wavefront of LANES lanes. lanes.cpp runs those in lockstep.
#pragma once

#include <math.h>

#include <functional>

#include "hip_runtime_api.h"

#define __global__
#define __device__
#define __host__
#define __shared__ static  // one block runs at a time
#define __forceinline__ inline
#define __launch_bounds__(...)

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};
struct float2 { float x, y; };
struct float4 { float x, y, z, w; };
struct char4 { signed char x, y, z, w; };
struct uchar4 { unsigned char x, y, z, w; };
inline float2 make_float2(float x, float y) { return {x, y}; }
inline float4 make_float4(float x, float y, float z, float w) { return {x, y, z, w}; }

extern dim3 threadIdx, blockIdx, blockDim, gridDim;
constexpr int warpSize = LANES;

namespace lanes {
void launch(dim3 grid, dim3 block, const std::function<void()> &kernel);
// Every running lane offers a word, and gets that of the lane `source`: 0 if that one is not running.
int permute(int word, unsigned source);
}  // namespace lanes

unsigned __lane_id();
unsigned long long __ballot(int vote);
void __syncthreads();
bool __ockl_grid_is_valid();
void __ockl_grid_sync();

inline int __any(int vote) { return __ballot(vote) != 0; }
inline int __all(int vote) { return __ballot(!vote) == 0; }
inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
inline int __popcll(unsigned long long bits) { return __builtin_popcountll(bits); }
inline int __ffs(unsigned bits) { return __builtin_ffs(bits); }
inline int __ffsll(unsigned long long bits) { return __builtin_ffsll(bits); }
inline unsigned __umulhi(unsigned a, unsigned b) { return 1ull * a * b >> 32; }
inline void __threadfence() {}
inline void __builtin_amdgcn_fence(int, const char *) {}
inline void __builtin_amdgcn_wave_barrier() {}
template <class T> T __ldg(const T *address) { return *address; }
template <class T> T min(T a, T b) { return b < a ? b : a; }
template <class T> T max(T a, T b) { return a < b ? b : a; }

template <class T> T __shfl(T value, int source, int width = warpSize) {
  int words[(sizeof(T) + 3) / 4] = {};
  memcpy(words, &value, sizeof value);
  for (int &word : words) word = lanes::permute(word, (__lane_id() & -width) + (source & (width - 1)));
  memcpy(&value, words, sizeof value);
  return value;
}
template <class T> T __shfl_up(T value, unsigned delta, int width = warpSize) {
  unsigned own = __lane_id() % width;
  return __shfl(value, own < delta ? own : own - delta, width);
}
template <class T> T __shfl_down(T value, unsigned delta, int width = warpSize) {
  unsigned own = __lane_id() % width;
  return __shfl(value, own + delta < unsigned(width) ? own + delta : own, width);
}
template <class T> T __shfl_xor(T value, int bits, int width = warpSize) {
  unsigned other = __lane_id() ^ bits;
  return __shfl(value, other <= (__lane_id() | (width - 1)) ? other : __lane_id());
}

// Without instrumentation, so that no other lane runs between the read and the write.
#define LANES_ATOMIC(name, result, ...)                                                                  \
  template <class T, class U> __attribute__((no_sanitize("coverage"))) T name(T *address, __VA_ARGS__) { \
    T old = *address;                                                                                    \
    *address = result;                                                                                   \
    return old;                                                                                          \
  }
LANES_ATOMIC(atomicAdd, old + value, U value)
LANES_ATOMIC(atomicExch, value, U value)
LANES_ATOMIC(atomicCAS, old == T(expected) ? value : old, U expected, U value)

#ifdef LANES_DROP_MASKS  // the usual quick port
#define __shfl_sync(mask, ...) __shfl(__VA_ARGS__)
#define __shfl_up_sync(mask, ...) __shfl_up(__VA_ARGS__)
#define __shfl_down_sync(mask, ...) __shfl_down(__VA_ARGS__)
#define __shfl_xor_sync(mask, ...) __shfl_xor(__VA_ARGS__)
#define __ballot_sync(mask, vote) __ballot(vote)
#define __any_sync(mask, vote) __any(vote)
#define __all_sync(mask, vote) __all(vote)
#define __activemask() __ballot(1)
#define __syncwarp(...)
#endif
