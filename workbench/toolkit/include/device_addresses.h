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

// Overloads, since a macro would break Thrust's and a project's own functions of these names.
inline hipError_t hipMalloc(hip_compat_address *address, size_t bytes) { return hipMalloc(hip_compat::pointer(address), bytes); }
inline hipError_t hipMallocManaged(hip_compat_address *address, size_t bytes, unsigned flags) {
  return hipMallocManaged(hip_compat::pointer(address), bytes, flags);
}
inline hipError_t hipMallocAsync(hip_compat_address *address, size_t bytes, hipStream_t stream) {
  return hipMallocAsync(hip_compat::pointer(address), bytes, stream);
}
inline hipError_t hipMallocFromPoolAsync(hip_compat_address *address, size_t bytes, hipMemPool_t pool, hipStream_t stream) {
  return hipMallocFromPoolAsync(hip_compat::pointer(address), bytes, pool, stream);
}
inline hipError_t hipHostGetDevicePointer(hip_compat_address *address, void *host, unsigned flags) {
  return hipHostGetDevicePointer(hip_compat::pointer(address), host, flags);
}

// A description of a copy, whose addresses hide HIP's pointers until it is used.
template <class Copy> struct hip_compat_copy : Copy {
  hip_compat_address srcDevice, dstDevice;
};
namespace hip_compat {
template <class Copy> struct WithPointers {
  operator const Copy *() const { return &copy; }
  Copy copy;
};
template <class Copy> WithPointers<Copy> with_pointers(const hip_compat_copy<Copy> *given) {
  Copy copy = *given;
  copy.srcDevice = pointer(given->srcDevice), copy.dstDevice = pointer(given->dstDevice);
  return {copy};
}
}  // namespace hip_compat
typedef hip_compat_copy<hip_Memcpy2D> hip_compat_copy_2d;
typedef hip_compat_copy<HIP_MEMCPY3D> hip_compat_copy_3d;
#define hip_Memcpy2D hip_compat_copy_2d
#define HIP_MEMCPY3D hip_compat_copy_3d
#define hipMemcpyParam2D(copy) hipMemcpyParam2D(hip_compat::with_pointers(copy))
#define hipMemcpyParam2DAsync(copy, stream) hipMemcpyParam2DAsync(hip_compat::with_pointers(copy), stream)
#define hipDrvMemcpy2DUnaligned(copy) hipDrvMemcpy2DUnaligned(hip_compat::with_pointers(copy))
#define hipDrvMemcpy3D(copy) hipDrvMemcpy3D(hip_compat::with_pointers(copy))
#define hipDrvMemcpy3DAsync(copy, stream) hipDrvMemcpy3DAsync(hip_compat::with_pointers(copy), stream)
#define hipDrvGraphAddMemcpyNode(node, graph, earlier, count, copy, context) \
  hipDrvGraphAddMemcpyNode(node, graph, earlier, count, hip_compat::with_pointers(copy), context)
#define hipDrvGraphMemcpyNodeSetParams(node, copy) hipDrvGraphMemcpyNodeSetParams(node, hip_compat::with_pointers(copy))
#define hipDrvGraphExecMemcpyNodeSetParams(instance, node, copy, context) \
  hipDrvGraphExecMemcpyNodeSetParams(instance, node, hip_compat::with_pointers(copy), context)
// It would fill in the hidden pointers.
#define hipDrvGraphMemcpyNodeGetParams(...) hip_compat_cannot_read_back_a_copy_node
#else
#define HIP_COMPAT_POINTER (void *)
#define hipMalloc(at, ...) hipMalloc(HIP_COMPAT_POINTER(at), __VA_ARGS__)
#define hipMallocAsync(at, ...) hipMallocAsync(HIP_COMPAT_POINTER(at), __VA_ARGS__)
#define hipMallocFromPoolAsync(at, ...) hipMallocFromPoolAsync(HIP_COMPAT_POINTER(at), __VA_ARGS__)
#define hipMallocManaged(at, ...) hipMallocManaged(HIP_COMPAT_POINTER(at), __VA_ARGS__)
#endif

#define hipFree(at) hipFree(HIP_COMPAT_POINTER(at))
#define hipIpcCloseMemHandle(at) hipIpcCloseMemHandle(HIP_COMPAT_POINTER(at))
#define hipExternalMemoryGetMappedBuffer(at, ...) hipExternalMemoryGetMappedBuffer(HIP_COMPAT_POINTER(at), __VA_ARGS__)
#define hipFreeAsync(at, ...) hipFreeAsync(HIP_COMPAT_POINTER(at), __VA_ARGS__)
#define hipGraphicsResourceGetMappedPointer(at, ...) hipGraphicsResourceGetMappedPointer(HIP_COMPAT_POINTER(at), __VA_ARGS__)
#define hipIpcOpenMemHandle(at, ...) hipIpcOpenMemHandle(HIP_COMPAT_POINTER(at), __VA_ARGS__)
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
#define hipMemPoolImportPointer(at, ...) hipMemPoolImportPointer(HIP_COMPAT_POINTER(at), __VA_ARGS__)
#define hipTexRefGetAddress(at, ...) hipTexRefGetAddress(HIP_COMPAT_POINTER(at), __VA_ARGS__)
#define hipMemcpyAtoD(at, ...) hipMemcpyAtoD(HIP_COMPAT_POINTER(at), __VA_ARGS__)
#define hipMemsetD2D8(at, ...) hipMemsetD2D8(HIP_COMPAT_POINTER(at), __VA_ARGS__)
#define hipMemsetD2D16(at, ...) hipMemsetD2D16(HIP_COMPAT_POINTER(at), __VA_ARGS__)
#define hipMemsetD2D32(at, ...) hipMemsetD2D32(HIP_COMPAT_POINTER(at), __VA_ARGS__)
#define hipMemsetD2D8Async(at, ...) hipMemsetD2D8Async(HIP_COMPAT_POINTER(at), __VA_ARGS__)
#define hipMemsetD2D16Async(at, ...) hipMemsetD2D16Async(HIP_COMPAT_POINTER(at), __VA_ARGS__)
#define hipMemsetD2D32Async(at, ...) hipMemsetD2D32Async(HIP_COMPAT_POINTER(at), __VA_ARGS__)
#define hipStreamWaitValue32(stream, at, ...) hipStreamWaitValue32(stream, HIP_COMPAT_POINTER(at), __VA_ARGS__)
#define hipStreamWaitValue64(stream, at, ...) hipStreamWaitValue64(stream, HIP_COMPAT_POINTER(at), __VA_ARGS__)
#define hipStreamWriteValue32(stream, at, ...) hipStreamWriteValue32(stream, HIP_COMPAT_POINTER(at), __VA_ARGS__)
#define hipStreamWriteValue64(stream, at, ...) hipStreamWriteValue64(stream, HIP_COMPAT_POINTER(at), __VA_ARGS__)
#define hipMemcpyDtoA(array, offset, at, bytes) hipMemcpyDtoA(array, offset, HIP_COMPAT_POINTER(at), bytes)
#define hipMemGetAccess(flags, place, at) hipMemGetAccess(flags, place, HIP_COMPAT_POINTER(at))
#define hipMemPoolExportPointer(shared, at) hipMemPoolExportPointer(shared, HIP_COMPAT_POINTER(at))
#define hipMemRangeGetAttribute(value, size, which, at, bytes) hipMemRangeGetAttribute(value, size, which, HIP_COMPAT_POINTER(at), bytes)
#define hipMemRangeGetAttributes(values, sizes, which, count, at, bytes) \
  hipMemRangeGetAttributes(values, sizes, which, count, HIP_COMPAT_POINTER(at), bytes)
#define hipDrvPointerGetAttributes(count, which, values, at) hipDrvPointerGetAttributes(count, which, values, HIP_COMPAT_POINTER(at))
#define hipPointerSetAttribute(value, which, at) hipPointerSetAttribute(value, which, HIP_COMPAT_POINTER(at))
#define hipTexRefSetAddress(offset, texture, at, bytes) hipTexRefSetAddress(offset, texture, HIP_COMPAT_POINTER(at), bytes)
#define hipTexRefSetAddress2D(texture, shape, at, pitch) hipTexRefSetAddress2D(texture, shape, HIP_COMPAT_POINTER(at), pitch)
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
