// Runs the kernel of each module that it is given.
#include <cuda.h>

#include <cstdio>

int main(int count, char** files) {
  CUdevice device;
  CUdeviceptr values;
  CUcontext context;
  if (cuInit(0) || cuDeviceGet(&device, 0) || cuDevicePrimaryCtxRetain(&context, device)) return 1;
  if (cuCtxSetCurrent(context) || cuMemAlloc(&values, 2 * sizeof(int))) return 1;
  for (int index = 1; index < count; ++index) {
    CUmodule module;
    CUfunction scale;
    void* arguments[] = {&values};
    int results[2];
    if (cuModuleLoad(&module, files[index]) || cuModuleGetFunction(&scale, module, "scale")) return 2;
    if (cuLaunchKernel(scale, 1, 1, 1, 2, 1, 1, 0, nullptr, arguments, nullptr)) return 3;
    if (cuMemcpyDtoH(results, values, sizeof results)) return 4;
    std::printf("%d %d\n", results[0], results[1]);
  }
}
