// cuda::std, for an AMD build without libhipcxx. To hipcc, the standard library's constexpr functions are device code too.
#pragma once

#include <cstddef>

namespace cuda {
namespace std {
using namespace ::std;
}
}  // namespace cuda

// These are constexpr only from C++20 on, so before that the device needs its own.
#if defined(__HIP__) && __cplusplus < 202002L
#include <hip/hip_runtime.h>

#include <array>
#include <utility>

namespace std {

template <class T, class U = T> __device__ T exchange(T &object, U &&value) {
  T old = move(object);
  object = forward<U>(value);
  return old;
}
template <class T> __device__ void swap(T &a, T &b) { b = exchange(a, move(b)); }

template <class T, size_t N> __device__ bool operator==(const array<T, N> &a, const array<T, N> &b) {
  size_t at = 0;
  while (at < N && a[at] == b[at]) at++;
  return at == N;
}
template <class T, size_t N> __device__ bool operator<(const array<T, N> &a, const array<T, N> &b) {
  size_t at = 0;
  while (at < N && !(a[at] < b[at]) && !(b[at] < a[at])) at++;
  return at < N && a[at] < b[at];
}
template <class T, size_t N> __device__ bool operator!=(const array<T, N> &a, const array<T, N> &b) { return !(a == b); }
template <class T, size_t N> __device__ bool operator>(const array<T, N> &a, const array<T, N> &b) { return b < a; }
template <class T, size_t N> __device__ bool operator<=(const array<T, N> &a, const array<T, N> &b) { return !(b < a); }
template <class T, size_t N> __device__ bool operator>=(const array<T, N> &a, const array<T, N> &b) { return !(a < b); }

}  // namespace std
#endif
