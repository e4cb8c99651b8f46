// With a default stream for each thread, HIP renames these calls, and leaves their C++ forms behind.
#pragma once

#if (defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)) && defined(__cplusplus)
#include <hip/hip_runtime_api.h>
#if defined(HIP_API_PER_THREAD_DEFAULT_STREAM) && HIP_VERSION >= 50700000

template <class T>
inline hipError_t hipMemcpyToSymbol(const T &symbol, const void *from, size_t bytes, size_t offset = 0,
                                    hipMemcpyKind kind = hipMemcpyHostToDevice) {
  return hipMemcpyToSymbol((const void *)&symbol, from, bytes, offset, kind);
}
template <class T>
inline hipError_t hipMemcpyFromSymbol(void *to, const T &symbol, size_t bytes, size_t offset = 0,
                                      hipMemcpyKind kind = hipMemcpyDeviceToHost) {
  return hipMemcpyFromSymbol(to, (const void *)&symbol, bytes, offset, kind);
}
template <class T>
inline hipError_t hipMemcpyToSymbolAsync(const T &symbol, const void *from, size_t bytes, size_t offset,
                                         hipMemcpyKind kind, hipStream_t stream = hipStreamPerThread) {
  return hipMemcpyToSymbolAsync((const void *)&symbol, from, bytes, offset, kind, stream);
}
template <class T>
inline hipError_t hipMemcpyFromSymbolAsync(void *to, const T &symbol, size_t bytes, size_t offset, hipMemcpyKind kind,
                                           hipStream_t stream = hipStreamPerThread) {
  return hipMemcpyFromSymbolAsync(to, (const void *)&symbol, bytes, offset, kind, stream);
}
template <class... Parameters>
inline hipError_t hipLaunchCooperativeKernel(void (*kernel)(Parameters...), dim3 grid, dim3 block, void **arguments,
                                             size_t shared_bytes = 0, hipStream_t stream = hipStreamPerThread) {
  return hipLaunchCooperativeKernel((const void *)kernel, grid, block, arguments, shared_bytes, stream);
}

// Up to HIP 6.2 at least, the renamed calls also lack a default for their stream.
#define HIP_COMPAT_DEFAULT_STREAM(call)                                                            \
  template <class... Arguments>                                                                    \
  inline auto call(Arguments... arguments) -> decltype(::call(arguments..., hipStreamPerThread)) { \
    return ::call(arguments..., hipStreamPerThread);                                               \
  }
HIP_COMPAT_DEFAULT_STREAM(hipMemcpyAsync)
HIP_COMPAT_DEFAULT_STREAM(hipMemcpy2DAsync)
HIP_COMPAT_DEFAULT_STREAM(hipMemcpy2DFromArrayAsync)
HIP_COMPAT_DEFAULT_STREAM(hipMemcpy2DToArrayAsync)
HIP_COMPAT_DEFAULT_STREAM(hipMemcpy3DAsync)
HIP_COMPAT_DEFAULT_STREAM(hipMemsetAsync)
HIP_COMPAT_DEFAULT_STREAM(hipMemset2DAsync)
HIP_COMPAT_DEFAULT_STREAM(hipMemset3DAsync)
#endif
#endif
