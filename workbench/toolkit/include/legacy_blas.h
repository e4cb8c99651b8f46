// cuBLAS's first API (cublas.h): no handle, letters for modes, scalars by value, and the status on request.
#pragma once

#if (defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)) && defined(__cplusplus)
#include <hip/hip_runtime_api.h>

#include <type_traits>

#define HIPBLAS_USE_HIP_HALF
#define ROCM_MATHLIBS_API_USE_HIP_COMPLEX
#include <hipblas/hipblas.h>

namespace hip_compat {
struct LegacyBlas {
  hipblasHandle_t handle;
  hipblasStatus_t status;
};
inline LegacyBlas &legacy_blas() {
  static LegacyBlas state;
  return state;
}

// From an argument of the old API to the parameter of hipBLAS's function.
template <class Parameter> struct BlasArgument {
  BlasArgument(Parameter given) : value(given) {}
  Parameter get() const { return value; }
  Parameter value;
};
template <class Element> struct BlasArgument<const Element *> {
  BlasArgument(const Element *given) : array(given), scalar(), is_scalar(false) {}
  template <class Given, class = typename std::enable_if<std::is_convertible<Given, Element>::value>::type>
  BlasArgument(Given given) : array(), scalar(given), is_scalar(true) {}
  const Element *get() const { return is_scalar ? &scalar : array; }
  const Element *array;
  Element scalar;
  bool is_scalar;
};
// Any other letter gives a value that hipBLAS refuses.
#define HIP_COMPAT_BLAS_MODE(Mode, choice)                        \
  template <> struct BlasArgument<Mode> {                         \
    BlasArgument(int given) : letter(given & ~0x20) {}            \
    Mode get() const { return choice : Mode(0); }                 \
    int letter; /* in upper case */                               \
  };
HIP_COMPAT_BLAS_MODE(hipblasOperation_t, letter == 'N' ? HIPBLAS_OP_N : letter == 'T' ? HIPBLAS_OP_T : letter == 'C' ? HIPBLAS_OP_C)
HIP_COMPAT_BLAS_MODE(hipblasFillMode_t, letter == 'U' ? HIPBLAS_FILL_MODE_UPPER : letter == 'L' ? HIPBLAS_FILL_MODE_LOWER)
HIP_COMPAT_BLAS_MODE(hipblasSideMode_t, letter == 'L' ? HIPBLAS_SIDE_LEFT : letter == 'R' ? HIPBLAS_SIDE_RIGHT)
HIP_COMPAT_BLAS_MODE(hipblasDiagType_t, letter == 'N' ? HIPBLAS_DIAG_NON_UNIT : letter == 'U' ? HIPBLAS_DIAG_UNIT)

template <class... Parameters, class... Given>
void call_blas(hipblasStatus_t (*function)(hipblasHandle_t, Parameters...), Given... given) {
  LegacyBlas &blas = legacy_blas();
  hipblasStatus_t status = blas.handle ? HIPBLAS_STATUS_SUCCESS : hipblasCreate(&blas.handle);
  if (status == HIPBLAS_STATUS_SUCCESS) status = function(blas.handle, BlasArgument<Parameters>(given).get()...);
  if (status != HIPBLAS_STATUS_SUCCESS) blas.status = status;
}
}  // namespace hip_compat

inline hipblasStatus_t cublasInit() {
  hipblasHandle_t &handle = hip_compat::legacy_blas().handle;
  return handle ? HIPBLAS_STATUS_SUCCESS : hipblasCreate(&handle);
}
inline hipblasStatus_t cublasShutdown() {
  hipblasHandle_t handle = hip_compat::legacy_blas().handle;
  hip_compat::legacy_blas() = hip_compat::LegacyBlas();
  return handle ? hipblasDestroy(handle) : HIPBLAS_STATUS_NOT_INITIALIZED;
}
inline hipblasStatus_t cublasGetError() {
  hipblasStatus_t status = hip_compat::legacy_blas().status;
  hip_compat::legacy_blas().status = HIPBLAS_STATUS_SUCCESS;
  return status;
}
inline hipblasStatus_t cublasSetKernelStream(hipStream_t stream) {
  hipblasStatus_t status = cublasInit();
  return status == HIPBLAS_STATUS_SUCCESS ? hipblasSetStream(hip_compat::legacy_blas().handle, stream) : status;
}
inline hipblasStatus_t cublasAlloc(int count, int element_bytes, void **pointer) {
  if (count <= 0 || element_bytes <= 0) return HIPBLAS_STATUS_INVALID_VALUE;
  return hipMalloc(pointer, size_t(count) * element_bytes) == hipSuccess ? HIPBLAS_STATUS_SUCCESS : HIPBLAS_STATUS_ALLOC_FAILED;
}
inline hipblasStatus_t cublasFree(void *pointer) {
  return hipFree(pointer) == hipSuccess ? HIPBLAS_STATUS_SUCCESS : HIPBLAS_STATUS_INTERNAL_ERROR;
}

// Each takes the address of hipBLAS's function before its own overload is declared. A size or a letter comes first.
#define HIP_COMPAT_LEGACY_CALL(name)                                    \
  namespace hip_compat { static constexpr auto *own_##name = &::name; } \
  template <class... Given> void name(int first, Given... rest) {       \
    hip_compat::call_blas(hip_compat::own_##name, first, rest...);      \
  }
#define HIP_COMPAT_LEGACY_RESULT(Result, name)                             \
  namespace hip_compat { static constexpr auto *own_##name = &::name; }    \
  template <class... Given> Result name(int count, Given... rest) {        \
    Result result = Result();                                              \
    hip_compat::call_blas(hip_compat::own_##name, count, rest..., &result); \
    return result;                                                         \
  }
#define HIP_COMPAT_LEGACY_REAL(name) HIP_COMPAT_LEGACY_CALL(hipblasS##name) HIP_COMPAT_LEGACY_CALL(hipblasD##name)
#define HIP_COMPAT_LEGACY_ALL(name) \
  HIP_COMPAT_LEGACY_REAL(name) HIP_COMPAT_LEGACY_CALL(hipblasC##name) HIP_COMPAT_LEGACY_CALL(hipblasZ##name)
#define HIP_COMPAT_LEGACY_SUM(name) \
  HIP_COMPAT_LEGACY_RESULT(float, hipblasS##name) HIP_COMPAT_LEGACY_RESULT(double, hipblasD##name)
#define HIP_COMPAT_LEGACY_INDEX(name) \
  HIP_COMPAT_LEGACY_RESULT(int, hipblasIs##name) HIP_COMPAT_LEGACY_RESULT(int, hipblasId##name)

HIP_COMPAT_LEGACY_SUM(asum) HIP_COMPAT_LEGACY_SUM(dot) HIP_COMPAT_LEGACY_SUM(nrm2)
HIP_COMPAT_LEGACY_INDEX(amax) HIP_COMPAT_LEGACY_INDEX(amin)
HIP_COMPAT_LEGACY_REAL(ger) HIP_COMPAT_LEGACY_REAL(rot) HIP_COMPAT_LEGACY_REAL(symv) HIP_COMPAT_LEGACY_REAL(syr)
HIP_COMPAT_LEGACY_ALL(axpy) HIP_COMPAT_LEGACY_ALL(copy) HIP_COMPAT_LEGACY_ALL(scal) HIP_COMPAT_LEGACY_ALL(swap)
HIP_COMPAT_LEGACY_ALL(gemv) HIP_COMPAT_LEGACY_ALL(trmv) HIP_COMPAT_LEGACY_ALL(trsv)
HIP_COMPAT_LEGACY_ALL(gemm) HIP_COMPAT_LEGACY_ALL(symm) HIP_COMPAT_LEGACY_ALL(syrk) HIP_COMPAT_LEGACY_ALL(trsm)
#endif
