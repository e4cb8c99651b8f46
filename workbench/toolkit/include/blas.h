// What older releases of hipBLAS lack of cuBLAS: compute types, math modes, and Ex functions that take hipDataType.
#pragma once

#if (defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)) && defined(__cplusplus)
#include <hip/library_types.h>

#define HIPBLAS_USE_HIP_HALF
#define ROCM_MATHLIBS_API_USE_HIP_COMPLEX
#include <hipblas/hipblas.h>

#if hipblasVersionMajor < 2
enum hipblasComputeType_t {
  HIPBLAS_COMPUTE_16F, HIPBLAS_COMPUTE_16F_PEDANTIC,
  HIPBLAS_COMPUTE_32F, HIPBLAS_COMPUTE_32F_PEDANTIC,
  HIPBLAS_COMPUTE_32F_FAST_16F, HIPBLAS_COMPUTE_32F_FAST_16BF, HIPBLAS_COMPUTE_32F_FAST_TF32,
  HIPBLAS_COMPUTE_64F, HIPBLAS_COMPUTE_64F_PEDANTIC,
  HIPBLAS_COMPUTE_32I, HIPBLAS_COMPUTE_32I_PEDANTIC,
};
#endif

#if hipblasVersionMajor * 100 + hipblasVersionMinor < 201
enum hipblasMath_t { HIPBLAS_DEFAULT_MATH, HIPBLAS_PEDANTIC_MATH, HIPBLAS_TF32_TENSOR_OP_MATH, HIPBLAS_TENSOR_OP_MATH };

// A math mode only permits less precision. This hipBLAS always computes with all of it, which satisfies each mode.
inline hipblasStatus_t hipblasSetMathMode(hipblasHandle_t handle, hipblasMath_t) {
  return handle ? HIPBLAS_STATUS_SUCCESS : HIPBLAS_STATUS_NOT_INITIALIZED;
}
#endif

#if hipblasVersionMajor < 3 && !defined(HIPBLAS_V2)
namespace hip_compat {

// The enums have different values, so a cast would compute something else.
struct BlasType {
  BlasType(hipDataType type) {
    switch (type) {
      case HIP_R_16F: own = HIPBLAS_R_16F; break;
      case HIP_R_32F: own = HIPBLAS_R_32F; break;
      case HIP_R_64F: own = HIPBLAS_R_64F; break;
      case HIP_C_32F: own = HIPBLAS_C_32F; break;
      case HIP_C_64F: own = HIPBLAS_C_64F; break;
#if HIP_VERSION >= 50700000
      case HIP_R_16BF: own = HIPBLAS_R_16B; break;
      case HIP_R_8I: own = HIPBLAS_R_8I; break;
      case HIP_R_32I: own = HIPBLAS_R_32I; break;
#endif
      default: own = hipblasDatatype_t(255);  // hipBLAS refuses it
    }
  }
  BlasType(hipblasComputeType_t type)
      : own(type < HIPBLAS_COMPUTE_32F ? HIPBLAS_R_16F : type < HIPBLAS_COMPUTE_64F ? HIPBLAS_R_32F
            : type < HIPBLAS_COMPUTE_32I ? HIPBLAS_R_64F : HIPBLAS_R_32I) {}
  operator hipblasDatatype_t() const { return own; }
  hipblasDatatype_t own;
};

template <class T> inline T for_blas(T argument) { return argument; }
inline BlasType for_blas(hipDataType type) { return type; }
inline BlasType for_blas(hipblasComputeType_t type) { return type; }

}  // namespace hip_compat

// Each takes the type of hipBLAS's function before its own overload is declared.
#define HIP_COMPAT_BLAS_EX(name)                                                                \
  namespace hip_compat { using Own_##name = decltype(&::name); }                                \
  template <class... Arguments> inline hipblasStatus_t name(Arguments... arguments) {           \
    return static_cast<hip_compat::Own_##name>(&::name)(hip_compat::for_blas(arguments)...);    \
  }
HIP_COMPAT_BLAS_EX(hipblasGemmEx)
HIP_COMPAT_BLAS_EX(hipblasGemmBatchedEx)
HIP_COMPAT_BLAS_EX(hipblasGemmStridedBatchedEx)
HIP_COMPAT_BLAS_EX(hipblasAxpyEx)
HIP_COMPAT_BLAS_EX(hipblasDotEx)
HIP_COMPAT_BLAS_EX(hipblasDotcEx)
HIP_COMPAT_BLAS_EX(hipblasNrm2Ex)
HIP_COMPAT_BLAS_EX(hipblasRotEx)
HIP_COMPAT_BLAS_EX(hipblasScalEx)
#endif
#endif
