// The members of any pair. Those of HIP 5's __half2 are integers, and not halves.
#pragma once

struct __half;
struct __half2;

#if defined(__CUDACC__) || defined(__HIP__)
#define HIP_COMPAT_ANYWHERE __host__ __device__ inline
#else
#define HIP_COMPAT_ANYWHERE inline
#endif

#define HIP_COMPAT_MEMBER(member, offset, qualifier)                                                       \
  template <class Pair> HIP_COMPAT_ANYWHERE auto member##_of(qualifier Pair &pair) -> decltype((pair.member)) { \
    return pair.member;                                                                                    \
  }                                                                                                        \
  HIP_COMPAT_ANYWHERE qualifier __half &member##_of(qualifier __half2 &pair) {                             \
    return *reinterpret_cast<qualifier __half *>(&reinterpret_cast<qualifier char &>(pair) + offset);      \
  }

namespace hip_compat {
HIP_COMPAT_MEMBER(x, 0, )
HIP_COMPAT_MEMBER(y, 2, )
HIP_COMPAT_MEMBER(x, 0, const)
HIP_COMPAT_MEMBER(y, 2, const)
HIP_COMPAT_MEMBER(x, 0, volatile)
HIP_COMPAT_MEMBER(y, 2, volatile)
}  // namespace hip_compat
