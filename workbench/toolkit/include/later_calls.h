// Calls to which CUDA 12 and 13 have given other parameters than HIP's, or that are made of HIP's older ones.
#pragma once

#if (defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)) && defined(__cplusplus)
#include <hip/hip_runtime_api.h>
#include <cstddef>

typedef struct {
  hipGraphExecUpdateResult result;
  hipGraphNode_t errorNode, errorFromNode;
} cudaGraphExecUpdateResultInfo, CUgraphExecUpdateResultInfo;

namespace hip_compat {
// HIP knows no kinds of edges, so code that gives or asks for any does not compile.
typedef std::nullptr_t NoEdgeData;
inline int device_at(hipMemLocation place) { return place.type == hipMemLocationTypeDevice ? place.id : hipCpuDeviceId; }
}  // namespace hip_compat

// With CUDA's values. The calls below take any of the host's places for the CPU, and HIP's own calls refuse them.
#if HIP_VERSION < 70100000
#define hipMemLocationTypeNone ((hipMemLocationType)0)
#define hipMemLocationTypeHost ((hipMemLocationType)2)
#define hipMemLocationTypeHostNuma ((hipMemLocationType)3)
#define hipMemLocationTypeHostNumaCurrent ((hipMemLocationType)4)
#endif

// Templates, so that a later HIP's own functions are preferred and do not collide.
#define HIP_COMPAT_CALL(name) template <class = void> inline hipError_t (name)

HIP_COMPAT_CALL(hipGraphExecUpdate)(hipGraphExec_t instance, hipGraph_t graph, cudaGraphExecUpdateResultInfo *outcome) {
  outcome->errorNode = outcome->errorFromNode = nullptr;
  return hipGraphExecUpdate(instance, graph, &outcome->errorNode, &outcome->result);
}
HIP_COMPAT_CALL(hipMemPrefetchAsync)(const void *start, size_t bytes, hipMemLocation to, unsigned, hipStream_t stream = nullptr) {
  return hipMemPrefetchAsync(start, bytes, hip_compat::device_at(to), stream);
}
HIP_COMPAT_CALL(hipMemAdvise)(const void *start, size_t bytes, hipMemoryAdvise advice, hipMemLocation place) {
  return hipMemAdvise(start, bytes, advice, hip_compat::device_at(place));
}
HIP_COMPAT_CALL(hipMemcpyAsync)(void *to, const void *from, size_t bytes, hipStream_t stream) {
  return hipMemcpyAsync(to, from, bytes, hipMemcpyDefault, stream);
}

#define cudaInitDeviceFlagsAreValid 1
inline hipError_t cudaInitDevice(int device, unsigned device_flags, unsigned flags) {
  int current;
  hipError_t status = hipGetDevice(&current);
  if (status != hipSuccess || (status = hipSetDevice(device)) != hipSuccess) return status;
  if (flags & 1) status = hipSetDeviceFlags(device_flags);
  const hipError_t restored = hipSetDevice(current);
  return status != hipSuccess ? status : restored;
}

#define HIP_COMPAT_WITH_EDGES(name, Nodes, Count)                                                      \
  HIP_COMPAT_CALL(name)(hipGraph_t graph, Nodes from, Nodes to, hip_compat::NoEdgeData, Count count) { \
    return name(graph, from, to, count);                                                               \
  }
HIP_COMPAT_WITH_EDGES(hipGraphAddDependencies, const hipGraphNode_t *, size_t)
HIP_COMPAT_WITH_EDGES(hipGraphRemoveDependencies, const hipGraphNode_t *, size_t)
HIP_COMPAT_WITH_EDGES(hipGraphGetEdges, hipGraphNode_t *, size_t *)

HIP_COMPAT_CALL(hipGraphNodeGetDependencies)(hipGraphNode_t node, hipGraphNode_t *found, hip_compat::NoEdgeData, size_t *count) {
  return hipGraphNodeGetDependencies(node, found, count);
}
HIP_COMPAT_CALL(hipGraphNodeGetDependentNodes)(hipGraphNode_t node, hipGraphNode_t *found, hip_compat::NoEdgeData, size_t *count) {
  return hipGraphNodeGetDependentNodes(node, found, count);
}
HIP_COMPAT_CALL(hipStreamUpdateCaptureDependencies)(hipStream_t stream, hipGraphNode_t *nodes, hip_compat::NoEdgeData, size_t count,
                                                    unsigned flags) {
  return hipStreamUpdateCaptureDependencies(stream, nodes, count, flags);
}
#endif
