// Forms of the runtime's calls that CUDA has for C++, and HIP lacks.
#pragma once

#if (defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)) && defined(__cplusplus)
#include <hip/hip_runtime_api.h>

namespace hip_compat {
// Reached by a conversion, so that a later HIP's own overload is preferred and does not collide.
struct AnyPointer {
  template <class T> AnyPointer(T **typed) : address((void **)typed) {}
  void **address;
};
template <class T> struct Converted {
  Converted(T given) : value(given) {}
  T value;
};
}  // namespace hip_compat

inline hipError_t hipMallocPitch(hip_compat::AnyPointer pointer, size_t *pitch, size_t width, size_t height) {
  return hipMallocPitch(pointer.address, pitch, width, height);
}
inline hipError_t hipHostGetDevicePointer(hip_compat::AnyPointer pointer, void *on_host, unsigned flags) {
  return hipHostGetDevicePointer(pointer.address, on_host, flags);
}
template <class = void> inline hipError_t hipEventCreate(hipEvent_t *event, unsigned flags) {
  return hipEventCreateWithFlags(event, flags);
}
template <class = void> inline hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event) {
  return hipStreamWaitEvent(stream, event, 0);
}
template <class = void> inline hipError_t hipGraphInstantiate(hipGraphExec_t *instance, hipGraph_t graph, unsigned long long flags = 0) {
  return hipGraphInstantiateWithFlags(instance, graph, flags);
}
template <class = void> inline hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t *instance, hipGraph_t graph) {
  return hipGraphInstantiateWithFlags(instance, graph, 0);
}
#ifndef hipMalloc3DArray  // plain_textures.h has its own
template <class = void> inline hipError_t hipMalloc3DArray(hipArray_t *array, const hipChannelFormatDesc *format, hipExtent extent) {
  return hipMalloc3DArray(array, format, extent, 0);
}
#endif
template <class Array>
inline hipError_t hipMemcpy2DArrayToArray(hipArray_t to, size_t to_x, size_t to_y, Array from, size_t from_x, size_t from_y,
                                          size_t width, size_t height) {
  return hipMemcpy2DArrayToArray(to, to_x, to_y, from, from_x, from_y, width, height, hipMemcpyDeviceToDevice);
}
template <class Parameters>
inline hipError_t hipSignalExternalSemaphoresAsync(const hipExternalSemaphore_t *semaphores, Parameters each, unsigned count) {
  return hipSignalExternalSemaphoresAsync(semaphores, each, count, nullptr);
}
template <class Parameters>
inline hipError_t hipWaitExternalSemaphoresAsync(const hipExternalSemaphore_t *semaphores, Parameters each, unsigned count) {
  return hipWaitExternalSemaphoresAsync(semaphores, each, count, nullptr);
}
template <class Kernel>
inline hipError_t hipLaunchCooperativeKernel(Kernel kernel, dim3 grid, dim3 block, void **arguments, size_t shared_bytes = 0) {
  return hipLaunchCooperativeKernel((const void *)kernel, grid, block, arguments, unsigned(shared_bytes), hipStream_t());
}
template <class... Outputs>
inline hipError_t hipStreamGetCaptureInfo(hipStream_t stream, hip_compat::Converted<hipStreamCaptureStatus *> status, Outputs... more) {
  return hipStreamGetCaptureInfo_v2(stream, status.value, more...);
}
template <class T>
inline hipError_t hipMemcpyToSymbolAsync(const T &symbol, const void *from, size_t bytes,
                                  hip_compat::Converted<size_t> offset = size_t(0)) {
  return hipMemcpyToSymbolAsync(symbol, from, bytes, offset.value, hipMemcpyHostToDevice);
}
template <class T>
inline hipError_t hipMemcpyFromSymbolAsync(void *to, const T &symbol, size_t bytes,
                                    hip_compat::Converted<size_t> offset = size_t(0)) {
  return hipMemcpyFromSymbolAsync(to, symbol, bytes, offset.value, hipMemcpyDeviceToHost);
}

// HIP takes a kernel only as const void *, to which C++ does not convert a function.
#define HIP_COMPAT_FOR_KERNELS template <class... Parameters> inline hipError_t
HIP_COMPAT_FOR_KERNELS hipFuncSetAttribute(void (*kernel)(Parameters...), hipFuncAttribute attribute, int value) {
  return hipFuncSetAttribute((const void *)kernel, attribute, value);
}
HIP_COMPAT_FOR_KERNELS hipFuncSetCacheConfig(void (*kernel)(Parameters...), hipFuncCache_t choice) {
  return hipFuncSetCacheConfig((const void *)kernel, choice);
}
HIP_COMPAT_FOR_KERNELS hipFuncSetSharedMemConfig(void (*kernel)(Parameters...), hipSharedMemConfig choice) {
  return hipFuncSetSharedMemConfig((const void *)kernel, choice);
}
HIP_COMPAT_FOR_KERNELS hipFuncGetAttributes(hipFuncAttributes *attributes, void (*kernel)(Parameters...)) {
  return hipFuncGetAttributes(attributes, (const void *)kernel);
}
HIP_COMPAT_FOR_KERNELS hipLaunchKernel(void (*kernel)(Parameters...), dim3 grid, dim3 block, void **arguments,
                                       size_t shared_bytes = 0, hipStream_t stream = nullptr) {
  return hipLaunchKernel((const void *)kernel, grid, block, arguments, shared_bytes, stream);
}
// Of HIP's two forms, neither is better for a long limit, and the one for an unsigned limit calls itself for ever.
template <class Limit, class... Parameters, class = char[sizeof(Limit) > sizeof(int) ? 1 : -1]>
inline hipError_t hipOccupancyMaxPotentialBlockSize(int *grid, int *block, void (*kernel)(Parameters...), size_t shared_bytes, Limit limit) {
  return hipOccupancyMaxPotentialBlockSize(grid, block, (const void *)kernel, shared_bytes, int(limit));
}
HIP_COMPAT_FOR_KERNELS hipOccupancyMaxPotentialBlockSize(int *grid, int *block, void (*kernel)(Parameters...), size_t shared_bytes, unsigned limit) {
  return hipOccupancyMaxPotentialBlockSize(grid, block, (const void *)kernel, shared_bytes, int(limit));
}
#if HIP_VERSION >= 60200000
HIP_COMPAT_FOR_KERNELS hipGetFuncBySymbol(hipFunction_t *function, void (*kernel)(Parameters...)) {
  return hipGetFuncBySymbol(function, (const void *)kernel);
}
#endif
#endif
