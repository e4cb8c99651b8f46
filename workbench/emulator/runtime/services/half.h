// IEEE half precision in plain integer code, as not every host compiler has a type for it.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

namespace hipwb::services {

template <class To, class From>
To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

inline float half_to_float(uint16_t half) {
  uint32_t sign = uint32_t(half & 0x8000) << 16, exponent = half >> 10 & 0x1f, fraction = half & 0x3ff;
  if (exponent == 0) return bit_cast<float>(sign | bit_cast<uint32_t>(fraction * 0x1p-24f));
  return bit_cast<float>(sign | (exponent == 0x1f ? 0xff : exponent + 112) << 23 | fraction << 13);
}

// To the nearest, and ties to even.
inline uint16_t float_to_half(float value) {
  uint32_t bits = bit_cast<uint32_t>(value) & 0x7fff'ffff, sign = bit_cast<uint32_t>(value) >> 16 & 0x8000;
  float magnitude = bit_cast<float>(bits);
  if (std::isnan(magnitude)) return sign | 0x7e00;
  if (magnitude >= 65520.f) return sign | 0x7c00;
  if (magnitude < 0x1p-14f) return sign | uint16_t(std::nearbyint(magnitude * 0x1p24f));
  return sign | (bits - (112 << 23) + 0xfff + (bits >> 13 & 1)) >> 13;
}

}  // namespace hipwb::services
