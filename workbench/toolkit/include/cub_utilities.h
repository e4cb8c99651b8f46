// CUB's macros and small functions, which hipCUB lacks or names otherwise.
#pragma once

#if (defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)) && defined(__cplusplus)
#include <hip/hip_runtime.h>
#include <stdio.h>
#include <stdlib.h>

// The release whose interface every hipCUB has.
#define CUB_VERSION 101702
#define CUB_MAJOR_VERSION 1
#define CUB_MINOR_VERSION 17
#define CUB_SUBMINOR_VERSION 2

#define CubDebug(status) hipcub::Debug((hipError_t)(status), __FILE__, __LINE__)
#define CubDebugExit(status)                                                                                  \
  if (const hipError_t hip_compat_status = (hipError_t)(status)) {                                            \
    fprintf(stderr, "HIP error [%s, %d]: %s\n", __FILE__, __LINE__, hipGetErrorString(hip_compat_status));    \
    exit(1);                                                                                                  \
  }
#define _CubLog(...) printf(__VA_ARGS__);

#define CUB_MAX(a, b) (((a) < (b)) ? (b) : (a))
#define CUB_MIN(a, b) (((a) > (b)) ? (b) : (a))
#define CUB_QUOTIENT_FLOOR(value, step) ((value) / (step))
#define CUB_QUOTIENT_CEILING(value, step) (((value) + (step) - 1) / (step))
#define CUB_ROUND_DOWN_NEAREST(value, step) ((value) / (step) * (step))
#define CUB_ROUND_UP_NEAREST(value, step) (CUB_QUOTIENT_CEILING(value, step) * (step))
#define CUB_STATIC_ASSERT(condition, message) static_assert(condition, message)
#define CUB_RUNTIME_FUNCTION __host__

// A port keeps CUDA's warps of 32 lanes.
#define CUB_PTX_WARP_THREADS 32
#define CUB_PTX_LOG_WARP_THREADS 5
#define CUB_WARP_THREADS(architecture) 32
#define CUB_LOG_WARP_THREADS(architecture) 5
#ifdef __HIP_DEVICE_COMPILE__
#define CUB_PTX_ARCH 750
#else
#define CUB_PTX_ARCH 0
#endif

// hipcub::Name finds hipCUB's own first, so these do not collide with a later release's.
namespace cub_additions {
inline int CurrentDevice() {
  int device;
  return hipGetDevice(&device) == hipSuccess ? device : -1;
}
inline int DeviceCount() {
  int count;
  return hipGetDeviceCount(&count) == hipSuccess ? count : -1;
}
inline int DeviceCountUncached() { return DeviceCount(); }
struct SwitchDevice {
  inline explicit SwitchDevice(int device) : earlier(CurrentDevice()) { (void)hipSetDevice(device); }
  ~SwitchDevice() { (void)hipSetDevice(earlier); }
  const int earlier;
};
inline hipError_t PtxVersion(int &version, int = 0) { return version = 750, hipSuccess; }
template <class Kernel> inline hipError_t MaxSmOccupancy(int &blocks, Kernel kernel, int threads, int shared_bytes = 0) {
  return hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, shared_bytes);
}
inline hipError_t SyncStream(hipStream_t stream) { return hipStreamSynchronize(stream); }
__device__ inline int CTA_SYNC_AND(int predicate) { return __syncthreads_and(predicate); }
__device__ inline int CTA_SYNC_OR(int predicate) { return __syncthreads_or(predicate); }
__device__ inline void ThreadTrap() { __builtin_trap(); }
}  // namespace cub_additions
namespace hipcub {
using namespace cub_additions;
}  // namespace hipcub
#endif
