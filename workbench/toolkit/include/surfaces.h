// CUDA's forms of surface reads and writes, for the AMD build. Outside a surface, AMD's reads give zero and its
// writes do nothing. It cannot clamp.
#pragma once

#ifdef __HIP__
#include <hip/hip_runtime.h>

#include <type_traits>

// Such a function is chosen before HIP's own of the same parameters, and does not collide with it.
#define HIP_COMPAT_PREFERRED __attribute__((enable_if(true, "")))

namespace hip_compat {
// The hardware takes the bits of four 32-bit channels. Before 5.7, HIP converts an integer's value to a float.
template <class Texel> struct TexelBits {
  using Wide = float4;
  using Channel = Texel;
};
template <class Member, unsigned Count> struct TexelBits<HIP_vector_type<Member, Count>> : TexelBits<Member> {};

template <class Texel> __device__ inline typename TexelBits<Texel>::Wide widened(Texel texel) {
  using Channel = typename TexelBits<Texel>::Channel;
  static_assert(sizeof(Channel) <= 4, "a channel of AMD's surfaces has at most 32 bits");
  typename std::conditional<sizeof(Channel) == 4, Channel, int>::type wide[4] = {};
  for (unsigned i = 0; i < sizeof(Texel) / sizeof(Channel); i++) wide[i] = reinterpret_cast<Channel *>(&texel)[i];
  float4 bits;
  __builtin_memcpy(static_cast<void *>(&bits), wide, sizeof bits);
  return bits;
}

template <class Texel> __device__ inline void narrow_into(Texel *texel, typename TexelBits<Texel>::Wide bits) {
  using Channel = typename TexelBits<Texel>::Channel;
  static_assert(sizeof(Channel) <= 4, "a channel of AMD's surfaces has at most 32 bits");
  typename std::conditional<sizeof(Channel) == 4, Channel, int>::type wide[4];
  __builtin_memcpy(wide, &bits, sizeof bits);
  for (unsigned i = 0; i < sizeof(Texel) / sizeof(Channel); i++) reinterpret_cast<Channel *>(texel)[i] = wide[i];
}
}  // namespace hip_compat

#define HIP_COMPAT_MODE hipSurfaceBoundaryMode mode = hipBoundaryModeTrap
#define HIP_COMPAT_UNCLAMPED                                                                                     \
  __attribute__((diagnose_if(mode == hipBoundaryModeClamp, "AMD GPUs cannot clamp here: clamp the coordinates", "error")))
// Only HIP's own functions take two template arguments.
#define HIP_COMPAT_SURFACE(shape, ...)                                                                           \
  template <class Texel> HIP_COMPAT_PREFERRED __device__ inline void surf##shape##read(                          \
      Texel *texel, hipSurfaceObject_t surface, __VA_ARGS__, HIP_COMPAT_MODE) HIP_COMPAT_UNCLAMPED {             \
    if (mode == hipBoundaryModeClamp) __builtin_trap();                                                          \
    typename hip_compat::TexelBits<Texel>::Wide bits;                                                             \
    surf##shape##read<decltype(bits), nullptr>(&bits, surface, HIP_COMPAT_AT_##shape);                           \
    hip_compat::narrow_into(texel, bits);                                                                        \
  }                                                                                                              \
  template <class Texel> __device__ inline Texel surf##shape##read(                                              \
      hipSurfaceObject_t surface, __VA_ARGS__, HIP_COMPAT_MODE) HIP_COMPAT_UNCLAMPED {                           \
    Texel texel;                                                                                                 \
    surf##shape##read(&texel, surface, HIP_COMPAT_AT_##shape, mode);                                             \
    return texel;                                                                                                \
  }                                                                                                              \
  template <class Texel> HIP_COMPAT_PREFERRED __device__ inline void surf##shape##write(                         \
      Texel texel, hipSurfaceObject_t surface, __VA_ARGS__, HIP_COMPAT_MODE) HIP_COMPAT_UNCLAMPED {              \
    if (mode == hipBoundaryModeClamp) __builtin_trap();                                                          \
    auto bits = hip_compat::widened(texel);                                                                      \
    surf##shape##write<decltype(bits), nullptr>(bits, surface, HIP_COMPAT_AT_##shape);                           \
  }

#define HIP_COMPAT_AT_1D x
#define HIP_COMPAT_AT_2D x, y
#define HIP_COMPAT_AT_3D x, y, z
#define HIP_COMPAT_AT_1DLayered x, layer
#define HIP_COMPAT_AT_2DLayered x, y, layer
#define HIP_COMPAT_AT_Cubemap x, y, face
HIP_COMPAT_SURFACE(1D, int x)
HIP_COMPAT_SURFACE(2D, int x, int y)
HIP_COMPAT_SURFACE(3D, int x, int y, int z)
HIP_COMPAT_SURFACE(1DLayered, int x, int layer)
HIP_COMPAT_SURFACE(2DLayered, int x, int y, int layer)
HIP_COMPAT_SURFACE(Cubemap, int x, int y, int face)
#endif
