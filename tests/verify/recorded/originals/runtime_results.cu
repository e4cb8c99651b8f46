// What the runtime's calls return, where they are used rightly and wrongly.
#include <cuda_runtime.h>

#include <cstdio>

#define SHOW(call) printf("%s: %s\n", #call, name_of(call))
#define NAMED(error) if (status == error) return #error

const char *name_of(cudaError_t status) {
  NAMED(cudaSuccess);
  NAMED(cudaErrorInvalidValue);
  NAMED(cudaErrorMemoryAllocation);
  NAMED(cudaErrorInvalidConfiguration);
  NAMED(cudaErrorInvalidDevice);
  NAMED(cudaErrorInvalidPitchValue);
  NAMED(cudaErrorInvalidMemcpyDirection);
  NAMED(cudaErrorInvalidResourceHandle);
  NAMED(cudaErrorInvalidSymbol);
  NAMED(cudaErrorHostMemoryAlreadyRegistered);
  NAMED(cudaErrorHostMemoryNotRegistered);
  NAMED(cudaErrorIllegalState);
  NAMED(cudaErrorStreamCaptureUnsupported);
  NAMED(cudaErrorStreamCaptureInvalidated);
  return "another error";
}

__device__ int table[4];
__global__ void idle() {}

void memory() {
  static char host[8192];
  char *cells = host, *none = host;
  SHOW(cudaMalloc(&none, 0));
  printf("no bytes are at null: %d\n", none == nullptr);
  SHOW(cudaMalloc(&cells, size_t(1) << 60));
  SHOW(cudaMalloc((void **)nullptr, 8));
  SHOW(cudaMalloc(&cells, 256));
  SHOW(cudaMemcpy(cells, host, 0, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(nullptr, host, 8, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(cells, host, 8, cudaMemcpyKind(17)));
  SHOW(cudaMemcpy2D(cells, 4, host, 8, 8, 2, cudaMemcpyHostToDevice));
  SHOW(cudaMemset(nullptr, 0, 8));
  SHOW(cudaMemset(nullptr, 0, 0));
  SHOW(cudaMemcpyToSymbol(table, host, 20));
  SHOW(cudaMemcpyToSymbol(table, host, 8, 12));
  SHOW(cudaMemcpyToSymbol(host, host, 4));
  SHOW(cudaHostRegister(host, 4096, 0));
  SHOW(cudaHostRegister(host, 4096, 0));
  SHOW(cudaHostUnregister(host));
  SHOW(cudaHostUnregister(host));
  SHOW(cudaFreeHost(cells));
  SHOW(cudaFree(host));
  SHOW(cudaFree(nullptr));
  SHOW(cudaFree(cells));
  SHOW(cudaFree(cells));
}

void last_errors() {
  (void)cudaGetLastError();
  SHOW(cudaSetDevice(99));
  SHOW(cudaDeviceSynchronize());
  SHOW(cudaPeekAtLastError());
  SHOW(cudaGetLastError());
  SHOW(cudaGetLastError());
  idle<<<1, 1, 1 << 20>>>();
  SHOW(cudaGetLastError());
}

void events_and_streams() {
  cudaEvent_t first, untimed;
  cudaStream_t stream;
  cudaGraph_t graph;
  float time;
  SHOW(cudaEventCreate(&first));
  SHOW(cudaEventQuery(first));
  SHOW(cudaEventElapsedTime(&time, first, first));
  SHOW(cudaEventCreateWithFlags(&untimed, 0x80));
  SHOW(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
  SHOW(cudaEventRecord(untimed));
  SHOW(cudaEventSynchronize(untimed));
  SHOW(cudaEventElapsedTime(&time, untimed, untimed));
  SHOW(cudaStreamCreateWithFlags(&stream, 0x80));
  SHOW(cudaStreamCreate(&stream));
  SHOW(cudaStreamQuery(stream));
  SHOW(cudaStreamEndCapture(stream, &graph));
  SHOW(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  SHOW(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  SHOW(cudaStreamSynchronize(stream));
  SHOW(cudaStreamEndCapture(stream, &graph));
  SHOW(cudaStreamDestroy(stream));
}

int main() {
  memory();
  last_errors();
  events_and_streams();
  return 0;
}
