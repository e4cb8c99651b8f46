#include <cuda_runtime.h>
#include <cstdio>

__global__ void step(int *cell, int factor) { *cell = *cell * factor + 1; }

cudaGraph_t two_steps(cudaStream_t stream, int *cell, int factor) {
  cudaGraph_t graph;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  step<<<1, 1, 0, stream>>>(cell, factor);
  step<<<1, 1, 0, stream>>>(cell, 10);
  cudaStreamEndCapture(stream, &graph);
  return graph;
}

int main() {
  int *cell;
  cudaStream_t stream;
  cudaMallocManaged(&cell, sizeof *cell), cudaStreamCreate(&stream);
  *cell = 1;
  const cudaMemLocation gpu = {cudaMemLocationTypeDevice, 0};
  printf("%d ", cudaMemAdvise(cell, sizeof *cell, cudaMemAdviseSetPreferredLocation, gpu));
  printf("%d\n", cudaInitDevice(0, cudaDeviceScheduleBlockingSync, cudaInitDeviceFlagsAreValid));
  printf("%d\n", cudaInitDevice(99, 0, 0) == cudaErrorInvalidDevice && cudaGetLastError() == cudaErrorInvalidDevice);
  printf("%d\n", cudaMemPrefetchAsync(cell, sizeof *cell, gpu, 0, stream));

  cudaGraph_t graph = two_steps(stream, cell, 2);
  cudaGraphNode_t from, to, found;
  size_t edges = 1, before = 1, behind = 0;
  cudaGraphGetEdges(graph, &from, &to, nullptr, &edges);
  cudaGraphRemoveDependencies(graph, &from, &to, NULL, 1);
  cudaGraphNodeGetDependentNodes(from, nullptr, nullptr, &behind);
  cudaGraphAddDependencies(graph, &from, &to, 0, 1);
  cudaGraphNodeGetDependencies(to, &found, nullptr, &before);
  printf("%zu %zu %zu %d\n", edges, behind, before, found == from);

  cudaGraphExec_t instance;
  cudaGraphExecUpdateResultInfo outcome;
  cudaGraphInstantiateWithFlags(&instance, graph, 0);
  cudaGraphExecUpdate(instance, two_steps(stream, cell, 3), &outcome);
  cudaGraphLaunch(instance, stream), cudaStreamSynchronize(stream);
  printf("%d %d\n", outcome.result == cudaGraphExecUpdateSuccess, *cell);
  return 0;
}
