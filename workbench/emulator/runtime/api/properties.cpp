#include "properties.h"

#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "../abi.h"
#include "../core/device.h"
#include "../core/settings.h"

namespace hipwb::api {
namespace {

template <size_t count>
void set_each(int (&field)[count], const int (&values)[count]) {
  std::copy_n(values, count, field);
}

void describe_any_gpu(hipDeviceProp_t &gpu) {
  snprintf(gpu.name, sizeof gpu.name, "%s", device().name);
  // Even like CUDA: rocPRIM's host code chooses block sizes by it, which must be those of the compiled kernels.
  const bool has_own_width = settings().reported_lanes == settings().lanes;
  const std::string &target = has_own_width ? settings().target : settings().described_like;
  snprintf(gpu.gcnArchName, sizeof gpu.gcnArchName, "%s", target.c_str());
  gpu.major = device().major;
  gpu.minor = device().minor;
  gpu.totalGlobalMem = device().memory_bytes;
  gpu.sharedMemPerBlock = device().shared_bytes;
  gpu.multiProcessorCount = device().multiprocessors;
  gpu.maxThreadsPerMultiProcessor = device().threads_per_multiprocessor;
  gpu.maxSharedMemoryPerMultiProcessor = device().opt_in_shared_bytes + further_properties().reserved_shared_bytes;
  gpu.texturePitchAlignment = device().texture_pitch_alignment;
  gpu.warpSize = settings().reported_lanes;
  gpu.maxThreadsPerBlock = max_block_threads;
  gpu.regsPerBlock = 65536;
  gpu.memPitch = INT_MAX;
  gpu.pciBusID = 1;
  gpu.concurrentKernels = gpu.canMapHostMemory = gpu.cooperativeLaunch = gpu.cooperativeMultiDeviceLaunch = 1;
  gpu.managedMemory = gpu.concurrentManagedAccess = 1;

  hipDeviceArch_t &arch = gpu.arch;
  arch.hasGlobalInt32Atomics = arch.hasGlobalInt64Atomics = arch.hasGlobalFloatAtomicExch = arch.hasFloatAtomicAdd = 1;
  arch.hasSharedInt32Atomics = arch.hasSharedInt64Atomics = arch.hasSharedFloatAtomicExch = 1;
  arch.hasWarpVote = arch.hasWarpBallot = arch.hasWarpShuffle = 1;
  arch.hasDoubles = arch.hasThreadFenceSystem = arch.has3dGrid = 1;
}

void describe_nvidia_gpu(hipDeviceProp_t &gpu) {
  set_each(gpu.maxThreadsDim, {1024, 1024, 64});
  set_each(gpu.maxGridSize, {INT_MAX, 65535, 65535});
  gpu.clockRate = gpu.clockInstructionRate = 1'980'000;
  gpu.memoryClockRate = 2'619'000;
  gpu.memoryBusWidth = 5120;
  gpu.l2CacheSize = 50 << 20;
  gpu.totalConstMem = 64 << 10;
  gpu.ECCEnabled = 1;
  gpu.textureAlignment = 512;
  gpu.maxTexture1D = 131072;
  gpu.maxTexture1DLinear = 1 << 28;
  set_each(gpu.maxTexture2D, {131072, 65536});
  set_each(gpu.maxTexture3D, {16384, 16384, 16384});
  gpu.arch.hasFunnelShift = gpu.arch.hasSyncThreadsExt = gpu.arch.hasSurfaceFuncs = 1;
}

void describe_amd_gpu(hipDeviceProp_t &gpu) {
  bool is_cdna = device().major == 9;
  set_each(gpu.maxThreadsDim, {1024, 1024, 1024});
  set_each(gpu.maxGridSize, {INT_MAX, INT_MAX, INT_MAX});
  gpu.clockRate = is_cdna ? 1'700'000 : 2'250'000;
  gpu.clockInstructionRate = 1'000'000;
  gpu.memoryClockRate = is_cdna ? 1'600'000 : 1'000'000;
  gpu.memoryBusWidth = is_cdna ? 4096 : 256;
  gpu.l2CacheSize = (is_cdna ? 8 : 4) << 20;
  gpu.totalConstMem = INT_MAX;
  gpu.textureAlignment = 256;
  gpu.maxTexture1D = 16384;
  gpu.maxTexture1DLinear = INT_MAX;
  set_each(gpu.maxTexture2D, {16384, 16384});
  set_each(gpu.maxTexture3D, {16384, 16384, 8192});
#if !HIPWB_HIP_SINCE(6, 0)
  gpu.gcnArch = device().major * 100 + device().minor * 10 + strtol(strchr(device().target, 0) - 1, nullptr, 16);
#endif
}

#if HIPWB_HIP_SINCE(6, 0)
void describe_further(hipDeviceProp_t &gpu, const FurtherProperties &further) {
  gpu.uuid = device_uuid;
  gpu.sharedMemPerBlockOptin = device().opt_in_shared_bytes;
  gpu.sharedMemPerMultiprocessor = gpu.maxSharedMemoryPerMultiProcessor;
  gpu.reservedSharedMemPerBlock = further.reserved_shared_bytes;
  gpu.regsPerMultiprocessor = gpu.regsPerBlock;
  gpu.maxBlocksPerMultiProcessor = further.blocks_per_multiprocessor;
  gpu.asyncEngineCount = further.copy_engines;
  gpu.singleToDoublePrecisionPerfRatio = further.single_to_double_ratio;
  // ROCm fills this from direct access to host memory, which a card on PCIe lacks. Its attribute is always 1.
  gpu.unifiedAddressing = settings().is_described_as_nvidia();
  gpu.deviceOverlap = gpu.streamPrioritiesSupported = gpu.memoryPoolsSupported = 1;
  gpu.globalL1CacheSupported = gpu.localL1CacheSupported = 1;
  gpu.hostRegisterSupported = gpu.canUseHostPointerForRegisteredMem = 1;
  gpu.surfaceAlignment = gpu.textureAlignment;

  int width = further.layered_texture_width, layers = further.texture_layers;
  set_each(gpu.maxTexture1DLayered, {width, layers});
  set_each(gpu.maxTexture2DLayered, {width, width, layers});
  set_each(gpu.maxTexture2DGather, {width, width});
  set_each(gpu.maxTexture2DLinear, {gpu.maxTexture2D[0], further.pitched_texture_height, 16 * gpu.maxTexture2D[0]});
  gpu.maxSurface1D = width;
  set_each(gpu.maxSurface2D, gpu.maxTexture2D);
  set_each(gpu.maxSurface3D, gpu.maxTexture3D);
  set_each(gpu.maxSurface1DLayered, gpu.maxTexture1DLayered);
  set_each(gpu.maxSurface2DLayered, gpu.maxTexture2DLayered);
}
#endif

}  // namespace

const FurtherProperties &further_properties() {
  static constexpr FurtherProperties nvidia = {32, 1024, 3, 2, 2048, 32768, 65000, 512};
  static constexpr FurtherProperties amd = {32, 0, 2, 1, 2048, 16384, 16384, 256};
  return settings().is_described_as_nvidia() ? nvidia : amd;
}

const hipDeviceProp_t &properties() {
  static const hipDeviceProp_t described = [] {
    hipDeviceProp_t gpu{};
    describe_any_gpu(gpu);
    settings().is_described_as_nvidia() ? describe_nvidia_gpu(gpu) : describe_amd_gpu(gpu);
    // Programs size their work by the clock, and must do the same work in each run.
    if (settings().is_compared) gpu.clockRate = 1'700'000;
#if HIPWB_HIP_SINCE(6, 0)
    describe_further(gpu, further_properties());
#endif
    return gpu;
  }();
  return described;
}

HIPWB_API hipError_t hipGetDeviceProperties(hipDeviceProp_t *result, int ordinal) {
  return serve([&] {
    require(result);
    require_device(ordinal);
    *result = properties();
  });
}

}  // namespace hipwb::api
