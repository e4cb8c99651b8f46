// Allocation in a stream's order. A pool keeps its accounts but reuses nothing, so that a use after free shows.
#include <cstring>
#include <map>
#include <set>

#include "../core/events.h"
#include "graph.h"
#include "memory.h"

struct ihipMemPoolHandle_t {
  uint64_t &operator[](hipMemPoolAttr attribute) {
    hipwb::api::require(attribute >= hipMemPoolReuseFollowEventDependencies && attribute <= hipMemPoolAttrUsedMemHigh);
    return attributes[attribute];
  }

  void raise(hipMemPoolAttr which, uint64_t value) { attributes[which] = std::max(attributes[which], value); }

  void take(size_t size) {
    uint64_t used = attributes[hipMemPoolAttrUsedMemCurrent] += size;
    for (auto it : {hipMemPoolAttrUsedMemHigh, hipMemPoolAttrReservedMemCurrent, hipMemPoolAttrReservedMemHigh})
      raise(it, used);
  }

  void give_back(size_t size) {
    attributes[hipMemPoolAttrUsedMemCurrent] -= size;
    trim(attributes[hipMemPoolAttrReleaseThreshold]);
  }

  void trim(uint64_t kept) {
    attributes[hipMemPoolAttrReservedMemCurrent] = std::min(attributes[hipMemPoolAttrReservedMemCurrent], kept);
    raise(hipMemPoolAttrReservedMemCurrent, attributes[hipMemPoolAttrUsedMemCurrent]);
  }

  uint64_t attributes[hipMemPoolAttrUsedMemHigh + 1] = {0, true, true, true};
};

namespace hipwb::api {
namespace {

struct Pools {
  hipMemPool_t standard = create(ihipMemPoolHandle_t{});
  hipMemPool_t current = standard;
  std::map<const void *, std::shared_ptr<ihipMemPoolHandle_t>> owners;
  std::set<const void *> graph_memory;
};

size_t attribute_bytes(hipMemPoolAttr attribute) { return attribute < hipMemPoolAttrReleaseThreshold ? 4 : 8; }

void require_location(hipMemLocation location) { require(location.type == hipMemLocationTypeDevice && !location.id); }

// A graph's allocation has the same address in every launch, so it is made with the node and never given back.
SharedWork graph_memory_work(void *pointer, bool is_allocation) {
  if (is_allocation) lasting<Pools>().graph_memory.insert(pointer);
  if (!is_graph_memory(pointer)) refuse(hipErrorInvalidValue, "a graph can free only what a graph has allocated");
#if HIPWB_HIP_SINCE(5, 7)
  return shared(NoWork(is_allocation ? hipGraphNodeTypeMemAlloc : hipGraphNodeTypeMemFree));
#else
  not_modelled("an allocation in a graph, before HIP 5.7,");
#endif
}

void allocate_in_stream(void **pointer, size_t size, ihipMemPoolHandle_t &pool, hipStream_t stream) {
  bool is_captured = stream_of(stream).point.is_active();
  given(pointer) = nullptr;
  *pointer = allocate_memory(size, MemoryKind::device);
  if (!size) return;
  if (is_captured) return submit(stream, graph_memory_work(*pointer, true));
  pool.take(size);
  lasting<Pools>().owners[*pointer] = share(&pool);
}

}  // namespace

bool is_graph_memory(const void *pointer) { return lasting<Pools>().graph_memory.count(pointer); }

void return_to_pool(const Allocation &allocation) {
  if (auto owner = lasting<Pools>().owners.extract(allocation.start)) owner.mapped()->give_back(allocation.size);
}

HIPWB_API hipError_t hipMallocAsync(void **pointer, size_t size, hipStream_t stream) {
  return serve([&] { allocate_in_stream(pointer, size, *lasting<Pools>().current, stream); });
}

HIPWB_API hipError_t hipMallocFromPoolAsync(void **pointer, size_t size, hipMemPool_t pool, hipStream_t stream) {
  return serve([&] { allocate_in_stream(pointer, size, live(pool), stream); });
}

HIPWB_API hipError_t hipFreeAsync(void *pointer, hipStream_t stream) {
  return serve([&] {
    if (!stream_of(stream).point.is_active()) return free_memory(pointer, false);
    submit(stream, graph_memory_work(pointer, false));
  });
}

HIPWB_API hipError_t hipDeviceGetDefaultMemPool(hipMemPool_t *pool, int ordinal) {
  return serve([&] {
    require_device(ordinal);
    given(pool) = lasting<Pools>().standard;
  });
}

HIPWB_API hipError_t hipDeviceGetMemPool(hipMemPool_t *pool, int ordinal) {
  return serve([&] {
    require_device(ordinal);
    given(pool) = lasting<Pools>().current;
  });
}

HIPWB_API hipError_t hipDeviceSetMemPool(int ordinal, hipMemPool_t pool) {
  return serve([&] {
    require_device(ordinal);
    lasting<Pools>().current = &live(pool);
  });
}

HIPWB_API hipError_t hipMemPoolCreate(hipMemPool_t *pool, const hipMemPoolProps *wanted) {
  return serve([&] {
    require(pool && given(wanted).allocType == hipMemAllocationTypePinned);
    require_location(wanted->location);
    *pool = create(ihipMemPoolHandle_t{});
  });
}

HIPWB_API hipError_t hipMemPoolDestroy(hipMemPool_t pool) {
  return serve([&] {
    Pools &pools = lasting<Pools>();
    require(is_live(pool) && pool != pools.standard);
    if (pools.current == pool) pools.current = pools.standard;
    retire(pool);
  });
}

HIPWB_API hipError_t hipMemPoolTrimTo(hipMemPool_t pool, size_t kept) {
  return serve([&] { live(pool).trim(kept); });
}

HIPWB_API hipError_t hipMemPoolGetAttribute(hipMemPool_t pool, hipMemPoolAttr attribute, void *value) {
  return serve([&] {
    require(value);
    memcpy(value, &live(pool)[attribute], attribute_bytes(attribute));
  });
}

HIPWB_API hipError_t hipMemPoolSetAttribute(hipMemPool_t pool, hipMemPoolAttr attribute, void *value) {
  return serve([&] {
    require(value && attribute != hipMemPoolAttrReservedMemCurrent && attribute != hipMemPoolAttrUsedMemCurrent);
    uint64_t number = 0;
    memcpy(&number, value, attribute_bytes(attribute));
    require(attribute <= hipMemPoolAttrReleaseThreshold || number == 0);
    live(pool)[attribute] = number;
  });
}

HIPWB_API hipError_t hipMemPoolSetAccess(hipMemPool_t pool, const hipMemAccessDesc *accesses, size_t count) {
  return serve([&] {
    require(is_live(pool) && accesses);
    for (size_t i = 0; i < count; i++) {
      require_location(accesses[i].location);
      require(accesses[i].flags == hipMemAccessFlagsProtReadWrite, hipErrorInvalidDevice);
    }
  });
}

HIPWB_API hipError_t hipMemPoolGetAccess(hipMemAccessFlags *flags, hipMemPool_t pool, hipMemLocation *location) {
  return serve([&] {
    live(pool);
    require_location(given(location));
    given(flags) = hipMemAccessFlagsProtReadWrite;
  });
}

HIPWB_API hipError_t hipDeviceGraphMemTrim(int ordinal) {
  return serve([&] { require_device(ordinal); });
}

#if HIPWB_HIP_SINCE(5, 7)
HIPWB_API hipError_t hipGraphAddMemAllocNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after,
                                             size_t count, hipMemAllocNodeParams *parameters) {
  return serve([&] {
    require(given(parameters).bytesize);
    require_location(parameters->poolProps.location);
    parameters->dptr = allocate_memory(parameters->bytesize, MemoryKind::device);
    add_node(node, graph, after, count, graph_memory_work(parameters->dptr, true));
  });
}

HIPWB_API hipError_t hipGraphAddMemFreeNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after,
                                            size_t count, void *pointer) {
  return serve([&] { add_node(node, graph, after, count, graph_memory_work(pointer, false)); });
}
#endif

}  // namespace hipwb::api
