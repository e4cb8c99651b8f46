// Nodes that the program builds itself: kernels, host functions, other graphs and events.
#include "../core/events.h"
#include "graph.h"
#include "launch.h"

namespace hipwb::api {
namespace {

SharedWork node_launch(const hipKernelNodeParams &launch) {
  LaunchShape shape = shape_of(launch.gridDim, launch.blockDim, launch.sharedMemBytes);
  return launch_of(launch.func, shape, launch.kernelParams, launch.extra);
}

hipKernelNodeParams launch_parameters(hipGraphNode_t node) {
  const Launch &launch = work_of<Launch>(node);
  const KernelCode &code = *launch.kernel->code;
  node->argument_pointers.resize(code.parameter_count);
  for (uint32_t i = 0; i < code.parameter_count; i++)
    node->argument_pointers[i] = const_cast<char *>(launch.arguments.data()) + code.parameters[i].offset;

  hipKernelNodeParams parameters{};
  parameters.func = const_cast<void *>(launch.function);
  parameters.gridDim = dim3(launch.shape.grid[0], launch.shape.grid[1], launch.shape.grid[2]);
  parameters.blockDim = dim3(launch.shape.block[0], launch.shape.block[1], launch.shape.block[2]);
  parameters.sharedMemBytes = launch.shape.dynamic_shared_bytes;
  parameters.kernelParams = node->argument_pointers.data();
  return parameters;
}

hipEvent_t node_event(hipGraphNode_t node, hipGraphNodeType type) {
  require(live(node).work->type() == type);
  return work_of<EventWork>(node).event.get();
}

}  // namespace

HIPWB_API hipError_t hipGraphAddKernelNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after,
                                           size_t count, const hipKernelNodeParams *parameters) {
  return serve([&] { add_node(node, graph, after, count, node_launch(given(parameters))); });
}

HIPWB_API hipError_t hipGraphKernelNodeSetParams(hipGraphNode_t node, const hipKernelNodeParams *parameters) {
  return serve([&] { set_work(node, node_launch(given(parameters))); });
}

HIPWB_API hipError_t hipGraphExecKernelNodeSetParams(hipGraphExec_t instance, hipGraphNode_t node,
                                                     const hipKernelNodeParams *parameters) {
  return serve([&] { set_work(instance, node, node_launch(given(parameters))); });
}

HIPWB_API hipError_t hipGraphKernelNodeGetParams(hipGraphNode_t node, hipKernelNodeParams *parameters) {
  return serve([&] { given(parameters) = launch_parameters(node); });
}

HIPWB_API hipError_t hipGraphAddHostNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after,
                                         size_t count, const hipHostNodeParams *parameters) {
  return serve([&] { add_node(node, graph, after, count, shared(HostCall(given(parameters)))); });
}

HIPWB_API hipError_t hipGraphHostNodeSetParams(hipGraphNode_t node, const hipHostNodeParams *parameters) {
  return serve([&] { set_work(node, shared(HostCall(given(parameters)))); });
}

HIPWB_API hipError_t hipGraphExecHostNodeSetParams(hipGraphExec_t instance, hipGraphNode_t node,
                                                   const hipHostNodeParams *parameters) {
  return serve([&] { set_work(instance, node, shared(HostCall(given(parameters)))); });
}

HIPWB_API hipError_t hipGraphHostNodeGetParams(hipGraphNode_t node, hipHostNodeParams *parameters) {
  return serve([&] { given(parameters) = work_of<HostCall>(node).parameters; });
}

HIPWB_API hipError_t hipGraphAddChildGraphNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after,
                                               size_t count, hipGraph_t child) {
  return serve([&] { add_node(node, graph, after, count, shared(ChildGraph(child))); });
}

HIPWB_API hipError_t hipGraphExecChildGraphNodeSetParams(hipGraphExec_t instance, hipGraphNode_t node,
                                                         hipGraph_t child) {
  return serve([&] { set_work(instance, node, shared(ChildGraph(child))); });
}

HIPWB_API hipError_t hipGraphChildGraphNodeGetGraph(hipGraphNode_t node, hipGraph_t *child) {
  return serve([&] { given(child) = work_of<ChildGraph>(node).graph.get(); });
}

HIPWB_API hipError_t hipGraphAddEmptyNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after,
                                          size_t count) {
  return serve([&] { add_node(node, graph, after, count, shared(NoWork())); });
}

HIPWB_API hipError_t hipGraphAddEventRecordNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after,
                                                size_t count, hipEvent_t event) {
  return serve([&] { add_node(node, graph, after, count, shared(EventWork(hipGraphNodeTypeEventRecord, event))); });
}

HIPWB_API hipError_t hipGraphEventRecordNodeSetEvent(hipGraphNode_t node, hipEvent_t event) {
  return serve([&] { set_work(node, shared(EventWork(hipGraphNodeTypeEventRecord, event))); });
}

HIPWB_API hipError_t hipGraphExecEventRecordNodeSetEvent(hipGraphExec_t instance, hipGraphNode_t node,
                                                         hipEvent_t event) {
  return serve([&] { set_work(instance, node, shared(EventWork(hipGraphNodeTypeEventRecord, event))); });
}

HIPWB_API hipError_t hipGraphEventRecordNodeGetEvent(hipGraphNode_t node, hipEvent_t *event) {
  return serve([&] { given(event) = node_event(node, hipGraphNodeTypeEventRecord); });
}

HIPWB_API hipError_t hipGraphAddEventWaitNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after,
                                              size_t count, hipEvent_t event) {
  return serve([&] { add_node(node, graph, after, count, shared(EventWork(hipGraphNodeTypeWaitEvent, event))); });
}

HIPWB_API hipError_t hipGraphEventWaitNodeSetEvent(hipGraphNode_t node, hipEvent_t event) {
  return serve([&] { set_work(node, shared(EventWork(hipGraphNodeTypeWaitEvent, event))); });
}

HIPWB_API hipError_t hipGraphExecEventWaitNodeSetEvent(hipGraphExec_t instance, hipGraphNode_t node, hipEvent_t event) {
  return serve([&] { set_work(instance, node, shared(EventWork(hipGraphNodeTypeWaitEvent, event))); });
}

HIPWB_API hipError_t hipGraphEventWaitNodeGetEvent(hipGraphNode_t node, hipEvent_t *event) {
  return serve([&] { given(event) = node_event(node, hipGraphNodeTypeWaitEvent); });
}

#if HIPWB_HIP_SINCE(6, 2)
HIPWB_API hipError_t hipGraphAddNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, size_t count,
                                     hipGraphNodeParams *it) {
  switch (it ? it->type : hipGraphNodeTypeCount) {
    case hipGraphNodeTypeKernel: return hipGraphAddKernelNode(node, graph, after, count, &it->kernel);
    case hipGraphNodeTypeMemcpy: return hipGraphAddMemcpyNode(node, graph, after, count, &it->memcpy.copyParams);
    case hipGraphNodeTypeMemset: return hipGraphAddMemsetNode(node, graph, after, count, &it->memset);
    case hipGraphNodeTypeHost: return hipGraphAddHostNode(node, graph, after, count, &it->host);
    case hipGraphNodeTypeGraph: return hipGraphAddChildGraphNode(node, graph, after, count, it->graph.graph);
    case hipGraphNodeTypeEmpty: return hipGraphAddEmptyNode(node, graph, after, count);
    case hipGraphNodeTypeWaitEvent: return hipGraphAddEventWaitNode(node, graph, after, count, it->eventWait.event);
    case hipGraphNodeTypeEventRecord:
      return hipGraphAddEventRecordNode(node, graph, after, count, it->eventRecord.event);
    case hipGraphNodeTypeMemAlloc: return hipGraphAddMemAllocNode(node, graph, after, count, &it->alloc);
    case hipGraphNodeTypeMemFree: return hipGraphAddMemFreeNode(node, graph, after, count, it->free.dptr);
    case hipGraphNodeTypeCount: return serve([] { fail(hipErrorInvalidValue); });
    default: not_modelled("a graph's node of type " + std::to_string(it->type));
  }
}
#endif

}  // namespace hipwb::api
