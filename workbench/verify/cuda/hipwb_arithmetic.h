// CUDA has min and max for each pair of arithmetic types, on the host too. HIP would convert some of them to int.
#pragma once

namespace hipwb {

template <class A, class B>
using Common = typename std::enable_if<std::is_arithmetic<A>::value && std::is_arithmetic<B>::value,
                                       decltype(A() + B())>::type;

}  // namespace hipwb

// A NaN loses, as in fmin and fmax.
template <class A, class B>
__host__ __device__ inline hipwb::Common<A, B> min(A a, B b) {
  return hipwb::Common<A, B>(b) < hipwb::Common<A, B>(a) || a != a ? b : a;
}

template <class A, class B>
__host__ __device__ inline hipwb::Common<A, B> max(A a, B b) {
  return hipwb::Common<A, B>(b) > hipwb::Common<A, B>(a) || a != a ? b : a;
}
