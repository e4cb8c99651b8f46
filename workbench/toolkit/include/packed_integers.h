// CUDA's intrinsics for bytes and 16-bit halves that are packed into a word, for the AMD build.
#pragma once

#ifdef __HIP__
#include <hip/hip_runtime.h>

#include <cstdint>

namespace hip_compat {

template <class Part> __host__ __device__ inline int part(unsigned word, unsigned index) {
  return static_cast<Part>(word >> 8 * sizeof(Part) * index);
}

template <class Part> __host__ __device__ inline int saturated(int value) {
  int highest = (1 << (8 * sizeof(Part) - (Part(-1) < 0))) - 1, lowest = Part(-1) < 0 ? -highest - 1 : 0;
  return value < lowest ? lowest : value > highest ? highest : value;
}

template <class Part, class Op> __host__ __device__ inline unsigned each_part(unsigned x, unsigned y, Op op) {
  const unsigned bits = 8 * sizeof(Part);
  unsigned word = 0;
  for (unsigned i = 0; i < 4 / sizeof(Part); i++) word |= (op(part<Part>(x, i), part<Part>(y, i)) & ((1u << bits) - 1)) << bits * i;
  return word;
}

template <class Part> __device__ inline unsigned sum_of_distances(unsigned x, unsigned y) {
  unsigned sum = 0;
  for (unsigned i = 0; i < 4 / sizeof(Part); i++) sum += __builtin_abs(part<Part>(x, i) - part<Part>(y, i));
  return sum;
}

// Each part of x times a byte of y, beginning with the byte `first`.
template <class Part, class Byte> __device__ inline unsigned dot(unsigned x, unsigned y, unsigned first, unsigned sum) {
  for (unsigned i = 0; i < 4 / sizeof(Part); i++) sum += part<Part>(x, i) * part<Byte>(y, first + i);
  return sum;
}

}  // namespace hip_compat

// `result` is what becomes of the parts a and b, of type P. Templates, so that a later HIP's own are preferred.
#define HIP_COMPAT_PACKED(name, Part, result)                                                              \
  template <class = void> __host__ __device__ inline unsigned name(unsigned x, unsigned y) {    \
    using P = Part;                                                                             \
    return hip_compat::each_part<P>(x, y, [](int a, int b) -> int { return result; });          \
  }
#define HIP_COMPAT_SIGNED(name, result) HIP_COMPAT_PACKED(name##2, std::int16_t, result) HIP_COMPAT_PACKED(name##4, std::int8_t, result)
#define HIP_COMPAT_UNSIGNED(name, result) HIP_COMPAT_PACKED(name##2, std::uint16_t, result) HIP_COMPAT_PACKED(name##4, std::uint8_t, result)
#define HIP_COMPAT_BOTH(name, result) HIP_COMPAT_SIGNED(name##s, result) HIP_COMPAT_UNSIGNED(name##u, result)
#define HIP_COMPAT_FROM_ZERO(name, binary)                                                                 \
  template <class = void> __device__ inline unsigned name##2(unsigned x) { return binary##2(0, x); } \
  template <class = void> __device__ inline unsigned name##4(unsigned x) { return binary##4(0, x); }

HIP_COMPAT_UNSIGNED(__vadd, a + b)
HIP_COMPAT_UNSIGNED(__vsub, a - b)
HIP_COMPAT_SIGNED(__vaddss, hip_compat::saturated<P>(a + b))
HIP_COMPAT_SIGNED(__vsubss, hip_compat::saturated<P>(a - b))
HIP_COMPAT_UNSIGNED(__vaddus, hip_compat::saturated<P>(a + b))
HIP_COMPAT_UNSIGNED(__vsubus, hip_compat::saturated<P>(a - b))
HIP_COMPAT_UNSIGNED(__vhaddu, (a + b) / 2)
HIP_COMPAT_BOTH(__vavg, (a + b + (a + b < 0 ? -1 : 1)) / 2)
HIP_COMPAT_BOTH(__vabsdiff, a < b ? b - a : a - b)
HIP_COMPAT_BOTH(__vmax, a < b ? b : a)
HIP_COMPAT_BOTH(__vmin, a < b ? a : b)
HIP_COMPAT_UNSIGNED(__vseteq, a == b)
HIP_COMPAT_UNSIGNED(__vsetne, a != b)
HIP_COMPAT_BOTH(__vsetge, a >= b)
HIP_COMPAT_BOTH(__vsetgt, a > b)
HIP_COMPAT_BOTH(__vsetle, a <= b)
HIP_COMPAT_BOTH(__vsetlt, a < b)
HIP_COMPAT_UNSIGNED(__vcmpeq, -(a == b))
HIP_COMPAT_UNSIGNED(__vcmpne, -(a != b))
HIP_COMPAT_BOTH(__vcmpge, -(a >= b))
HIP_COMPAT_BOTH(__vcmpgt, -(a > b))
HIP_COMPAT_BOTH(__vcmple, -(a <= b))
HIP_COMPAT_BOTH(__vcmplt, -(a < b))
HIP_COMPAT_FROM_ZERO(__vneg, __vsub)
HIP_COMPAT_FROM_ZERO(__vnegss, __vsubss)
HIP_COMPAT_FROM_ZERO(__vabs, __vabsdiffs)
template <class = void> __device__ inline unsigned __vabsss2(unsigned x) { return __vmaxs2(x, __vnegss2(x)); }
template <class = void> __device__ inline unsigned __vabsss4(unsigned x) { return __vmaxs4(x, __vnegss4(x)); }
template <class = void> __device__ inline unsigned __vsads2(unsigned x, unsigned y) { return hip_compat::sum_of_distances<std::int16_t>(x, y); }
template <class = void> __device__ inline unsigned __vsads4(unsigned x, unsigned y) { return hip_compat::sum_of_distances<std::int8_t>(x, y); }
template <class = void> __device__ inline unsigned __vsadu2(unsigned x, unsigned y) { return hip_compat::sum_of_distances<std::uint16_t>(x, y); }
template <class = void> __device__ inline unsigned __vsadu4(unsigned x, unsigned y) { return hip_compat::sum_of_distances<std::uint8_t>(x, y); }

#define HIP_COMPAT_DOT(name, Part, first)                                                                  \
  template <class = void> __device__ inline int name(int x, int y, int sum) {                   \
    return hip_compat::dot<std::Part, std::int8_t>(x, y, first, sum);                           \
  }                                                                                             \
  template <class = void> __device__ inline unsigned name(unsigned x, unsigned y, unsigned sum) { \
    return hip_compat::dot<std::u##Part, std::uint8_t>(x, y, first, sum);                       \
  }
HIP_COMPAT_DOT(__dp4a, int8_t, 0)
HIP_COMPAT_DOT(__dp2a_lo, int16_t, 0)
HIP_COMPAT_DOT(__dp2a_hi, int16_t, 2)
template <class = void> __device__ inline int __dp4a(char4 x, char4 y, int sum) { return sum + x.x * y.x + x.y * y.y + x.z * y.z + x.w * y.w; }
template <class = void> __device__ inline unsigned __dp4a(uchar4 x, uchar4 y, unsigned sum) { return sum + x.x * y.x + x.y * y.y + x.z * y.z + x.w * y.w; }
template <class = void> __device__ inline int __dp2a_lo(short2 x, char4 y, int sum) { return 0u + sum + x.x * y.x + x.y * y.y; }
template <class = void> __device__ inline int __dp2a_hi(short2 x, char4 y, int sum) { return 0u + sum + x.x * y.z + x.y * y.w; }
template <class = void> __device__ inline unsigned __dp2a_lo(ushort2 x, uchar4 y, unsigned sum) { return sum + x.x * y.x + x.y * y.y; }
template <class = void> __device__ inline unsigned __dp2a_hi(ushort2 x, uchar4 y, unsigned sum) { return sum + x.x * y.z + x.y * y.w; }

// The DPX functions. `pick` is the minimum or maximum of two words of type T, and `larger` always the maximum.
#define HIP_COMPAT_DPX_FUNCTION template <class = void> __host__ __device__ inline
#define HIP_COMPAT_DPX(which, type, T, pick, add)                                                          \
  HIP_COMPAT_DPX_FUNCTION T __vi##which##3_##type(T a, T b, T c) { return pick(pick(a, b), c); }           \
  HIP_COMPAT_DPX_FUNCTION T __viadd##which##_##type(T a, T b, T c) { return pick(T(add(a, b)), c); }
#define HIP_COMPAT_DPX_RELU(which, type, T, pick, larger)                                                  \
  HIP_COMPAT_DPX_FUNCTION T __vi##which##_##type##_relu(T a, T b) { return larger(pick(a, b), T(0)); }     \
  HIP_COMPAT_DPX_FUNCTION T __vi##which##3_##type##_relu(T a, T b, T c) { return larger(__vi##which##3_##type(a, b, c), T(0)); } \
  HIP_COMPAT_DPX_FUNCTION T __viadd##which##_##type##_relu(T a, T b, T c) { return larger(__viadd##which##_##type(a, b, c), T(0)); }
#define HIP_COMPAT_DPX_WORD(which, type, T, pick)                                                          \
  HIP_COMPAT_DPX(which, type, T, hip_compat::pick, hip_compat::wrapping_sum)                               \
  HIP_COMPAT_DPX_FUNCTION T __vib##which##_##type(T a, T b, bool *is_a) { return *is_a = hip_compat::pick(a, b) == a, hip_compat::pick(a, b); }
#define HIP_COMPAT_DPX_HALVES(which, type, pick)                                                           \
  HIP_COMPAT_DPX(which, type, unsigned, pick, __vadd2)                                                     \
  HIP_COMPAT_DPX_FUNCTION unsigned __vib##which##_##type(unsigned a, unsigned b, bool *high_is_a, bool *low_is_a) { \
    unsigned picked = pick(a, b);                                                               \
    *high_is_a = (picked ^ a) >> 16 == 0, *low_is_a = (picked ^ a) << 16 == 0;                  \
    return picked;                                                                              \
  }

namespace hip_compat {
template <class T> __host__ __device__ inline T larger(T a, T b) { return a < b ? b : a; }
template <class T> __host__ __device__ inline T smaller(T a, T b) { return a < b ? a : b; }
__host__ __device__ inline unsigned wrapping_sum(unsigned a, unsigned b) { return a + b; }
}  // namespace hip_compat

HIP_COMPAT_DPX_WORD(max, s32, int, larger)
HIP_COMPAT_DPX_WORD(min, s32, int, smaller)
HIP_COMPAT_DPX_WORD(max, u32, unsigned, larger)
HIP_COMPAT_DPX_WORD(min, u32, unsigned, smaller)
HIP_COMPAT_DPX_HALVES(max, s16x2, __vmaxs2)
HIP_COMPAT_DPX_HALVES(min, s16x2, __vmins2)
HIP_COMPAT_DPX_HALVES(max, u16x2, __vmaxu2)
HIP_COMPAT_DPX_HALVES(min, u16x2, __vminu2)
HIP_COMPAT_DPX_RELU(max, s32, int, hip_compat::larger, hip_compat::larger)
HIP_COMPAT_DPX_RELU(min, s32, int, hip_compat::smaller, hip_compat::larger)
HIP_COMPAT_DPX_RELU(max, s16x2, unsigned, __vmaxs2, __vmaxs2)
HIP_COMPAT_DPX_RELU(min, s16x2, unsigned, __vmins2, __vmaxs2)
#endif
