#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <string>

#include "problems.h"

static const char *SOURCE = R"(
kernel void saxpy(global const float *x, global float *y) { y[get_global_id(0)] += 2 * x[get_global_id(0)]; }

kernel void product(global const float *a, global float *c) {
  local float left[TILE][TILE], right[TILE][TILE];
  const int x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int start = 0; start < SIDE; start += TILE) {
    left[y][x] = a[row * SIDE + start + x];
    right[y][x] = a[(start + y) * SIDE + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; ++k) sum += left[y][k] * right[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * SIDE + column] = sum;
}

kernel void barriers(global const float *x, global float *sums) {
  local float partial[BLOCK];
  const unsigned item = get_local_id(0);
  partial[item] = x[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (unsigned step = BLOCK / 2; step; step /= 2) {
    if (item < step) partial[item] += partial[item + step];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (item == 0) sums[get_group_id(0)] = partial[0];
}
)";

int main() {
  cl_platform_id platform;
  cl_device_id device;
  if (clGetPlatformIDs(1, &platform, nullptr) || clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr)) {
    std::fputs("OpenCL has no CPU device: install pocl-opencl-icd\n", stderr);
    return 1;
  }
  const cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  const cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  const cl_program program = clCreateProgramWithSource(context, 1, &SOURCE, nullptr, nullptr);
  using std::to_string;
  const std::string sizes = "-DBLOCK=" + to_string(BLOCK) + " -DSIDE=" + to_string(SIDE) + " -DTILE=" + to_string(TILE);
  if (clBuildProgram(program, 1, &device, sizes.c_str(), nullptr, nullptr)) return 1;

  std::vector<float> values = input(ELEMENTS);
  cl_mem buffers[2];
  for (cl_mem &each : buffers) {
    each = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, ELEMENTS * sizeof(float), values.data(), nullptr);
  }
  const auto timed = [&](const char *name, int count, std::vector<size_t> items, std::vector<size_t> group) {
    const cl_kernel kernel = clCreateKernel(program, name, nullptr);
    for (int index : {0, 1}) clSetKernelArg(kernel, index, sizeof(cl_mem), &buffers[index]);
    const auto launch = [&] {
      clEnqueueNDRangeKernel(queue, kernel, items.size(), nullptr, items.data(), group.data(), 0, nullptr, nullptr);
      clFinish(queue);
    };
    measure(name, launch, [&] {
      std::vector<float> result(count);
      clEnqueueReadBuffer(queue, buffers[1], CL_TRUE, 0, count * sizeof(float), result.data(), 0, nullptr, nullptr);
      return result;
    });
  };
  timed("saxpy", ELEMENTS, {ELEMENTS}, {BLOCK});
  timed("product", SIDE * SIDE, {SIDE, SIDE}, {TILE, TILE});
  timed("barriers", ELEMENTS / BLOCK, {ELEMENTS}, {BLOCK});
}
