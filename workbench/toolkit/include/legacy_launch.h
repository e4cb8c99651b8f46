// The driver API's first way to launch a kernel, which stores the shape and the arguments with the function.
#pragma once

#if (defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)) && defined(__cplusplus)
#include <hip/hip_runtime_api.h>

#include <cstring>
#include <map>
#include <mutex>

namespace hip_compat {
struct StoredLaunch {
  unsigned block[3], shared_bytes;
  size_t argument_bytes;
  alignas(16) char arguments[4096];  // CUDA's limit
};

inline StoredLaunch &stored_launch(hipFunction_t function) {
  static std::mutex mutex;
  static std::map<hipFunction_t, StoredLaunch> launches;
  std::lock_guard<std::mutex> lock(mutex);
  return launches[function];
}
}  // namespace hip_compat

inline hipError_t cuFuncSetBlockShape(hipFunction_t function, int x, int y, int z) {
  unsigned *block = hip_compat::stored_launch(function).block;
  block[0] = x, block[1] = y, block[2] = z;
  return hipSuccess;
}
inline hipError_t cuFuncSetSharedSize(hipFunction_t function, unsigned bytes) {
  hip_compat::stored_launch(function).shared_bytes = bytes;
  return hipSuccess;
}
// A preference, and AMD's shared memory is not taken from the cache.
inline hipError_t cuFuncSetCacheConfig(hipFunction_t, hipFuncCache_t) { return hipSuccess; }

inline hipError_t cuParamSetSize(hipFunction_t function, unsigned bytes) {
  hip_compat::StoredLaunch &launch = hip_compat::stored_launch(function);
  if (bytes > sizeof launch.arguments) return hipErrorInvalidValue;
  launch.argument_bytes = bytes;
  return hipSuccess;
}
inline hipError_t cuParamSetv(hipFunction_t function, int offset, const void *value, unsigned bytes) {
  hip_compat::StoredLaunch &launch = hip_compat::stored_launch(function);
  if (offset < 0 || size_t(offset) + bytes > sizeof launch.arguments) return hipErrorInvalidValue;
  std::memcpy(launch.arguments + offset, value, bytes);
  return hipSuccess;
}
inline hipError_t cuParamSeti(hipFunction_t function, int offset, unsigned value) {
  return cuParamSetv(function, offset, &value, sizeof value);
}
inline hipError_t cuParamSetf(hipFunction_t function, int offset, float value) {
  return cuParamSetv(function, offset, &value, sizeof value);
}

inline hipError_t cuLaunchGridAsync(hipFunction_t function, int width, int height, hipStream_t stream) {
  hip_compat::StoredLaunch &launch = hip_compat::stored_launch(function);
  void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, launch.arguments, HIP_LAUNCH_PARAM_BUFFER_SIZE,
                   &launch.argument_bytes, HIP_LAUNCH_PARAM_END};
  return hipModuleLaunchKernel(function, width, height, 1, launch.block[0], launch.block[1], launch.block[2],
                               launch.shared_bytes, stream, nullptr, extra);
}
inline hipError_t cuLaunchGrid(hipFunction_t function, int width, int height) {
  return cuLaunchGridAsync(function, width, height, nullptr);
}
inline hipError_t cuLaunch(hipFunction_t function) { return cuLaunchGrid(function, 1, 1); }
#endif
