// AMD's instructions for floating point. Where the hardware approximates, so do these.
#include "inlined.h"

namespace hipwb {
namespace {

using Half = _Float16;

constexpr double turn = 6.283185307179586476925;

template <class To, class From>
To bits_as(From value) {
  return __builtin_bit_cast(To, value);
}

Half half_in(uint32_t pair, int index) { return bits_as<Half>(static_cast<uint16_t>(pair >> 16 * index)); }

// The mask has a bit for each of: two kinds of NaN, then -infinity, normal, subnormal and zero, and the same upwards.
template <int ExponentBits, int MantissaBits>
bool is_in_class(uint64_t bits, uint32_t mask) {
  const uint64_t all_ones = (1 << ExponentBits) - 1;
  const uint64_t exponent = bits >> MantissaBits & all_ones, mantissa = bits & ((uint64_t{1} << MantissaBits) - 1);
  if (exponent == all_ones && mantissa) return mask >> (mantissa >> (MantissaBits - 1)) & 1;
  const int magnitude = exponent == all_ones ? 3 : exponent ? 2 : mantissa ? 1 : 0;
  return mask >> (bits >> (ExponentBits + MantissaBits) ? 5 - magnitude : 6 + magnitude) & 1;
}

int exponent_of(double value) {
  int exponent = 0;
  if (__builtin_isfinite(value)) __builtin_frexp(value, &exponent);
  return exponent;
}

double mantissa_of(double value) {
  int exponent;
  return __builtin_frexp(value, &exponent);
}

template <class T>
T fraction_of(T value, T below_one) {
  const T fraction = value - static_cast<T>(__builtin_floor(value));
  return fraction > below_one ? below_one : fraction;
}

float median_of(float a, float b, float c) {
  if (a != a || b != b || c != c) return __builtin_fminf(__builtin_fminf(a, b), c);
  return __builtin_fmaxf(__builtin_fminf(a, b), __builtin_fminf(__builtin_fmaxf(a, b), c));
}

// AMD promises one unit in the last place. This uses most of it: it gives the farther of the two floats around the
// true value, unless that is almost the nearer one.
float approximately(double exact) {
  const float nearest = exact;
  const double error = __builtin_fabs(exact) - __builtin_fabs(nearest);
  if (!__builtin_isnormal(nearest) || __builtin_fabs(error) < __builtin_fabs(exact) * 0x1p-26) return nearest;
  return bits_as<float>(bits_as<uint32_t>(nearest) + (error > 0 ? 1 : -1));
}

uint32_t half_toward_zero(float value) {
  const Half nearest = value;
  return bits_as<uint16_t>(nearest) - (__builtin_fabsf(nearest) > __builtin_fabsf(value));
}

// The fraction of 2 / pi.
constexpr uint64_t two_over_pi[] = {
    0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561, 0xb7246e3a424dd2e0,
    0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4,
    0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab, 0xf0cfbc209af4361d,
};

template <class T, class Bits, class Change>
T change_float_atomically(T *address, Change change) {
  Bits *word = reinterpret_cast<Bits *>(address), old = __atomic_load_n(word, __ATOMIC_RELAXED);
  while (!__atomic_compare_exchange_n(word, &old, bits_as<Bits>(change(bits_as<T>(old))), true, __ATOMIC_RELAXED,
                                      __ATOMIC_RELAXED)) {}
  return bits_as<T>(old);
}

}  // namespace

#define HIPWB_FOR_TYPE(T, suffix, Wide, result_of, below_one)                                                  \
  HIPWB_INLINED T hipwb_rcp_##suffix(Caller, T value) { return result_of(1 / double(value)); }                  \
  HIPWB_INLINED T hipwb_sqrt_##suffix(Caller, T value) { return result_of(__builtin_sqrt(value)); }             \
  HIPWB_INLINED T hipwb_rsq_##suffix(Caller, T value) { return result_of(1 / __builtin_sqrt(value)); }          \
  HIPWB_INLINED T hipwb_sin_##suffix(Caller, T turns) { return result_of(__builtin_sin(turns * turn)); }        \
  HIPWB_INLINED T hipwb_cos_##suffix(Caller, T turns) { return result_of(__builtin_cos(turns * turn)); }        \
  HIPWB_INLINED T hipwb_log_##suffix(Caller, T value) { return result_of(__builtin_log2(value)); }              \
  HIPWB_INLINED T hipwb_exp2_##suffix(Caller, T value) { return result_of(__builtin_exp2(value)); }             \
  HIPWB_INLINED T hipwb_fract_##suffix(Caller, T value) { return fraction_of<Wide>(value, below_one); }         \
  HIPWB_INLINED T hipwb_frexp_mant_##suffix(Caller, T value) { return mantissa_of(value); }                     \
  HIPWB_INLINED T hipwb_ldexp_##suffix(Caller, T value, int power) { return __builtin_ldexp(value, power); }    \
  HIPWB_INLINED T hipwb_fmed3_##suffix(Caller, T a, T b, T c) { return median_of(a, b, c); }
HIPWB_FOR_TYPE(Half, f16, float, float, 0x1.ffcp-1f)
HIPWB_FOR_TYPE(float, f32, float, approximately, 0x1.fffffep-1f)
HIPWB_FOR_TYPE(double, f64, double, double, 0x1.fffffffffffffp-1)

// An inexact sum gets an odd last bit as a float, so that it makes no false tie between two halves.
HIPWB_INLINED Half hipwb_fused_halves(Caller, Half a, Half b, Half c) {
  const double sum = double(a) * b + c;
  const float nearest = sum;
  const uint32_t toward_zero = bits_as<uint32_t>(nearest) - (__builtin_fabs(nearest) > __builtin_fabs(sum));
  return bits_as<float>(toward_zero | (nearest < sum || nearest > sum));
}

HIPWB_INLINED uint32_t hipwb_class_f16(Caller, Half value, uint32_t mask) {
  return is_in_class<5, 10>(bits_as<uint16_t>(value), mask);
}
HIPWB_INLINED uint32_t hipwb_class_f32(Caller, float value, uint32_t mask) {
  return is_in_class<8, 23>(bits_as<uint32_t>(value), mask);
}
HIPWB_INLINED uint32_t hipwb_class_f64(Caller, double value, uint32_t mask) {
  return is_in_class<11, 52>(bits_as<uint64_t>(value), mask);
}

HIPWB_INLINED uint32_t hipwb_frexp_exp_i16_f16(Caller, Half value) { return exponent_of(value); }
HIPWB_INLINED uint32_t hipwb_frexp_exp_i32_f32(Caller, float value) { return exponent_of(value); }
HIPWB_INLINED uint32_t hipwb_frexp_exp_i32_f64(Caller, double value) { return exponent_of(value); }

// 53 bits of 2 / pi, from those that matter for reducing this argument.
HIPWB_INLINED double hipwb_trig_preop_f64(Caller, double value, uint32_t segment) {
  const int exponent = bits_as<uint64_t>(value) >> 52 & 0x7ff;
  const uint32_t shift = (segment & 31) * 53 + (exponent > 1077 ? exponent - 1077 : 0), word = shift / 64;
  if (word + 1 >= sizeof two_over_pi / sizeof *two_over_pi) return 0;
  const unsigned __int128 window = static_cast<unsigned __int128>(two_over_pi[word]) << 64 | two_over_pi[word + 1];
  const uint64_t bits = window << shift % 64 >> (128 - 53);
  return __builtin_ldexp(bits, -53 - static_cast<int>(shift) + (exponent >= 1968 ? 128 : 0));
}

HIPWB_INLINED uint32_t hipwb_cvt_pkrtz(Caller, float low, float high) {
  return half_toward_zero(high) << 16 | half_toward_zero(low);
}

HIPWB_INLINED float hipwb_fdot2(Caller, uint32_t a, uint32_t b, float sum, uint32_t clamps) {
  for (int index = 0; index < 2; ++index) sum += static_cast<float>(half_in(a, index)) * half_in(b, index);
  return clamps ? __builtin_fminf(__builtin_fmaxf(sum, 0), 1) : sum;
}

#define HIPWB_FLOAT_ATOMIC(name, T, Bits, changed)                                     \
  HIPWB_INLINED T hipwb_##name(Caller, T *address, T value) {                          \
    return change_float_atomically<T, Bits>(address, [=](T old) { return changed; });  \
  }
#define HIPWB_FLOAT_ATOMICS(space)                                                          \
  HIPWB_FLOAT_ATOMIC(space##_atomic_fadd_f32, float, uint32_t, old + value)                 \
  HIPWB_FLOAT_ATOMIC(space##_atomic_fadd_f64, double, uint64_t, old + value)                \
  HIPWB_FLOAT_ATOMIC(space##_atomic_fmin_f64, double, uint64_t, __builtin_fmin(old, value)) \
  HIPWB_FLOAT_ATOMIC(space##_atomic_fmax_f64, double, uint64_t, __builtin_fmax(old, value))
HIPWB_FLOAT_ATOMICS(flat)
HIPWB_FLOAT_ATOMICS(global)

HIPWB_INLINED float hipwb_ds_fadd_f32(Caller, float *address, float value, uint32_t, uint32_t, uint32_t) {
  const float old = *address;
  *address = old + value;
  return old;
}

}  // namespace hipwb
