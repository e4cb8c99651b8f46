// Compiles a kernel at run time with NVRTC's options, a header of its own, one of CUDA's, and a template's name.
#include <cuda.h>
#include <cuda_runtime.h>
#include <nvrtc.h>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

const char *source = R"(
#include <cuda_fp16.h>
#include "offset.h"
float squared_less_one(float x) { return x * x - 1; }
template <int Step> __global__ void fill(float *cells, float near_one) {
  cells[threadIdx.x] = __half2float(__float2half(0.1f * threadIdx.x)) * SCALE + offset + Step;
  if (threadIdx.x == 0) cells[0] = squared_less_one(near_one);  // other bits where it is fused
}
)";

void check(bool has_failed, const char *step) {
  if (has_failed) printf("%s failed\n", step), exit(1);
}

int main() {
  cudaDeviceProp device;
  cudaGetDeviceProperties(&device, 0);
  const std::string target = "--gpu-architecture=sm_" + std::to_string(10 * device.major + device.minor);
  const char *options[] = {target.c_str(), "--fmad=false", "--define-macro=SCALE=3", "-default-device", "-lineinfo",
                           "--std=c++17", "--include-path=/usr/local/cuda/include", "--maxrregcount=64"};
  const char *header = "constexpr int offset = 100;\n", *header_name = "offset.h", *lowered;
  nvrtcProgram program;
  check(nvrtcCreateProgram(&program, source, "fill.cu", 1, &header, &header_name), "creating");
  check(nvrtcAddNameExpression(program, "fill<7>"), "naming");
  check(nvrtcCompileProgram(program, 8, options), "compiling");
  size_t size;
  check(nvrtcGetCUBINSize(program, &size), "measuring");
  std::vector<char> code(size);
  check(nvrtcGetCUBIN(program, code.data()) || nvrtcGetLoweredName(program, "fill<7>", &lowered), "reading");

  float cells[8], *on_device, near_one = 1.0001f;
  cudaMalloc(&on_device, sizeof cells);
  CUmodule module;
  CUfunction kernel;
  check(cuModuleLoadData(&module, code.data()) || cuModuleGetFunction(&kernel, module, lowered), "loading");
  void *arguments[] = {&on_device, &near_one};
  check(cuLaunchKernel(kernel, 1, 1, 1, 8, 1, 1, 0, 0, arguments, nullptr), "launching");
  cudaMemcpy(cells, on_device, sizeof cells, cudaMemcpyDeviceToHost);
  for (float cell : cells) printf("%a\n", cell);
  return nvrtcDestroyProgram(&program);
}
