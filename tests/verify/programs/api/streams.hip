#include <pthread.h>
#include <unistd.h>

#include "expect.h"

__device__ int base = 5;

// The digits of the result tell the order of the launches.
extern "C" __global__ __launch_bounds__(128) void append(int *number, int digit) {
  if (threadIdx.x == 0) *number = *number * 10 + (digit < 0 ? base : digit);
}

void append_nine(void *number) { *static_cast<int *>(number) = *static_cast<int *>(number) * 10 + 9; }

void launches(int *number) {
  append<<<1, 256>>>(number, 1);
  EXPECT(hipGetLastError() != hipSuccess);
  append<<<0, 1>>>(number, 1);
  EXPECT(hipGetLastError() == hipErrorInvalidConfiguration && *number == 0);
  EXPECT(hipFuncSetAttribute((void *)append, hipFuncAttributeMaxDynamicSharedMemorySize, 100 << 10));

  int blocks, threads, digit = 3;
  OK(hipOccupancyMaxPotentialBlockSize(&blocks, &threads, append));
  EXPECT(threads == 128);
  void *arguments[] = {&number, &digit};
  EXPECT(hipLaunchCooperativeKernel(append, blocks + 1, threads, arguments, 0, nullptr) ==
         hipErrorCooperativeLaunchTooLarge);
  OK(hipLaunchCooperativeKernel(append, 1, threads, arguments, 0, nullptr));
  EXPECT(*number == 3);
}

void events_and_callbacks(hipStream_t stream) {
  hipEvent_t start, stop;
  float milliseconds;
  OK(hipEventCreate(&start));
  OK(hipEventCreate(&stop));
  OK(hipEventRecord(start, stream));
  EXPECT(hipEventElapsedTime(&milliseconds, start, stop) == hipErrorInvalidHandle);
  OK(hipStreamAddCallback(stream, [](hipStream_t, hipError_t, void *) { usleep(3000); }, nullptr, 0));
  OK(hipEventRecord(stop, stream));
  EXPECT(!hipEventElapsedTime(&milliseconds, start, stop) && milliseconds >= 3);
}

hipGraph_t captured(hipStream_t stream, hipStream_t side, int *number, int digit, bool joins) {
  hipEvent_t event;
  hipGraph_t graph;
  OK(hipEventCreate(&event));
  OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  OK(hipMemsetAsync(number, 0, 4, stream));
  OK(hipEventRecord(event, stream));
  OK(hipStreamWaitEvent(side, event, 0));
  append<<<1, 1, 0, side>>>(number, digit);
  OK(hipEventRecord(event, side));
  if (joins) OK(hipStreamWaitEvent(stream, event, 0));
  append<<<1, 1, 0, stream>>>(number, 2);
  EXPECT(hipStreamEndCapture(stream, &graph) == (joins ? hipSuccess : hipErrorStreamCaptureUnjoined));
  return graph;
}

void captures(hipStream_t stream, hipStream_t side, int *number) {
  *number = 7;
  hipGraph_t graph = captured(stream, side, number, 1, true);
  size_t edges;
  EXPECT(*number == 7 && !hipGraphGetEdges(graph, nullptr, nullptr, &edges) && edges == 3);
  hipGraphExec_t instance;
  OK(hipGraphInstantiate(&instance, graph, nullptr, nullptr, 0));
  OK(hipGraphDestroy(graph));
  EXPECT(!hipGraphLaunch(instance, stream) && *number == 12);

  hipGraphNode_t culprit;
  hipGraphExecUpdateResult result;
  OK(hipGraphExecUpdate(instance, captured(stream, side, number, 4, true), &culprit, &result));
  EXPECT(!hipGraphLaunch(instance, stream) && *number == 42);
  EXPECT(!captured(stream, side, number, 1, false));

  OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  EXPECT(hipMemset(number, 0, 4) == hipErrorStreamCaptureImplicit);
  EXPECT(hipStreamEndCapture(stream, &graph) == hipErrorStreamCaptureInvalidated);
}

void built_graphs(int *number) {
  hipGraph_t graph, outer;
  hipGraphNode_t kernel, host, child;
  int digit = 1;
  void *arguments[] = {&number, &digit};
  hipKernelNodeParams launch{{1}, nullptr, (void *)append, {1}, arguments, 0}, seen;
  hipHostNodeParams call{append_nine, number};
  OK(hipGraphCreate(&graph, 0));
  OK(hipGraphAddKernelNode(&kernel, graph, nullptr, 0, &launch));
  OK(hipGraphAddHostNode(&host, graph, nullptr, 0, &call));
  OK(hipGraphAddDependencies(graph, &host, &kernel, 1));
  digit = 2;
  EXPECT(!hipGraphKernelNodeGetParams(kernel, &seen) && *static_cast<int *>(seen.kernelParams[1]) == 1);

  hipGraphExec_t instance;
  OK(hipGraphCreate(&outer, 0));
  OK(hipGraphAddChildGraphNode(&child, outer, nullptr, 0, graph));
  OK(hipGraphAddKernelNode(&kernel, outer, &child, 1, &launch));
  OK(hipGraphInstantiate(&instance, outer, nullptr, nullptr, 0));
  digit = 3;
  OK(hipGraphExecKernelNodeSetParams(instance, kernel, &launch));
  *number = 0;
  EXPECT(!hipGraphLaunch(instance, nullptr) && *number == 913);

  OK(hipGraphAddDependencies(outer, &kernel, &child, 1));
  EXPECT(hipGraphInstantiate(&instance, outer, nullptr, nullptr, 0) == hipErrorInvalidValue);
}

// The program's own bundle saves compiling a second source. It begins on a page.
void modules(int *number) {
  static char page_by_page[4 << 20];
  char *image = page_by_page, *end = image + fread(image, 1, sizeof page_by_page, fopen("/proc/self/exe", "rb"));
  while (image < end && strncmp(image, "__CLANG_OFFLOAD_BUNDLE__", 24)) image += 4096;
  hipModule_t module;
  hipFunction_t function;
  hipDeviceptr_t variable;
  size_t size;
  EXPECT(hipModuleLoad(&module, "absent.hsaco") == hipErrorFileNotFound);
  OK(hipModuleLoadData(&module, image));
  OK(hipModuleGetFunction(&function, module, "append"));
  EXPECT(!hipModuleGetGlobal(&variable, &size, module, "base") && size == 4);
  OK(hipMemsetD32(variable, 6, 1));

  struct { int *number, digit; } arguments{number, -1};
  size = sizeof arguments;
  void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &arguments, HIP_LAUNCH_PARAM_BUFFER_SIZE, &size,
                   HIP_LAUNCH_PARAM_END};
  *number = 0;
  OK(hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra));
  append<<<1, 1>>>(number, -1);
  EXPECT(*number == 65);
  OK(hipModuleUnload(module));
}

void *work_alone(void *) {
  for (int round = 0; round < 200; round++) {
    int *number, seen;
    OK(hipMalloc(&number, 4));
    OK(hipMemsetD32Async(number, round, 1, hipStreamPerThread));
    append<<<1, 1, 0, hipStreamPerThread>>>(number, 1);
    OK(hipGetLastError());
    EXPECT(!hipMemcpyDtoH(&seen, number, 4) && seen == round * 10 + 1);
    OK(hipFree(number));
    EXPECT(hipSetDevice(1) && hipGetLastError() == hipErrorInvalidDevice);
  }
  return nullptr;
}

int main() {
  int *number = managed<int>(1);
  hipStream_t stream, side;
  OK(hipStreamCreate(&stream));
  OK(hipStreamCreateWithFlags(&side, hipStreamNonBlocking));
  launches(number);
  events_and_callbacks(stream);
  captures(stream, side, number);
  built_graphs(number);
  modules(number);
  OK(hipStreamDestroy(side));
  EXPECT(hipStreamSynchronize(side) != hipSuccess);

  pthread_t threads[3];
  for (pthread_t &thread : threads) pthread_create(&thread, nullptr, work_alone, nullptr);
  for (pthread_t thread : threads) pthread_join(thread, nullptr);
  puts("done");
}
