#include "launch.h"

#include <algorithm>
#include <cstring>

#include "../core/settings.h"
#include "../services/printf.h"
#include "registry.h"

namespace hipwb::api {
namespace {

// What stands between <<< and >>>. They nest where working out an argument launches another kernel.
struct CallConfiguration {
  dim3 grid, block;
  size_t shared_bytes;
  hipStream_t stream;
  CallConfiguration *outer;
};

thread_local CallConfiguration *call_configuration = nullptr;

hipError_t error_of(Refusal::Cause cause) {
  switch (cause) {
    case Refusal::shape: return hipErrorInvalidConfiguration;
    case Refusal::launch_bounds: return settings().is_cuda ? hipErrorInvalidValue : hipErrorLaunchFailure;
    case Refusal::shared_memory: return hipErrorInvalidValue;
    case Refusal::cooperative_grid: return hipErrorCooperativeLaunchTooLarge;
  }
  return hipErrorUnknown;
}

std::vector<char> arguments_in(void **extra, const Kernel &kernel) {
  const void *buffer = nullptr;
  const size_t *size = nullptr;
  for (; *extra && *extra != HIP_LAUNCH_PARAM_END; extra += 2) {
    if (*extra == HIP_LAUNCH_PARAM_BUFFER_POINTER) buffer = extra[1];
    if (*extra == HIP_LAUNCH_PARAM_BUFFER_SIZE) size = static_cast<const size_t *>(extra[1]);
  }
  if (!buffer || !size) refuse(hipErrorInvalidValue, "`extra` lacks the arguments' buffer or its size");
  std::vector<char> arguments(kernel.code->argument_bytes);
  memcpy(arguments.data(), buffer, std::min(*size, arguments.size()));
  return arguments;
}

}  // namespace

Launch::Launch(Kernel &kernel, const LaunchShape &shape, void **pointers, void **extra)
    : kernel(&kernel), shape(shape) {
  if (auto refusal = refusal_of(kernel, shape)) refuse(error_of(refusal->cause), refusal->reason);
  if (pointers && extra) refuse(hipErrorInvalidValue, "the arguments are given both one by one and in `extra`");
  if (!pointers && !extra && kernel.code->parameter_count) refuse(hipErrorInvalidValue, "the arguments are missing");
  arguments = extra ? arguments_in(extra, kernel) : pack_arguments(kernel, pointers);
}

// As on a GPU, the launch itself succeeds, and a later call learns of the trap.
void Launch::run() const {
  bool has_finished = false;
  without_lock([&] { has_finished = run_kernel(*kernel, shape, arguments); });
  if (!has_finished) set_sticky_error(services::take_assertion_failure() ? hipErrorAssert : hipErrorLaunchFailure);
}

SharedWork launch_of(const void *host_function, const LaunchShape &shape, void **pointers, void **extra) {
  Launch launch(kernel_of(host_function), shape, pointers, extra);
  launch.function = host_function;
  return shared(std::move(launch));
}

HIPWB_API hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, hipStream_t stream) {
  call_configuration = new CallConfiguration{grid, block, shared_bytes, stream, call_configuration};
  return hipSuccess;
}

HIPWB_API hipError_t __hipPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes, hipStream_t *stream) {
  return serve([&] {
    require(call_configuration, hipErrorMissingConfiguration);
    std::unique_ptr<CallConfiguration> popped(call_configuration);
    call_configuration = popped->outer;
    *grid = popped->grid;
    *block = popped->block;
    *shared_bytes = popped->shared_bytes;
    *stream = popped->stream;
  });
}

HIPWB_API hipError_t hipLaunchKernel(const void *function, dim3 grid, dim3 block, void **arguments, size_t shared_bytes,
                                     hipStream_t stream) {
  return serve([&] { submit(stream, launch_of(function, shape_of(grid, block, shared_bytes), arguments)); });
}

HIPWB_API hipError_t hipLaunchCooperativeKernel(const void *function, dim3 grid, dim3 block, void **arguments,
                                                unsigned shared_bytes, hipStream_t stream) {
  return serve([&] { submit(stream, launch_of(function, shape_of(grid, block, shared_bytes, true), arguments)); });
}

#if HIPWB_HIP_SINCE(7, 0)
// The other attributes are hints.
HIPWB_API hipError_t hipLaunchKernelExC(const hipLaunchConfig_t *how, const void *function, void **arguments) {
  return serve([&] {
    require(how && (how->attrs || !how->numAttrs));
    LaunchShape shape = shape_of(how->gridDim, how->blockDim, how->dynamicSmemBytes);
    for (unsigned i = 0; i < how->numAttrs; i++)
      if (how->attrs[i].id == hipLaunchAttributeCooperative) shape.is_cooperative = how->attrs[i].val.cooperative;
    submit(how->stream, launch_of(function, shape, arguments));
  });
}
#endif

}  // namespace hipwb::api
