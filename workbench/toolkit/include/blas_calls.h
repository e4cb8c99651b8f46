// The calls of cuBLAS that hipBLAS lacks, or declares without const. As templates they yield to hipBLAS's own.
#pragma once

#if (defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)) && defined(__cplusplus) && __has_include(<hipblas/hipblas.h>)
#include <hip/hip_runtime_api.h>
#  define HIPBLAS_USE_HIP_HALF
#  define ROCM_MATHLIBS_API_USE_HIP_COMPLEX
#include <hipblas/hipblas.h>
#include "blas.h"

template <class = void> inline hipblasStatus_t hipblasGetVersion(hipblasHandle_t, int *version) {
  *version = hipblasVersionMajor * 10000 + hipblasVersionMinor * 100 + hipblasVersionPatch;
  return HIPBLAS_STATUS_SUCCESS;
}
// This hipBLAS allocates its own workspace.
template <class = void> inline hipblasStatus_t hipblasSetWorkspace(hipblasHandle_t handle, void *, size_t) {
  return handle ? HIPBLAS_STATUS_SUCCESS : HIPBLAS_STATUS_NOT_INITIALIZED;
}
// A hipBLAS without math modes always computes in the default one.
template <class = void> inline hipblasStatus_t hipblasGetMathMode(hipblasHandle_t handle, hipblasMath_t *mode) {
  *mode = HIPBLAS_DEFAULT_MATH;
  return handle ? HIPBLAS_STATUS_SUCCESS : HIPBLAS_STATUS_NOT_INITIALIZED;
}

#define HIP_COMPAT_GEMM_EX(name, Scalar)                                                                             \
  inline hipblasStatus_t name(hipblasHandle_t handle, hipblasOperation_t a_operation, hipblasOperation_t b_operation, \
                              int m, int n, int k, const Scalar *alpha, const void *a, hipDataType a_type, int lda,  \
                              const void *b, hipDataType b_type, int ldb, const Scalar *beta, void *c,               \
                              hipDataType c_type, int ldc) {                                                         \
    return hipblasGemmEx(handle, a_operation, b_operation, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c,  \
                         c_type, ldc, HIPBLAS_COMPUTE_32F, HIPBLAS_GEMM_DEFAULT);                                    \
  }
HIP_COMPAT_GEMM_EX(cublasSgemmEx, float)

#define HIP_COMPAT_TRSM(name, T)                                                                                     \
  template <class = void>                                                                                            \
  inline hipblasStatus_t name(hipblasHandle_t handle, hipblasSideMode_t side, hipblasFillMode_t fill,                \
                              hipblasOperation_t operation, hipblasDiagType_t diagonal, int m, int n, const T *alpha, \
                              const T *a, int lda, T *b, int ldb) {                                                  \
    return ::name(handle, side, fill, operation, diagonal, m, n, alpha, const_cast<T *>(a), lda, b, ldb);            \
  }
// Apart, so that legacy_blas.h can still take the address of hipBLAS's own.
namespace blas_additions {
HIP_COMPAT_TRSM(hipblasStrsm, float)
HIP_COMPAT_TRSM(hipblasDtrsm, double)
HIP_COMPAT_TRSM(hipblasCtrsm, hipFloatComplex)
HIP_COMPAT_TRSM(hipblasZtrsm, hipDoubleComplex)
}  // namespace blas_additions
using namespace blas_additions;

#define HIP_COMPAT_TRSM_BATCHED(name, T)                                                                             \
  template <class = void>                                                                                            \
  inline hipblasStatus_t name(hipblasHandle_t handle, hipblasSideMode_t side, hipblasFillMode_t fill,                \
                              hipblasOperation_t operation, hipblasDiagType_t diagonal, int m, int n, const T *alpha, \
                              const T *const a[], int lda, T *const b[], int ldb, int count) {                       \
    return name(handle, side, fill, operation, diagonal, m, n, alpha, const_cast<T *const *>(a), lda,                \
                const_cast<T **>(b), ldb, count);                                                                    \
  }
HIP_COMPAT_TRSM_BATCHED(hipblasStrsmBatched, float)
HIP_COMPAT_TRSM_BATCHED(hipblasDtrsmBatched, double)
HIP_COMPAT_TRSM_BATCHED(hipblasCtrsmBatched, hipFloatComplex)
HIP_COMPAT_TRSM_BATCHED(hipblasZtrsmBatched, hipDoubleComplex)

#define HIP_COMPAT_GETRI(name, T)                                                                                    \
  template <class = void>                                                                                            \
  inline hipblasStatus_t name(hipblasHandle_t handle, int n, const T *const factors[], int lda, const int *pivots,   \
                              T *const inverses[], int ldc, int *info, int count) {                                  \
    return name(handle, n, const_cast<T *const *>(factors), lda, const_cast<int *>(pivots), inverses, ldc, info,     \
                count);                                                                                              \
  }
HIP_COMPAT_GETRI(hipblasSgetriBatched, float)
HIP_COMPAT_GETRI(hipblasDgetriBatched, double)
HIP_COMPAT_GETRI(hipblasCgetriBatched, hipFloatComplex)
HIP_COMPAT_GETRI(hipblasZgetriBatched, hipDoubleComplex)
#endif
