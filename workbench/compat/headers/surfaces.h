// CUDA's forms of surface reads and writes, for the AMD build. Outside a surface, AMD's reads give zero and its
// writes do nothing. It cannot clamp.
#pragma once

#ifdef __HIP__
#include <hip/hip_runtime.h>

#define HIP_COMPAT_UNCLAMPED                                                                                     \
  __attribute__((diagnose_if(mode == hipBoundaryModeClamp, "AMD GPUs cannot clamp here: clamp the coordinates", "error")))
#define HIP_COMPAT_SURFACE(shape, ...)                                                                           \
  template <class Texel> __device__ inline void surf##shape##read(                                               \
      Texel *texel, hipSurfaceObject_t surface, __VA_ARGS__, hipSurfaceBoundaryMode mode) HIP_COMPAT_UNCLAMPED { \
    if (mode == hipBoundaryModeClamp) __builtin_trap();                                                          \
    surf##shape##read(texel, surface, HIP_COMPAT_AT_##shape);                                                    \
  }                                                                                                              \
  template <class Texel> __device__ inline Texel surf##shape##read(                                              \
      hipSurfaceObject_t surface, __VA_ARGS__, hipSurfaceBoundaryMode mode = hipBoundaryModeTrap) HIP_COMPAT_UNCLAMPED { \
    Texel texel;                                                                                                 \
    surf##shape##read(&texel, surface, HIP_COMPAT_AT_##shape, mode);                                             \
    return texel;                                                                                                \
  }                                                                                                              \
  template <class Texel> __device__ inline void surf##shape##write(                                              \
      Texel texel, hipSurfaceObject_t surface, __VA_ARGS__, hipSurfaceBoundaryMode mode) HIP_COMPAT_UNCLAMPED {  \
    if (mode == hipBoundaryModeClamp) __builtin_trap();                                                          \
    surf##shape##write(texel, surface, HIP_COMPAT_AT_##shape);                                                   \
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
