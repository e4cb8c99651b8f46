// Makes CUdeviceptr the integer that it is in CUDA, for the AMD build. HIP's is void *, which allows no arithmetic.
#pragma once

#include <hip/hip_runtime_api.h>

typedef unsigned long long hip_compat_address;
#define hipDeviceptr_t hip_compat_address

#ifdef __cplusplus
#include <type_traits>

namespace hip_compat {
// The runtime API shares some of these calls, so its pointers pass unchanged.
template <class T> typename std::enable_if<!std::is_integral<T>::value, T>::type pointer(T same) { return same; }
template <class T> typename std::enable_if<std::is_integral<T>::value, void *>::type pointer(T address) {
  return reinterpret_cast<void *>(hip_compat_address(address));
}
inline void **pointer(hip_compat_address *address) { return reinterpret_cast<void **>(address); }
}  // namespace hip_compat
#define HIP_COMPAT_POINTER hip_compat::pointer

inline hipError_t hipHostGetDevicePointer(hip_compat_address *address, void *host, unsigned flags) {
  return hipHostGetDevicePointer(hip_compat::pointer(address), host, flags);
}
#else
#define HIP_COMPAT_POINTER (void *)
#endif

#define hipFree(at) hipFree(HIP_COMPAT_POINTER(at))
#define hipIpcCloseMemHandle(at) hipIpcCloseMemHandle(HIP_COMPAT_POINTER(at))
#define hipExternalMemoryGetMappedBuffer(at, ...) hipExternalMemoryGetMappedBuffer(HIP_COMPAT_POINTER(at), __VA_ARGS__)
#define hipFreeAsync(at, ...) hipFreeAsync(HIP_COMPAT_POINTER(at), __VA_ARGS__)
#define hipGraphicsResourceGetMappedPointer(at, ...) hipGraphicsResourceGetMappedPointer(HIP_COMPAT_POINTER(at), __VA_ARGS__)
#define hipIpcOpenMemHandle(at, ...) hipIpcOpenMemHandle(HIP_COMPAT_POINTER(at), __VA_ARGS__)
#define hipMalloc(at, ...) hipMalloc(HIP_COMPAT_POINTER(at), __VA_ARGS__)
#define hipMallocAsync(at, ...) hipMallocAsync(HIP_COMPAT_POINTER(at), __VA_ARGS__)
#define hipMallocFromPoolAsync(at, ...) hipMallocFromPoolAsync(HIP_COMPAT_POINTER(at), __VA_ARGS__)
#define hipMallocManaged(at, ...) hipMallocManaged(HIP_COMPAT_POINTER(at), __VA_ARGS__)
#define hipMemAddressFree(at, ...) hipMemAddressFree(HIP_COMPAT_POINTER(at), __VA_ARGS__)
#define hipMemAdvise(at, ...) hipMemAdvise(HIP_COMPAT_POINTER(at), __VA_ARGS__)
#define hipMemAllocPitch(at, ...) hipMemAllocPitch(HIP_COMPAT_POINTER(at), __VA_ARGS__)
#define hipMemMap(at, ...) hipMemMap(HIP_COMPAT_POINTER(at), __VA_ARGS__)
#define hipMemPrefetchAsync(at, ...) hipMemPrefetchAsync(HIP_COMPAT_POINTER(at), __VA_ARGS__)
#define hipMemSetAccess(at, ...) hipMemSetAccess(HIP_COMPAT_POINTER(at), __VA_ARGS__)
#define hipMemUnmap(at, ...) hipMemUnmap(HIP_COMPAT_POINTER(at), __VA_ARGS__)
#define hipMemcpyHtoD(at, ...) hipMemcpyHtoD(HIP_COMPAT_POINTER(at), __VA_ARGS__)
#define hipMemcpyHtoDAsync(at, ...) hipMemcpyHtoDAsync(HIP_COMPAT_POINTER(at), __VA_ARGS__)
#define hipMemsetD8(at, ...) hipMemsetD8(HIP_COMPAT_POINTER(at), __VA_ARGS__)
#define hipMemsetD8Async(at, ...) hipMemsetD8Async(HIP_COMPAT_POINTER(at), __VA_ARGS__)
#define hipMemsetD16(at, ...) hipMemsetD16(HIP_COMPAT_POINTER(at), __VA_ARGS__)
#define hipMemsetD16Async(at, ...) hipMemsetD16Async(HIP_COMPAT_POINTER(at), __VA_ARGS__)
#define hipMemsetD32(at, ...) hipMemsetD32(HIP_COMPAT_POINTER(at), __VA_ARGS__)
#define hipMemsetD32Async(at, ...) hipMemsetD32Async(HIP_COMPAT_POINTER(at), __VA_ARGS__)
#define hipModuleGetGlobal(at, ...) hipModuleGetGlobal(HIP_COMPAT_POINTER(at), __VA_ARGS__)
#define hipMemcpyDtoH(to, from, ...) hipMemcpyDtoH(to, HIP_COMPAT_POINTER(from), __VA_ARGS__)
#define hipMemcpyDtoHAsync(to, from, ...) hipMemcpyDtoHAsync(to, HIP_COMPAT_POINTER(from), __VA_ARGS__)
#define hipMemcpyAsync(to, from, ...) hipMemcpyAsync(HIP_COMPAT_POINTER(to), HIP_COMPAT_POINTER(from), __VA_ARGS__)
#define hipMemcpyDtoD(to, from, ...) hipMemcpyDtoD(HIP_COMPAT_POINTER(to), HIP_COMPAT_POINTER(from), __VA_ARGS__)
#define hipMemcpyDtoDAsync(to, from, ...) hipMemcpyDtoDAsync(HIP_COMPAT_POINTER(to), HIP_COMPAT_POINTER(from), __VA_ARGS__)
#define hipIpcGetMemHandle(handle, at) hipIpcGetMemHandle(handle, HIP_COMPAT_POINTER(at))
#define hipPointerGetAttribute(value, which, at) hipPointerGetAttribute(value, which, HIP_COMPAT_POINTER(at))
#define hipMemGetAddressRange(start, size, at) hipMemGetAddressRange(HIP_COMPAT_POINTER(start), size, HIP_COMPAT_POINTER(at))
#define hipMemAddressReserve(start, size, alignment, wish, flags) \
  hipMemAddressReserve(HIP_COMPAT_POINTER(start), size, alignment, HIP_COMPAT_POINTER(wish), flags)
