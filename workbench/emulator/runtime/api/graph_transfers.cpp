// Nodes that the program builds itself: copies and memsets.
#include "graph.h"
#include "transfer.h"

namespace hipwb::api {
namespace {

SharedWork node_fill(const hipMemsetParams &fill) {
  require(fill.elementSize == 1 || fill.elementSize == 2 || fill.elementSize == 4);
  require(fill.width && fill.height && (fill.height == 1 || fill.pitch / fill.elementSize >= fill.width));
  return shared(Fill({fill.dst, fill.pitch}, {fill.width, fill.height, 1}, fill.value, fill.elementSize));
}

hipMemsetParams fill_parameters(const Fill &fill) {
  hipMemsetParams parameters{};
  parameters.dst = fill.destination.start;
  parameters.pitch = fill.destination.pitch;
  parameters.width = fill.extent.width;
  parameters.height = fill.extent.height;
  parameters.value = fill.value;
  parameters.elementSize = fill.element_bytes;
  return parameters;
}

}  // namespace

HIPWB_API hipError_t hipGraphAddMemcpyNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after,
                                           size_t count, const hipMemcpy3DParms *parameters) {
  return serve([&] { add_node(node, graph, after, count, copy_of(given(parameters))); });
}

HIPWB_API hipError_t hipGraphMemcpyNodeSetParams(hipGraphNode_t node, const hipMemcpy3DParms *parameters) {
  return serve([&] { set_work(node, copy_of(given(parameters))); });
}

HIPWB_API hipError_t hipGraphExecMemcpyNodeSetParams(hipGraphExec_t instance, hipGraphNode_t node,
                                                     hipMemcpy3DParms *parameters) {
  return serve([&] { set_work(instance, node, copy_of(given(parameters))); });
}

HIPWB_API hipError_t hipGraphMemcpyNodeGetParams(hipGraphNode_t node, hipMemcpy3DParms *parameters) {
  return serve([&] { given(parameters) = work_of<Copy>(node).parameters; });
}

HIPWB_API hipError_t hipGraphAddMemcpyNode1D(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after,
                                             size_t count, void *to, const void *from, size_t size,
                                             hipMemcpyKind kind) {
  return serve([&] { add_node(node, graph, after, count, shared(Copy(to, from, size, kind))); });
}

HIPWB_API hipError_t hipGraphMemcpyNodeSetParams1D(hipGraphNode_t node, void *to, const void *from, size_t size,
                                                   hipMemcpyKind kind) {
  return serve([&] { set_work(node, shared(Copy(to, from, size, kind))); });
}

HIPWB_API hipError_t hipGraphExecMemcpyNodeSetParams1D(hipGraphExec_t instance, hipGraphNode_t node, void *to,
                                                       const void *from, size_t size, hipMemcpyKind kind) {
  return serve([&] { set_work(instance, node, shared(Copy(to, from, size, kind))); });
}

HIPWB_API hipError_t hipGraphAddMemcpyNodeFromSymbol(hipGraphNode_t *node, hipGraph_t graph,
                                                     const hipGraphNode_t *after, size_t count, void *to,
                                                     const void *symbol, size_t size, size_t offset,
                                                     hipMemcpyKind kind) {
  return serve([&] { add_node(node, graph, after, count, copy_from_symbol(to, symbol, size, offset, kind)); });
}

HIPWB_API hipError_t hipGraphMemcpyNodeSetParamsFromSymbol(hipGraphNode_t node, void *to, const void *symbol,
                                                           size_t size, size_t offset, hipMemcpyKind kind) {
  return serve([&] { set_work(node, copy_from_symbol(to, symbol, size, offset, kind)); });
}

HIPWB_API hipError_t hipGraphExecMemcpyNodeSetParamsFromSymbol(hipGraphExec_t instance, hipGraphNode_t node, void *to,
                                                               const void *symbol, size_t size, size_t offset,
                                                               hipMemcpyKind kind) {
  return serve([&] { set_work(instance, node, copy_from_symbol(to, symbol, size, offset, kind)); });
}

HIPWB_API hipError_t hipGraphAddMemcpyNodeToSymbol(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after,
                                                   size_t count, const void *symbol, const void *from, size_t size,
                                                   size_t offset, hipMemcpyKind kind) {
  return serve([&] { add_node(node, graph, after, count, copy_to_symbol(symbol, from, size, offset, kind)); });
}

HIPWB_API hipError_t hipGraphMemcpyNodeSetParamsToSymbol(hipGraphNode_t node, const void *symbol, const void *from,
                                                         size_t size, size_t offset, hipMemcpyKind kind) {
  return serve([&] { set_work(node, copy_to_symbol(symbol, from, size, offset, kind)); });
}

HIPWB_API hipError_t hipGraphExecMemcpyNodeSetParamsToSymbol(hipGraphExec_t instance, hipGraphNode_t node,
                                                             const void *symbol, const void *from, size_t size,
                                                             size_t offset, hipMemcpyKind kind) {
  return serve([&] { set_work(instance, node, copy_to_symbol(symbol, from, size, offset, kind)); });
}

HIPWB_API hipError_t hipGraphAddMemsetNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after,
                                           size_t count, const hipMemsetParams *parameters) {
  return serve([&] { add_node(node, graph, after, count, node_fill(given(parameters))); });
}

HIPWB_API hipError_t hipGraphMemsetNodeSetParams(hipGraphNode_t node, const hipMemsetParams *parameters) {
  return serve([&] { set_work(node, node_fill(given(parameters))); });
}

HIPWB_API hipError_t hipGraphExecMemsetNodeSetParams(hipGraphExec_t instance, hipGraphNode_t node,
                                                     const hipMemsetParams *parameters) {
  return serve([&] { set_work(instance, node, node_fill(given(parameters))); });
}

HIPWB_API hipError_t hipGraphMemsetNodeGetParams(hipGraphNode_t node, hipMemsetParams *parameters) {
  return serve([&] { given(parameters) = fill_parameters(work_of<Fill>(node)); });
}

}  // namespace hipwb::api
