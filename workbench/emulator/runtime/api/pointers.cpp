// What kind of memory a pointer leads to.
#include <cstring>

#include "../core/events.h"
#include "../core/settings.h"
#include "array.h"
#include "memory.h"
#include "properties.h"

namespace hipwb::api {
namespace {

Allocation allocation_of(const void *pointer, hipError_t error = hipErrorInvalidValue) {
  std::optional<Allocation> allocation = allocation_at(pointer);
  require(allocation.has_value(), error);
  return *allocation;
}

bool is_host_visible(const Allocation &it) {
  return it.kind == MemoryKind::pinned || it.kind == MemoryKind::registered || it.kind == MemoryKind::managed;
}

hipMemoryType type_of(const Allocation &allocation) {
#if HIPWB_HIP_SINCE(5, 7)
  if (allocation.kind == MemoryKind::managed) return hipMemoryTypeManaged;
#endif
  return is_host_visible(allocation) ? hipMemoryTypeHost : hipMemoryTypeDevice;
}

hipPointerAttribute_t attributes_of(const void *pointer) {
  void *address = const_cast<void *>(pointer);
#if HIPWB_HIP_SINCE(6, 0)
  if (!allocation_at(pointer)) return {hipMemoryTypeUnregistered, hipInvalidDeviceId, nullptr, address, false, 0};
#endif
  Allocation allocation = allocation_of(pointer);
  hipPointerAttribute_t attributes{};
#if HIPWB_HIP_SINCE(6, 0)
  attributes.type = type_of(allocation);
#else
  attributes.memoryType = type_of(allocation);
#endif
  attributes.devicePointer = address;
  attributes.hostPointer = is_host_visible(allocation) ? address : nullptr;
  attributes.isManaged = allocation.kind == MemoryKind::managed;
  attributes.allocationFlags = allocation.flags;
  return attributes;
}

void describe_pointer(void *data, hipPointer_attribute attribute, void *pointer) {
  require(data);
  auto answer = [&](auto value) { memcpy(data, &value, sizeof value); };
  if (attribute == HIP_POINTER_ATTRIBUTE_MEMORY_TYPE && is_array_handle(static_cast<hipArray_t>(pointer)))
    return answer(hipMemoryTypeArray);
  Allocation allocation = allocation_of(pointer);
  switch (attribute) {
    case HIP_POINTER_ATTRIBUTE_MEMORY_TYPE: return answer(type_of(allocation));
    case HIP_POINTER_ATTRIBUTE_DEVICE_POINTER: return answer(pointer);
    case HIP_POINTER_ATTRIBUTE_HOST_POINTER: require(is_host_visible(allocation)); return answer(pointer);
    case HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR: return answer(allocation.start);
    case HIP_POINTER_ATTRIBUTE_IS_MANAGED: return answer(unsigned{allocation.kind == MemoryKind::managed});
    case HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL: return answer(0);
    case HIP_POINTER_ATTRIBUTE_MAPPED:
    case HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS: return answer(1);
    // HIP writes 32 bits of these two, and CUDA 64.
    case HIP_POINTER_ATTRIBUTE_BUFFER_ID:
      return settings().is_cuda ? answer(uint64_t{allocation.number}) : answer(allocation.number);
    case HIP_POINTER_ATTRIBUTE_RANGE_SIZE:
      return settings().is_cuda ? answer(allocation.size) : answer(uint32_t(allocation.size));
    case HIP_POINTER_ATTRIBUTE_CONTEXT:
      require(settings().is_cuda, hipErrorNotSupported);
      return answer(only_context());
    default: break;
  }
  bool is_known = attribute >= HIP_POINTER_ATTRIBUTE_CONTEXT && attribute <= HIP_POINTER_ATTRIBUTE_MEMPOOL_HANDLE;
  if (is_known && settings().is_cuda) not_modelled("a pointer's attribute " + std::to_string(attribute));
  fail(is_known ? hipErrorNotSupported : hipErrorInvalidValue);
}

}  // namespace

HIPWB_API hipError_t hipPointerGetAttributes(hipPointerAttribute_t *result, const void *pointer) {
  return serve([&] { given(result) = attributes_of(pointer); });
}

HIPWB_API hipError_t hipPointerGetAttribute(void *data, hipPointer_attribute attribute, hipDeviceptr_t pointer) {
  return serve([&] { describe_pointer(data, attribute, pointer); });
}

HIPWB_API hipError_t hipDrvPointerGetAttributes(unsigned count, hipPointer_attribute *attributes, void **data,
                                                hipDeviceptr_t pointer) {
  return serve([&] {
    require(count && attributes && data);
    for (unsigned i = 0; i < count; i++) describe_pointer(data[i], attributes[i], pointer);
  });
}

HIPWB_API hipError_t hipMemGetAddressRange(hipDeviceptr_t *start, size_t *size, hipDeviceptr_t pointer) {
  return serve([&] {
    Allocation allocation = allocation_of(pointer, hipErrorNotFound);
    set_if_wanted(start, allocation.start);
    set_if_wanted(size, allocation.size);
  });
}

HIPWB_API hipError_t hipMemPtrGetInfo(void *pointer, size_t *size) {
  return serve([&] { given(size) = pointer ? allocation_of(pointer).size : 0; });
}

HIPWB_API hipError_t hipHostGetDevicePointer(void **on_device, void *on_host, unsigned flags) {
  return serve([&] {
    require(flags == 0 && is_host_visible(allocation_of(on_host)));
    given(on_device) = on_host;
  });
}

HIPWB_API hipError_t hipHostGetFlags(unsigned *flags, void *pointer) {
  return serve([&] {
    Allocation allocation = allocation_of(pointer);
    require(allocation.kind == MemoryKind::pinned || allocation.kind == MemoryKind::registered);
    given(flags) = allocation.flags;
  });
}

}  // namespace hipwb::api
