// cuBLAS takes the factors of a batched solver as const. hipBLAS only reads them too, but does not say so.
#pragma once

#if (defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)) && defined(__cplusplus)
#define HIPBLAS_USE_HIP_HALF
#define ROCM_MATHLIBS_API_USE_HIP_COMPLEX
#include <hipblas/hipblas.h>

// Nothing is deduced, so a class that converts to a pointer will do. As templates they yield to hipBLAS's own.
#define HIP_COMPAT_GETRS(name, T)                                                                               \
  template <class = void>                                                                                       \
  inline hipblasStatus_t name(hipblasHandle_t handle, hipblasOperation_t operation, int size, int columns,      \
                              const T *const factors[], int stride, const int *pivots, T *const solutions[],    \
                              int solutions_stride, int *info, int count) {                                     \
    return name(handle, operation, size, columns, const_cast<T *const *>(factors), stride, pivots, solutions,   \
                solutions_stride, info, count);                                                                 \
  }
HIP_COMPAT_GETRS(hipblasSgetrsBatched, float)
HIP_COMPAT_GETRS(hipblasDgetrsBatched, double)
HIP_COMPAT_GETRS(hipblasCgetrsBatched, hipFloatComplex)
HIP_COMPAT_GETRS(hipblasZgetrsBatched, hipDoubleComplex)
#endif
