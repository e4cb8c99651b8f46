// Hints about what NVIDIA's L2 cache should keep. AMD's sets nothing aside, and none changes what a program computes.
#pragma once

#if (defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)) && defined(__cplusplus)
#include <hip/hip_runtime_api.h>

namespace hip_compat {
struct CacheWindow {};
struct CacheLimit {};
inline hipError_t hipDeviceSetLimit(CacheLimit, size_t) { return hipSuccess; }
inline hipError_t hipDeviceGetLimit(size_t *bytes, CacheLimit) { return *bytes = 0, hipSuccess; }
}  // namespace hip_compat

#ifndef hipStreamAttrValue
#define hipStreamAttrValue hipKernelNodeAttrValue
#endif
// ROCm 7 has this name, and its call refuses it.
#undef hipStreamAttributeAccessPolicyWindow
#define hipStreamAttributeAccessPolicyWindow hip_compat::CacheWindow()
inline hipError_t hipStreamSetAttribute(hipStream_t, hip_compat::CacheWindow, const hipStreamAttrValue *) { return hipSuccess; }

#define cudaLimitMaxL2FetchGranularity hip_compat::CacheLimit()
#define cudaLimitPersistingL2CacheSize hip_compat::CacheLimit()
inline hipError_t cudaCtxResetPersistingL2Cache() { return hipSuccess; }
#endif
