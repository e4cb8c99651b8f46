// NVTX's attributes and domains, over ROCTX, which keeps only the text of a mark or a range.
#pragma once

#if (defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)) && __has_include(<roctracer/roctx.h>)
#include <roctracer/roctx.h>
#include <stdint.h>
#include <wchar.h>

#define NVTX_VERSION 3
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxEventAttributes_t))

typedef const char *nvtxDomainHandle_t, *nvtxStringHandle_t;
enum { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB };
enum { NVTX_MESSAGE_UNKNOWN, NVTX_MESSAGE_TYPE_ASCII, NVTX_MESSAGE_TYPE_UNICODE };
enum { NVTX_PAYLOAD_UNKNOWN, NVTX_PAYLOAD_TYPE_UNSIGNED_INT64, NVTX_PAYLOAD_TYPE_INT64, NVTX_PAYLOAD_TYPE_DOUBLE };
typedef struct {
  uint16_t version, size;
  uint32_t category;
  int32_t colorType;
  uint32_t color;
  int32_t payloadType, reserved0;
  union { uint64_t ullValue; int64_t llValue; double dValue; } payload;
  int32_t messageType;
  union { const char *ascii; const wchar_t *unicode; } message;
} nvtxEventAttributes_t;

static inline const char *hip_compat_text_of(const nvtxEventAttributes_t *event) {
  return event->messageType == NVTX_MESSAGE_TYPE_ASCII ? event->message.ascii : "";
}
static inline void nvtxMarkEx(const nvtxEventAttributes_t *event) { roctxMarkA(hip_compat_text_of(event)); }
static inline int nvtxRangePushEx(const nvtxEventAttributes_t *event) { return roctxRangePushA(hip_compat_text_of(event)); }
static inline uint64_t nvtxRangeStartEx(const nvtxEventAttributes_t *event) { return roctxRangeStartA(hip_compat_text_of(event)); }
static inline void nvtxRangeEnd(uint64_t range) { roctxRangeStop(range); }

// All domains are one.
#define nvtxDomainCreateA(name) ((nvtxDomainHandle_t)(name))
#define nvtxDomainCreate nvtxDomainCreateA
#define nvtxDomainDestroy(domain) ((void)(domain))
#define nvtxDomainMarkEx(domain, event) ((void)(domain), nvtxMarkEx(event))
#define nvtxDomainRangePushEx(domain, event) ((void)(domain), nvtxRangePushEx(event))
#define nvtxDomainRangePop(domain) ((void)(domain), roctxRangePop())
#define nvtxDomainRangeStartEx(domain, event) ((void)(domain), nvtxRangeStartEx(event))
#define nvtxDomainRangeEnd(domain, range) ((void)(domain), nvtxRangeEnd(range))

// A profiler shows these names, and nothing else depends on them.
#define nvtxNameOsThreadA(thread, name) ((void)(thread), (void)(name))
#define nvtxNameOsThread nvtxNameOsThreadA
#define nvtxNameCategoryA nvtxNameOsThreadA
#define nvtxNameCategory nvtxNameOsThreadA
#define nvtxNameCudaDeviceA nvtxNameOsThreadA
#define nvtxNameCudaStreamA nvtxNameOsThreadA
#define nvtxNameCudaEventA nvtxNameOsThreadA
#endif
