// CUDA's loads and stores with cache hints, for the AMD build.
#pragma once

#ifdef __HIP__
#include <hip/hip_runtime.h>

#include <type_traits>

namespace hip_compat {

// The widest integer in which a T can be moved piece by piece.
template <class T>
using Piece = typename std::conditional<
    alignof(T) % 8 == 0, unsigned long long,
    typename std::conditional<alignof(T) % 4 == 0, unsigned,
                              typename std::conditional<alignof(T) % 2 == 0, unsigned short, unsigned char>::type>::type>::type;

// Code uses the hints that skip the L1 cache to see other blocks' writes. Relaxed atomics keep that promise.
template <class T> __device__ inline T load_coherently(const T *address) {
  Piece<T> pieces[sizeof(T) / sizeof(Piece<T>)];
  for (unsigned i = 0; i < sizeof(T) / sizeof(Piece<T>); i++)
    pieces[i] = __atomic_load_n(reinterpret_cast<const Piece<T> *>(address) + i, __ATOMIC_RELAXED);
  T value;
  __builtin_memcpy(&value, pieces, sizeof(T));
  return value;
}

template <class T> __device__ inline void store_coherently(T *address, const T &value) {
  Piece<T> pieces[sizeof(T) / sizeof(Piece<T>)];
  __builtin_memcpy(pieces, &value, sizeof(T));
  for (unsigned i = 0; i < sizeof(T) / sizeof(Piece<T>); i++)
    __atomic_store_n(reinterpret_cast<Piece<T> *>(address) + i, pieces[i], __ATOMIC_RELAXED);
}

// Only the address decides the type, as with CUDA's overloads.
template <class T> using Value = typename std::remove_cv<T>::type;

}  // namespace hip_compat

template <class T> __device__ inline T __ldca(const T *address) { return *address; }
template <class T> __device__ inline T __ldcs(const T *address) { return *address; }
template <class T> __device__ inline T __ldlu(const T *address) { return *address; }
template <class T> __device__ inline T __ldcg(const T *address) { return hip_compat::load_coherently(address); }
template <class T> __device__ inline T __ldcv(const T *address) { return hip_compat::load_coherently(address); }

template <class T> __device__ inline void __stwb(T *address, hip_compat::Value<T> value) { *address = value; }
template <class T> __device__ inline void __stcs(T *address, hip_compat::Value<T> value) { *address = value; }
template <class T> __device__ inline void __stcg(T *address, hip_compat::Value<T> value) {
  hip_compat::store_coherently(address, value);
}
template <class T> __device__ inline void __stwt(T *address, hip_compat::Value<T> value) {
  hip_compat::store_coherently(address, value);
}
#endif
