// Arithmetic for the experiment that shows what rounding can do. A result that is not exact goes to either neighbour,
// the nearer one more often, so that errors have no bias. An exact result stays, and so do counts.
#include "inlined.h"

namespace hipwb {
namespace {

template <class T>
struct Format;
template <>
struct Format<_Float16> {
  using Bits = uint16_t;
  using Wide = double;
};
template <>
struct Format<float> {
  using Bits = uint32_t;
  using Wide = double;
};
template <>
struct Format<double> {
  using Bits = uint64_t;
  using Wide = long double;
};

// From 0 to 1. It depends on the value alone, so threads that compute the same still agree.
double chance_for(Caller caller, double value) {
  uint64_t bits = __builtin_bit_cast(uint64_t, value) + caller.block->dispatch->rounding_seed * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93;
  bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93;
  return static_cast<int64_t>(bits >> 11) * 0x1p-53;
}

template <class T>
T neighbour_of(T value, bool is_larger_in_size) {
  using Bits = typename Format<T>::Bits;
  return __builtin_bit_cast(T, static_cast<Bits>(__builtin_bit_cast(Bits, value) + (is_larger_in_size ? 1 : -1)));
}

template <class T, class Wide = typename Format<T>::Wide>
T rounded(Caller caller, Wide exact) {
  const T nearest = exact;
  const Wide error = exact - static_cast<Wide>(nearest);
  if (!(error < 0 || error > 0) || nearest == 0 || __builtin_isinf(error)) return nearest;
  const T other = neighbour_of(nearest, (error > 0) == (exact > 0));
  const Wide gap = static_cast<Wide>(other) - static_cast<Wide>(nearest);
  return chance_for(caller, exact) < error / gap ? other : nearest;
}

// Hardware is off by a last bit or so. A result with few bits, such as the root of 4, is exact there too.
template <class T>
T approximated(Caller caller, T value) {
  const uint64_t low_bits = (uint64_t{1} << 3 * sizeof(T)) - 1;
  if (!(__builtin_bit_cast(typename Format<T>::Bits, value) & low_bits)) return value;
  return neighbour_of(value, chance_for(caller, value) < 0.5);
}

// No type holds a product of doubles. Library functions count on its small remainders, which must stay exact.
template <class T>
T fused(Caller caller, T a, T b, T c) {
  using Wide = typename Format<T>::Wide;
  const Wide nearest = __builtin_fma(a, b, c), estimate = Wide(a) * Wide(b) + Wide(c);
  const bool is_cancelled = __builtin_fabs(nearest) < __builtin_fabs(c) / 16;
  return sizeof(T) == 8 && is_cancelled ? T(nearest) : rounded<T>(caller, estimate);
}

}  // namespace

#define HIPWB_ROUNDED(T, name, operation)                                        \
  HIPWB_INLINED T hipwb_rounded_##name(Caller caller, T a, T b) {                \
    return rounded<T>(caller, Format<T>::Wide(a) operation Format<T>::Wide(b));  \
  }
#define HIPWB_ROUNDED_FOR(T, type)                                                                           \
  HIPWB_ROUNDED(T, fadd_##type, +)                                                                           \
  HIPWB_ROUNDED(T, fsub_##type, -)                                                                           \
  HIPWB_ROUNDED(T, fmul_##type, *)                                                                           \
  HIPWB_ROUNDED(T, fdiv_##type, /)                                                                           \
  HIPWB_INLINED T hipwb_rounded_fma_##type(Caller caller, T a, T b, T c) { return fused(caller, a, b, c); }  \
  HIPWB_INLINED T hipwb_rounded_fptrunc_##type(Caller caller, double value) {                                \
    return rounded<T>(caller, Format<T>::Wide(value));                                                       \
  }                                                                                                          \
  HIPWB_INLINED T hipwb_approximated_##type(Caller caller, T value) { return approximated(caller, value); }
HIPWB_ROUNDED_FOR(_Float16, half)
HIPWB_ROUNDED_FOR(float, float)
HIPWB_ROUNDED_FOR(double, double)

}  // namespace hipwb
