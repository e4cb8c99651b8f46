// Questions about the runtime, a device or a stream that CUDA has and HIP does not.
#pragma once

#if (defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)) && defined(__cplusplus)
#include <hip/hip_runtime_api.h>

namespace hip_compat {
struct AbsentFeature {};
inline hipError_t hipDeviceGetAttribute(int *value, AbsentFeature, int device) {
  const hipError_t status = ::hipDeviceGetAttribute(value, hipDeviceAttributeWarpSize, device);  // checks the device
  if (status == hipSuccess) *value = 0;
  return status;
}
}  // namespace hip_compat

// HIP has none of these features, so a program that asks for one is told 0.
#define CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH hip_compat::AbsentFeature()
#define CU_DEVICE_ATTRIBUTE_DEFERRED_MAPPING_CUDA_ARRAY_SUPPORTED hip_compat::AbsentFeature()
#define CU_DEVICE_ATTRIBUTE_GENERIC_COMPRESSION_SUPPORTED hip_compat::AbsentFeature()
#define CU_DEVICE_ATTRIBUTE_MAX_PERSISTING_L2_CACHE_SIZE hip_compat::AbsentFeature()
#define CU_DEVICE_ATTRIBUTE_MPS_ENABLED hip_compat::AbsentFeature()
#define CU_DEVICE_ATTRIBUTE_MULTICAST_SUPPORTED hip_compat::AbsentFeature()
#define CU_DEVICE_ATTRIBUTE_SPARSE_CUDA_ARRAY_SUPPORTED hip_compat::AbsentFeature()
#define CU_DEVICE_ATTRIBUTE_TENSOR_MAP_ACCESS_SUPPORTED hip_compat::AbsentFeature()
#define cudaDevAttrClusterLaunch hip_compat::AbsentFeature()
#define cudaDevAttrDeferredMappingCudaArraySupported hip_compat::AbsentFeature()
#define cudaDevAttrMaxPersistingL2CacheSize hip_compat::AbsentFeature()
#define cudaDevAttrMpsEnabled hip_compat::AbsentFeature()
#define cudaDevAttrSparseCudaArraySupported hip_compat::AbsentFeature()

// The runtime's own number, as cudaRuntimeGetVersion gives it.
inline size_t cublasGetCudartVersion() { return HIP_VERSION; }

// In HIP, each device has just one context.
inline hipError_t cuStreamGetCtx(hipStream_t stream, hipCtx_t *context) {
  const int device = hipGetStreamDeviceId(stream);
  if (device < 0) return hipErrorInvalidHandle;
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  const hipError_t status = hipDevicePrimaryCtxRetain(context, device);
  return status == hipSuccess ? hipDevicePrimaryCtxRelease(device) : status;
#pragma GCC diagnostic pop
}
#endif
