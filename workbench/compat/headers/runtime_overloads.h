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
inline hipError_t hipStreamWaitEvent(hipStream_t stream, hip_compat::Converted<hipEvent_t> event) {
  return hipStreamWaitEvent(stream, event.value, 0);
}
template <class = void> inline hipError_t hipGraphInstantiate(hipGraphExec_t *instance, hipGraph_t graph, unsigned long long flags = 0) {
  return hipGraphInstantiateWithFlags(instance, graph, flags);
}
template <class... Outputs>
hipError_t hipStreamGetCaptureInfo(hipStream_t stream, hip_compat::Converted<hipStreamCaptureStatus *> status, Outputs... more) {
  return hipStreamGetCaptureInfo_v2(stream, status.value, more...);
}
template <class T>
hipError_t hipMemcpyToSymbolAsync(const T &symbol, const void *from, size_t bytes,
                                  hip_compat::Converted<size_t> offset = size_t(0)) {
  return hipMemcpyToSymbolAsync(symbol, from, bytes, offset.value, hipMemcpyHostToDevice);
}
template <class T>
hipError_t hipMemcpyFromSymbolAsync(void *to, const T &symbol, size_t bytes,
                                    hip_compat::Converted<size_t> offset = size_t(0)) {
  return hipMemcpyFromSymbolAsync(to, symbol, bytes, offset.value, hipMemcpyDeviceToHost);
}
#endif
