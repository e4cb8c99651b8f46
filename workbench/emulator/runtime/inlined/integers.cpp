// AMD's instructions for integers, as its ISA manuals define them.
#include "inlined.h"

namespace hipwb {
namespace {

template <int Bits, bool IsSigned>
int64_t field(uint32_t packed, int index) {
  const uint32_t highest = packed << (32 - Bits * (index + 1));
  return IsSigned ? int64_t{static_cast<int32_t>(highest) >> (32 - Bits)} : int64_t{highest >> (32 - Bits)};
}

template <int Bits, bool IsSigned>
uint32_t dot(uint32_t a, uint32_t b, uint32_t addend, bool clamps) {
  const int64_t least = IsSigned ? INT32_MIN : 0, most = IsSigned ? INT32_MAX : UINT32_MAX;
  int64_t sum = field<32, IsSigned>(addend, 0);
  for (int index = 0; index < 32 / Bits; ++index) sum += field<Bits, IsSigned>(a, index) * field<Bits, IsSigned>(b, index);
  return !clamps ? sum : sum < least ? least : sum > most ? most : sum;
}

template <int Bits>
uint32_t absolute_differences(uint32_t a, uint32_t b) {
  uint32_t sum = 0;
  for (int index = 0; index < 32 / Bits; ++index) {
    sum += __builtin_llabs(field<Bits, false>(a, index) - field<Bits, false>(b, index));
  }
  return sum;
}

uint64_t joined(uint32_t high, uint32_t low) { return uint64_t{high} << 32 | low; }

uint32_t selected_byte(uint64_t bytes, uint32_t selector) {
  if (selector < 8) return bytes >> 8 * selector & 0xff;
  if (selector < 12) return bytes >> (16 * (selector - 8) + 15) & 1 ? 0xff : 0;  // the sign of a 16-bit half
  return selector == 12 ? 0 : 0xff;
}

template <class Change>
uint32_t change_atomically(uint32_t *address, Change change) {
  uint32_t old = __atomic_load_n(address, __ATOMIC_RELAXED);
  while (!__atomic_compare_exchange_n(address, &old, change(old), true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {}
  return old;
}

}  // namespace

HIPWB_INLINED uint32_t hipwb_alignbit(Caller, uint32_t high, uint32_t low, uint32_t bits) {
  return joined(high, low) >> (bits & 31);
}

HIPWB_INLINED uint32_t hipwb_alignbyte(Caller, uint32_t high, uint32_t low, uint32_t bytes) {
  return joined(high, low) >> 8 * (bytes & 3);
}

HIPWB_INLINED uint32_t hipwb_perm(Caller, uint32_t high, uint32_t low, uint32_t selectors) {
  uint32_t result = 0;
  for (int byte = 0; byte < 4; ++byte) {
    result |= selected_byte(joined(high, low), field<8, false>(selectors, byte)) << 8 * byte;
  }
  return result;
}

HIPWB_INLINED uint32_t hipwb_ubfe_i32(Caller, uint32_t value, uint32_t offset, uint32_t width) {
  return value >> (offset & 31) & ((1u << (width & 31)) - 1);
}

HIPWB_INLINED int32_t hipwb_sbfe_i32(Caller, int32_t value, uint32_t offset, uint32_t width) {
  const uint32_t unused = 32 - (width & 31), shifted = value >> (offset & 31);
  return unused == 32 ? 0 : static_cast<int32_t>(shifted << unused) >> unused;
}

HIPWB_INLINED uint32_t hipwb_mul_u24(Caller, uint32_t a, uint32_t b) { return (a & 0xffffff) * (b & 0xffffff); }
HIPWB_INLINED uint32_t hipwb_mul_i24(Caller, uint32_t a, uint32_t b) {
  return field<24, true>(a, 0) * field<24, true>(b, 0);
}

HIPWB_INLINED uint32_t hipwb_sad_u8(Caller, uint32_t a, uint32_t b, uint32_t sum) {
  return sum + absolute_differences<8>(a, b);
}
HIPWB_INLINED uint32_t hipwb_sad_hi_u8(Caller, uint32_t a, uint32_t b, uint32_t sum) {
  return sum + (absolute_differences<8>(a, b) << 16);
}
HIPWB_INLINED uint32_t hipwb_sad_u16(Caller, uint32_t a, uint32_t b, uint32_t sum) {
  return sum + absolute_differences<16>(a, b);
}

#define HIPWB_DOT(name, Bits, IsSigned)                                                                   \
  HIPWB_INLINED uint32_t hipwb_##name(Caller, uint32_t a, uint32_t b, uint32_t addend, uint32_t clamps) { \
    return dot<Bits, IsSigned>(a, b, addend, clamps);                                                     \
  }
HIPWB_DOT(sdot2, 16, true)
HIPWB_DOT(udot2, 16, false)
HIPWB_DOT(sdot4, 8, true)
HIPWB_DOT(udot4, 8, false)
HIPWB_DOT(sdot8, 4, true)
HIPWB_DOT(udot8, 4, false)

// From LLVM 17 on, these two are atomicrmw instructions.
HIPWB_INLINED uint32_t hipwb_atomic_inc_i32(Caller, uint32_t *address, uint32_t limit, uint32_t, uint32_t, uint32_t) {
  return change_atomically(address, [=](uint32_t old) { return old >= limit ? 0 : old + 1; });
}

HIPWB_INLINED uint32_t hipwb_atomic_dec_i32(Caller, uint32_t *address, uint32_t limit, uint32_t, uint32_t, uint32_t) {
  return change_atomically(address, [=](uint32_t old) { return old == 0 || old > limit ? limit : old - 1; });
}

}  // namespace hipwb
