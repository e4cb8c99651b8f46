// The part of HIP's runtime that the test programs use, on the CPU.
#pragma once

#include <cstdlib>
#include <cstring>

#define HIP_VERSION_MAJOR 5
#define HIP_VERSION 50700000

enum hipError_t { hipSuccess };
enum hipMemcpyKind { hipMemcpyHostToDevice, hipMemcpyDeviceToHost };
struct hipDeviceProp_t { int warpSize = LANES; };

// The spare room lets a kernel that writes out of bounds give a wrong result, and not a crash.
template <class T> hipError_t hipMalloc(T **pointer, size_t bytes) { return *pointer = (T *)calloc(4, bytes + 4096), hipSuccess; }
template <class T> hipError_t hipMallocManaged(T **pointer, size_t bytes) { return hipMalloc(pointer, bytes); }
inline hipError_t hipFree(void *pointer) { return free(pointer), hipSuccess; }
inline hipError_t hipMemset(void *to, int byte, size_t bytes) { return memset(to, byte, bytes), hipSuccess; }
inline hipError_t hipMemcpy(void *to, const void *from, size_t bytes, hipMemcpyKind) { return memcpy(to, from, bytes), hipSuccess; }
inline hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int) { return *properties = {}, hipSuccess; }
inline hipError_t hipDeviceSynchronize() { return hipSuccess; }
