// cuCtxCreate as CUDA 13 has it, with a further argument.
#pragma once

#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)
#include <hip/hip_runtime_api.h>

// Without CUDA's members, so that code which sets one does not compile: HIP could not honour it.
typedef struct { int unused; } CUctxCreateParams;

#ifdef __cplusplus
// HIP has deprecated its contexts, and CUDA has not.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
template <class = void> inline hipError_t hipCtxCreate(hipCtx_t *context, CUctxCreateParams *, unsigned flags, hipDevice_t device) {
  return hipCtxCreate(context, flags, device);
}
#pragma GCC diagnostic pop
#else
#define HIP_COMPAT_CREATE_CONTEXT(context, parameters, flags, device) ((void)(parameters), hipCtxCreate(context, flags, device))
#define HIP_COMPAT_FIFTH(a, b, c, d, fifth, ...) fifth
#define hipCtxCreate(...) HIP_COMPAT_FIFTH(__VA_ARGS__, HIP_COMPAT_CREATE_CONTEXT, hipCtxCreate, )(__VA_ARGS__)
#endif
#endif
