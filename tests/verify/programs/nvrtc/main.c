// In C, as many such programs are. The argument picks a source.
#include <cuda.h>
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>

static const char *sources[] = {R"(
extern "C" __global__ void fill(int *cells) {
  cells[threadIdx.x] = threadIdx.x % warpSize; // parts
}
)", R"(
extern "C" __global__ void fill(int *cells) { cells[threadIdx.x] = __reduce_add_sync(~0u, 1); }
)", R"(
#include <mma.h>
extern "C" __global__ void fill(int *cells) { *cells = 1; }
)", "extern \"C\" __global__ void fill(int *cells) {\ncells[threadIdx.x] = 0;\n"
    "#if __CUDA" "_ARCH__ >= 600\ncells[threadIdx.x] = 1;\n#endif\n}"};

int main(int count, char **arguments) {
  const char *options[] = {"-arch=compute_80"};
  nvrtcProgram program;
  nvrtcCreateProgram(&program, sources[atoi(arguments[1])], "fill.cu", 0, NULL, NULL);
  if (nvrtcCompileProgram(program, 1, options) != NVRTC_SUCCESS) return 0; // compiles
  size_t size;
  nvrtcGetPTXSize(program, &size);
  char *code = malloc(size);
  nvrtcGetPTX(program, code);

  CUmodule module;
  CUfunction kernel;
  CUdeviceptr on_device;
  int cells[64];
  void *parameters[] = {&on_device};
  cuInit(0);
  cuMemAlloc(&on_device, sizeof cells);
  cuModuleLoadData(&module, code);
  cuModuleGetFunction(&kernel, module, "fill");
  cuLaunchKernel(kernel, 1, 1, 1, 64, 1, 1, 0, 0, parameters, NULL);
  cuMemcpyDtoH(cells, on_device, sizeof cells);
  printf("%d\n", cells[40]);
  return 0;
}
