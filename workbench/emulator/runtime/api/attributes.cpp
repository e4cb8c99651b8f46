// The device's properties, one at a time.
#include <algorithm>
#include <climits>

#include "../core/device.h"
#include "../core/events.h"
#include "properties.h"

namespace hipwb::api {
namespace {

size_t value_of(hipDeviceAttribute_t attribute) {
  const hipDeviceProp_t &gpu = properties();
  const FurtherProperties &further = further_properties();
  switch (attribute) {
    case hipDeviceAttributeMaxThreadsPerBlock: return gpu.maxThreadsPerBlock;
    case hipDeviceAttributeMaxBlockDimX: return gpu.maxThreadsDim[0];
    case hipDeviceAttributeMaxBlockDimY: return gpu.maxThreadsDim[1];
    case hipDeviceAttributeMaxBlockDimZ: return gpu.maxThreadsDim[2];
    case hipDeviceAttributeMaxGridDimX: return gpu.maxGridSize[0];
    case hipDeviceAttributeMaxGridDimY: return gpu.maxGridSize[1];
    case hipDeviceAttributeMaxGridDimZ: return gpu.maxGridSize[2];
    case hipDeviceAttributeWarpSize: return gpu.warpSize;
    case hipDeviceAttributeComputeCapabilityMajor: return gpu.major;
    case hipDeviceAttributeComputeCapabilityMinor: return gpu.minor;
    case hipDeviceAttributeMultiprocessorCount:
    case hipDeviceAttributePhysicalMultiProcessorCount: return gpu.multiProcessorCount;
    case hipDeviceAttributeMaxThreadsPerMultiProcessor: return gpu.maxThreadsPerMultiProcessor;
    case hipDeviceAttributeMaxBlocksPerMultiProcessor: return further.blocks_per_multiprocessor;
    case hipDeviceAttributeMaxRegistersPerBlock:
    case hipDeviceAttributeMaxRegistersPerMultiprocessor: return gpu.regsPerBlock;
    case hipDeviceAttributeMaxSharedMemoryPerBlock: return gpu.sharedMemPerBlock;
    case hipDeviceAttributeSharedMemPerBlockOptin: return device().opt_in_shared_bytes;
    case hipDeviceAttributeSharedMemPerMultiprocessor:
    case hipDeviceAttributeMaxSharedMemoryPerMultiprocessor: return gpu.maxSharedMemoryPerMultiProcessor;
    case hipDeviceAttributeReservedSharedMemPerBlock: return further.reserved_shared_bytes;
    case hipDeviceAttributeTotalConstantMemory: return gpu.totalConstMem;
    case hipDeviceAttributeTotalGlobalMem: return gpu.totalGlobalMem;
    case hipDeviceAttributeL2CacheSize: return gpu.l2CacheSize;
    case hipDeviceAttributeMaxPitch: return gpu.memPitch;
    case hipDeviceAttributeClockRate: return gpu.clockRate;
    case hipDeviceAttributeClockInstructionRate: return gpu.clockInstructionRate;
    case hipDeviceAttributeMemoryClockRate: return gpu.memoryClockRate;
    case hipDeviceAttributeMemoryBusWidth: return gpu.memoryBusWidth;
    case hipDeviceAttributeAsyncEngineCount: return further.copy_engines;
    case hipDeviceAttributeSingleToDoublePrecisionPerfRatio: return further.single_to_double_ratio;
    case hipDeviceAttributeEccEnabled: return gpu.ECCEnabled;
    case hipDeviceAttributePciBusId: return gpu.pciBusID;
    case hipDeviceAttributeImageSupport: return device().has_textures;
    case hipDeviceAttributeTextureAlignment:
    case hipDeviceAttributeSurfaceAlignment: return gpu.textureAlignment;
    case hipDeviceAttributeTexturePitchAlignment: return gpu.texturePitchAlignment;
    case hipDeviceAttributeMaxTexture1DWidth: return gpu.maxTexture1D;
    case hipDeviceAttributeMaxTexture1DLinear: return gpu.maxTexture1DLinear;
    case hipDeviceAttributeMaxTexture2DWidth:
    case hipDeviceAttributeMaxTexture2DLinear:
    case hipDeviceAttributeMaxSurface2D: return gpu.maxTexture2D[0];
    case hipDeviceAttributeMaxTexture2DHeight: return gpu.maxTexture2D[1];
    case hipDeviceAttributeMaxTexture3DWidth:
    case hipDeviceAttributeMaxSurface3D: return gpu.maxTexture3D[0];
    case hipDeviceAttributeMaxTexture3DHeight: return gpu.maxTexture3D[1];
    case hipDeviceAttributeMaxTexture3DDepth: return gpu.maxTexture3D[2];
    case hipDeviceAttributeMaxTexture1DLayered:
    case hipDeviceAttributeMaxTexture2DLayered:
    case hipDeviceAttributeMaxTexture2DGather:
    case hipDeviceAttributeMaxTextureCubemap:
    case hipDeviceAttributeMaxSurface1D: return further.layered_texture_width;
#if HIPWB_HIP_SINCE(5, 7)
    case hipDeviceAttributeWallClockRate: return 100'000;
    case hipDeviceAttributeVirtualMemoryManagementSupported: return 1;
#endif
#if HIPWB_HIP_SINCE(6, 0)
    case hipDeviceAttributeHostRegisterSupported: return 1;
#else
    case hipDeviceAttributeGcnArch: return gpu.gcnArch;
#endif
    case hipDeviceAttributeCanMapHostMemory:
    case hipDeviceAttributeCanUseHostPointerForRegisteredMem:
    case hipDeviceAttributeCanUseStreamWaitValue:
    case hipDeviceAttributeComputePreemptionSupported:
    case hipDeviceAttributeConcurrentKernels:
    case hipDeviceAttributeConcurrentManagedAccess:
    case hipDeviceAttributeCooperativeLaunch:
    case hipDeviceAttributeCooperativeMultiDeviceLaunch:
    case hipDeviceAttributeDeviceOverlap:
    case hipDeviceAttributeGlobalL1CacheSupported:
    case hipDeviceAttributeLocalL1CacheSupported:
    case hipDeviceAttributeManagedMemory:
    case hipDeviceAttributeMemoryPoolsSupported:
    case hipDeviceAttributeStreamPrioritiesSupported:
    case hipDeviceAttributeUnifiedAddressing: return 1;
    case hipDeviceAttributeAsicRevision:
    case hipDeviceAttributeComputeMode:
    case hipDeviceAttributeCooperativeMultiDeviceUnmatchedBlockDim:
    case hipDeviceAttributeCooperativeMultiDeviceUnmatchedFunc:
    case hipDeviceAttributeCooperativeMultiDeviceUnmatchedGridDim:
    case hipDeviceAttributeCooperativeMultiDeviceUnmatchedSharedMem:
    case hipDeviceAttributeDirectManagedMemAccessFromHost:
    case hipDeviceAttributeFineGrainSupport:
    case hipDeviceAttributeHostNativeAtomicSupported:
    case hipDeviceAttributeIntegrated:
    case hipDeviceAttributeIsLargeBar:
    case hipDeviceAttributeIsMultiGpuBoard:
    case hipDeviceAttributeKernelExecTimeout:
    case hipDeviceAttributeMultiGpuBoardGroupID:
    case hipDeviceAttributePageableMemoryAccess:
    case hipDeviceAttributePageableMemoryAccessUsesHostPageTables:
    case hipDeviceAttributePciDeviceId:
    case hipDeviceAttributePciDomainID:
    case hipDeviceAttributeTccDriver: return 0;
    default: break;
  }
  require(unsigned(attribute) < hipDeviceAttributeAmdSpecificEnd);
  not_modelled("the device's attribute " + std::to_string(attribute));
}

}  // namespace

HIPWB_API hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int ordinal) {
  return serve([&] {
    require(value);
    require_device(ordinal);
    *value = std::min<size_t>(value_of(attribute), INT_MAX);
  });
}

}  // namespace hipwb::api
