// The asynchronous copies of CUDA's cooperative groups, for the AMD build. Each is over at once.
#pragma once

#ifdef __HIP__
#include "copies.h"
#include "groups.h"

namespace cooperative_groups {

template <class Group, class T> __device__ inline void memcpy_async(const Group &group, T *to, const T *from, size_t bytes) {
  hip_compat::copy_share(to, from, bytes, group.thread_rank(), group.size());
}
template <class Group, class T>
__device__ inline void memcpy_async(const Group &group, T *to, size_t room, const T *from, size_t count) {
  hip_compat::copy_share(to, from, (room < count ? room : count) * sizeof(T), group.thread_rank(), group.size());
}
template <class Group> __device__ inline void wait(const Group &group) { group.sync(); }
template <unsigned, class Group> __device__ inline void wait_prior(const Group &group) { group.sync(); }

}  // namespace cooperative_groups
#endif
