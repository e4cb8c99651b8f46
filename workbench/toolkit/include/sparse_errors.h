// The names of cuSPARSE's statuses, which hipSPARSE gives only in its later releases.
#pragma once

#if (defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)) && defined(__cplusplus)
#include <hipsparse/hipsparse.h>

// Templates, so that a later hipSPARSE's own functions are preferred and do not collide.
template <class = void> inline const char *hipsparseGetErrorName(hipsparseStatus_t status) {
#define HIP_COMPAT_STATUS(name) \
  if (status == HIPSPARSE_STATUS_##name) return "HIPSPARSE_STATUS_" #name;
  HIP_COMPAT_STATUS(SUCCESS)
  HIP_COMPAT_STATUS(NOT_INITIALIZED)
  HIP_COMPAT_STATUS(ALLOC_FAILED)
  HIP_COMPAT_STATUS(INVALID_VALUE)
  HIP_COMPAT_STATUS(ARCH_MISMATCH)
  HIP_COMPAT_STATUS(MAPPING_ERROR)
  HIP_COMPAT_STATUS(EXECUTION_FAILED)
  HIP_COMPAT_STATUS(INTERNAL_ERROR)
  HIP_COMPAT_STATUS(MATRIX_TYPE_NOT_SUPPORTED)
  HIP_COMPAT_STATUS(ZERO_PIVOT)
  HIP_COMPAT_STATUS(NOT_SUPPORTED)
  HIP_COMPAT_STATUS(INSUFFICIENT_RESOURCES)
  return "an unknown status";
}
template <class = void> inline const char *hipsparseGetErrorString(hipsparseStatus_t status) { return hipsparseGetErrorName(status); }
#endif
