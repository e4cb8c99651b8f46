// cuSPARSE's descriptors of constant data, which hipSPARSE has only from release 3.
#pragma once

#if (defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)) && defined(__cplusplus) && __has_include(<hipsparse/hipsparse.h>)
#include <hipsparse/hipsparse.h>
#if hipsparseVersionMajor < 3

namespace hip_compat {
template <class T> inline T writable(T argument) { return argument; }
template <class T> inline T *writable(const T *data) { return const_cast<T *>(data); }
}  // namespace hip_compat

using hipsparseConstSpMatDescr_t = hipsparseSpMatDescr_t;
using hipsparseConstSpVecDescr_t = hipsparseSpVecDescr_t;
using hipsparseConstDnMatDescr_t = hipsparseDnMatDescr_t;
using hipsparseConstDnVecDescr_t = hipsparseDnVecDescr_t;

#define HIP_COMPAT_CREATE_CONST(kind)                                                                            \
  template <class... Arguments> inline hipsparseStatus_t hipsparseCreateConst##kind(Arguments... arguments) {    \
    return hipsparseCreate##kind(hip_compat::writable(arguments)...);                                            \
  }
HIP_COMPAT_CREATE_CONST(Csr)
HIP_COMPAT_CREATE_CONST(Csc)
HIP_COMPAT_CREATE_CONST(Coo)
HIP_COMPAT_CREATE_CONST(BlockedEll)
HIP_COMPAT_CREATE_CONST(SpVec)
HIP_COMPAT_CREATE_CONST(DnMat)
HIP_COMPAT_CREATE_CONST(DnVec)
#endif
#endif
