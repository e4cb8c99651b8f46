// Code objects that the program loads itself, and the launches that go with them.
#include <cstdio>

#include "../core/events.h"
#include "launch.h"
#include "registry.h"
#include "stream.h"

struct ihipModule_t {
  hipwb::Module *code;  // outlives the handle, as graphs may hold its kernels
  std::map<std::string, hipFunction_t> functions;
};

namespace hipwb::api {
namespace {

std::string content_of(const char *path) {
  std::unique_ptr<FILE, int (*)(FILE *)> file(fopen(path, "rbe"), fclose);
  require(file != nullptr, hipErrorFileNotFound);
  std::string content;
  char piece[1 << 16];
  while (size_t size = fread(piece, 1, sizeof piece, file.get())) content.append(piece, size);
  require(content.size() >= 64, hipErrorInvalidImage);  // the least that holds an ELF header
  return content;
}

hipModule_t load_module(const void *image) {
  auto code = std::make_unique<Module>(image);
  if (!code->read_now()) refuse(hipErrorNoBinaryForGpu, "the image holds no code for this GPU");
  return create(ihipModule_t{code.release(), {}});
}

void submit_between(hipEvent_t start, hipEvent_t stop, hipStream_t stream, SharedWork work) {
  if (start) record(start, stream);
  submit(stream, std::move(work));
  if (stop) record(stop, stream);
}

uint32_t whole_blocks(uint32_t threads, uint32_t block) {
  require(block, hipErrorInvalidConfiguration);
  if (threads % block) not_modelled("a grid that ends in part of a block");
  return threads / block;
}

}  // namespace

HIPWB_API hipError_t hipModuleLoad(hipModule_t *module, const char *path) {
  return serve([&] {
    require(module && path);
    *module = load_module(content_of(path).c_str());
  });
}

HIPWB_API hipError_t hipModuleLoadData(hipModule_t *module, const void *image) {
  return serve([&] {
    require(module && image);
    *module = load_module(image);
  });
}

// The options are for compiling PTX, and HIP ignores them.
HIPWB_API hipError_t hipModuleLoadDataEx(hipModule_t *module, const void *image, unsigned, hipJitOption *, void **) {
  return hipModuleLoadData(module, image);
}

HIPWB_API hipError_t hipModuleUnload(hipModule_t module) {
  return serve([&] {
    for (auto &[name, function] : live(module, hipErrorInvalidHandle).functions) retire(function);
    retire(module);
  });
}

HIPWB_API hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name) {
  return serve([&] {
    require(function && name);
    Kernel *kernel = live(module, hipErrorInvalidHandle).code->kernel(name);
    require(kernel, hipErrorNotFound);
    hipFunction_t &known = module->functions[name];
    *function = known = known ? known : create(ihipModuleSymbol_t{kernel});
  });
}

HIPWB_API hipError_t hipGetFuncBySymbol(hipFunction_t *function, const void *symbol) {
  return serve([&] { given(function) = create(ihipModuleSymbol_t{&kernel_of(symbol)}); });
}

HIPWB_API hipError_t hipModuleGetGlobal(hipDeviceptr_t *address, size_t *size, hipModule_t module, const char *name) {
  return serve([&] {
    require(name && (address || size));
    std::optional<Variable> variable = live(module, hipErrorInvalidHandle).code->variable(name);
    require(variable.has_value(), hipErrorNotFound);
    set_if_wanted(address, variable->address);
    set_if_wanted(size, variable->size);
  });
}

HIPWB_API hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                           unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                                           hipStream_t stream, void **arguments, void **extra) {
  return serve([&] {
    LaunchShape shape = shape_of({grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes);
    submit(stream, launch_of(function, shape, arguments, extra));
  });
}

HIPWB_API hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y,
                                                      unsigned grid_z, unsigned block_x, unsigned block_y,
                                                      unsigned block_z, unsigned shared_bytes, hipStream_t stream,
                                                      void **arguments) {
  return hipLaunchCooperativeKernel(function, {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, arguments,
                                    shared_bytes, stream);
}

HIPWB_API hipError_t hipExtLaunchKernel(const void *function, dim3 grid, dim3 block, void **arguments,
                                        size_t shared_bytes, hipStream_t stream, hipEvent_t start, hipEvent_t stop,
                                        int) {
  return serve([&] {
    submit_between(start, stop, stream, launch_of(function, shape_of(grid, block, shared_bytes), arguments));
  });
}

}  // namespace hipwb::api

// hip_ext.h gives it C++ linkage. It counts the grid in threads.
__attribute__((visibility("default"))) hipError_t hipExtModuleLaunchKernel(
    hipFunction_t function, uint32_t threads_x, uint32_t threads_y, uint32_t threads_z, uint32_t block_x,
    uint32_t block_y, uint32_t block_z, size_t shared_bytes, hipStream_t stream, void **arguments, void **extra,
    hipEvent_t start, hipEvent_t stop, uint32_t) {
  using namespace hipwb::api;
  return serve([&] {
    dim3 grid(whole_blocks(threads_x, block_x), whole_blocks(threads_y, block_y), whole_blocks(threads_z, block_z));
    hipwb::LaunchShape shape = shape_of(grid, {block_x, block_y, block_z}, shared_bytes);
    submit_between(start, stop, stream, launch_of(function, shape, arguments, extra));
  });
}
