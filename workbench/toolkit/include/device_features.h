// Members of cudaDeviceProp that HIP 5 lacks, with values that a program can rely on with any AMD GPU. ROCm 6 has them.
#pragma once

#if (defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)) && defined(__cplusplus)
#include <hip/hip_runtime_api.h>

#if HIP_VERSION_MAJOR < 6
#define HIP_COMPAT_FEATURES(each)                 \
  each(int, deviceOverlap, 1)                     \
  each(int, asyncEngineCount, 2)                  \
  each(int, unifiedAddressing, 1)                 \
  each(int, streamPrioritiesSupported, 1)         \
  each(int, hostRegisterSupported, 1)             \
  each(int, canUseHostPointerForRegisteredMem, 0) \
  each(int, hostNativeAtomicSupported, 0)         \
  each(int, computePreemptionSupported, 0)        \
  each(int, globalL1CacheSupported, 1)            \
  each(int, localL1CacheSupported, 1)             \
  each(int, persistingL2CacheMaxSize, 0)          \
  each(int, accessPolicyMaxWindowSize, 0)         \
  each(int, clusterLaunch, 0)                     \
  each(int, maxBlocksPerMultiProcessor, 16)       \
  each(size_t, reservedSharedMemPerBlock, 0)      \
  each(size_t, surfaceAlignment, 256)

// Static members leave the layout as it is. A template's may be defined in a header, even in C++11.
#define HIP_COMPAT_DECLARE(type, name, value) static const type name = value;
#define HIP_COMPAT_DEFINE(type, name, value) template <class T> const type hip_compat_features<T>::name;
template <class T> struct hip_compat_features : hipDeviceProp_t {
  HIP_COMPAT_FEATURES(HIP_COMPAT_DECLARE)
};
HIP_COMPAT_FEATURES(HIP_COMPAT_DEFINE)

struct hip_compat_properties : hip_compat_features<void> {};
#define hipDeviceProp_t hip_compat_properties
#endif
#endif
