// The types of elements, as the `Ex` routines name them.
#pragma once

#include <cmath>

#include "../services/half.h"

namespace hipwb::blas {

enum class Format { f16, bf16, f32, f64, c32, c64, i8, i32, other };

// The numbers are hipblasDatatype_t's, from 150, and hipDataType's, which replaced it in hipBLAS 2.
inline Format format_of(int type) {
  switch (type) {
    case 150: case 2: return Format::f16;
    case 168: case 14: return Format::bf16;
    case 151: case 0: return Format::f32;
    case 152: case 1: return Format::f64;
    case 154: case 4: return Format::c32;
    case 155: case 5: return Format::c64;
    case 160: case 3: return Format::i8;
    case 162: case 10: return Format::i32;
    default: return Format::other;
  }
}

// The formats that no CPU's BLAS has.
struct Half {
  Half(float value = 0) : bits(services::float_to_half(value)) {}
  operator float() const { return services::half_to_float(bits); }
  uint16_t bits;
};

struct BFloat16 {
  BFloat16(float value = 0) {
    uint32_t wide = services::bit_cast<uint32_t>(value);
    bits = std::isnan(value) ? 0x7fc0 : (wide + 0x7fff + (wide >> 16 & 1)) >> 16;
  }
  operator float() const { return services::bit_cast<float>(uint32_t{bits} << 16); }
  uint16_t bits;
};

}  // namespace hipwb::blas
