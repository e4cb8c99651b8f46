// libcu++'s atomics, for the AMD build. Without libhipcxx, each has the scope of the whole system.
#pragma once

#if __has_include(<hip/std/version>)
#include <hip/atomic>
#else
#include <hip/hip_runtime.h>

#include <atomic>
#include <type_traits>

#include "libcu_std.h"

namespace cuda {

enum thread_scope { thread_scope_system, thread_scope_device, thread_scope_block, thread_scope_thread };
using ::std::memory_order;
using ::std::memory_order_acq_rel;
using ::std::memory_order_acquire;
using ::std::memory_order_consume;
using ::std::memory_order_relaxed;
using ::std::memory_order_release;
using ::std::memory_order_seq_cst;

__host__ __device__ inline void atomic_thread_fence(memory_order order, thread_scope = thread_scope_system) {
  __atomic_thread_fence(int(order));
}

#define HIP_COMPAT_UPDATE(name, Operand, result)                                                         \
  __host__ __device__ T fetch_##name(Operand given, memory_order order = memory_order_seq_cst) const {   \
    T old = load(memory_order_relaxed);                                                                  \
    while (!compare_exchange_weak(old, T(result), order)) {                                              \
    }                                                                                                    \
    return old;                                                                                          \
  }

#define HIP_COMPAT_ASSIGNMENT(name, sign, Operand)     \
  HIP_COMPAT_UPDATE(name, Operand, old sign given)     \
  __host__ __device__ T operator sign##=(Operand given) const { return fetch_##name(given) sign given; }

template <class T> constexpr bool fits_a_word = sizeof(T) <= 8 && (sizeof(T) & (sizeof(T) - 1)) == 0;

// `Holder` is a T, or a reference to one.
template <class T, class Holder, bool = fits_a_word<T>>
struct atomic_cell {
  // The compiler makes an instruction only for a type that is aligned to its size, as a pair of ints is not.
  struct alignas(sizeof(T)) Word { T value; };

  __host__ __device__ T load(memory_order order = memory_order_seq_cst) const {
    Word word;
    __atomic_load(address(), &word, int(order));
    return word.value;
  }
  __host__ __device__ void store(T value, memory_order order = memory_order_seq_cst) const {
    Word word{value};
    __atomic_store(address(), &word, int(order));
  }
  __host__ __device__ T exchange(T value, memory_order order = memory_order_seq_cst) const {
    Word word{value};
    __atomic_exchange(address(), &word, &word, int(order));
    return word.value;
  }
  __host__ __device__ bool compare_exchange_strong(T &expected, T value, memory_order order, memory_order failure) const {
    Word seen{expected}, word{value};
    if (__atomic_compare_exchange(address(), &seen, &word, false, int(order), int(failure))) return true;
    return expected = seen.value, false;
  }

  __host__ __device__ Word *address() const { return (Word *)&held; }
  alignas(::std::is_reference<Holder>::value ? sizeof(T *) : sizeof(T)) Holder held;
};

// As in libcu++, other sizes take a lock, and are compared by their own operator.
template <class T>
struct atomic_cell<T, T, false> {
  __host__ __device__ T load(memory_order = memory_order_seq_cst) const {
    T value;
    locked([&] { value = held; });
    return value;
  }
  __host__ __device__ void store(T value, memory_order = memory_order_seq_cst) const { exchange(value); }
  __host__ __device__ T exchange(T value, memory_order = memory_order_seq_cst) const {
    T old;
    locked([&] { old = held, held = value; });
    return old;
  }
  __host__ __device__ bool compare_exchange_strong(T &expected, T value, memory_order, memory_order) const {
    bool is_equal;
    locked([&] {
      is_equal = held == expected;
      if (is_equal) held = value; else expected = held;
    });
    return is_equal;
  }

  // No lane leaves the loop before the others, or one might keep the lock while its wavefront waits for it.
  template <class Work> __host__ __device__ void locked(Work work) const {
    for (bool is_waiting = true; any_lane(is_waiting);) {
      if (is_waiting && !__atomic_exchange_n(&lock, 1, __ATOMIC_SEQ_CST)) {
        work(), is_waiting = false;
        __atomic_store_n(&lock, 0, __ATOMIC_SEQ_CST);
      }
    }
  }
  __host__ __device__ static bool any_lane(bool is_so) {
#ifdef __HIP_DEVICE_COMPILE__
    return __ockl_wfany_i32(is_so);
#else
    return is_so;
#endif
  }

  mutable T held;
  mutable int lock;
};

template <class T, class Holder>
struct atomic_operations : atomic_cell<T, Holder> {
  using value_type = T;
  using difference_type = typename ::std::conditional<::std::is_pointer<T>::value, ptrdiff_t, T>::type;
  using atomic_cell<T, Holder>::load;
  using atomic_cell<T, Holder>::compare_exchange_strong;
  static constexpr bool is_always_lock_free = fits_a_word<T>;
  static constexpr size_t required_alignment = sizeof(T);

  __host__ __device__ bool is_lock_free() const { return is_always_lock_free; }
  __host__ __device__ bool compare_exchange_strong(T &expected, T value, memory_order order = memory_order_seq_cst) const {
    const bool acquires = order != memory_order_relaxed && order != memory_order_release;
    const memory_order failure = order == memory_order_seq_cst ? order : acquires ? memory_order_acquire : memory_order_relaxed;
    return compare_exchange_strong(expected, value, order, failure);
  }
  template <class... Orders> __host__ __device__ bool compare_exchange_weak(T &expected, T value, Orders... orders) const {
    return compare_exchange_strong(expected, value, orders...);
  }

  HIP_COMPAT_ASSIGNMENT(add, +, difference_type)
  HIP_COMPAT_ASSIGNMENT(sub, -, difference_type)
  HIP_COMPAT_ASSIGNMENT(and, &, T)
  HIP_COMPAT_ASSIGNMENT(or, |, T)
  HIP_COMPAT_ASSIGNMENT(xor, ^, T)
  HIP_COMPAT_UPDATE(min, T, given < old ? given : old)
  HIP_COMPAT_UPDATE(max, T, old < given ? given : old)
  __host__ __device__ T operator++() const { return *this += 1; }
  __host__ __device__ T operator--() const { return *this -= 1; }
  __host__ __device__ T operator++(int) const { return fetch_add(1); }
  __host__ __device__ T operator--(int) const { return fetch_sub(1); }
  __host__ __device__ operator T() const { return load(); }

  __host__ __device__ void wait(T old, memory_order order = memory_order_seq_cst) const {
    while (load(order) == old) {
    }
  }
  __host__ __device__ void notify_one() const {}
  __host__ __device__ void notify_all() const {}
};

template <class T, thread_scope = thread_scope_system>
struct atomic : atomic_operations<T, T> {
  atomic() = default;
  atomic(const atomic &) = delete;
  __host__ __device__ constexpr atomic(T value) : atomic_operations<T, T>{{value}} {}
  __host__ __device__ T operator=(T value) { return this->store(value), value; }
};

template <class T, thread_scope = thread_scope_system>
struct atomic_ref : atomic_operations<T, T &> {
  __host__ __device__ explicit constexpr atomic_ref(T &value) : atomic_operations<T, T &>{{value}} {}
  __host__ __device__ T operator=(T value) const { return this->store(value), value; }
};

namespace std {
template <class T> using atomic = cuda::atomic<T>;
template <class T> using atomic_ref = cuda::atomic_ref<T>;
using cuda::atomic_thread_fence;
}  // namespace std

}  // namespace cuda
#endif
