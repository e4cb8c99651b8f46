#include "../core/memory.h"
#include "call.h"

namespace hipwb::api {

HIPWB_API hipError_t hipMalloc(void **pointer, size_t size) {
  return serve([&] {
    require(pointer);
    *pointer = size ? allocate(size, MemoryKind::device) : nullptr;
    require(*pointer || !size, hipErrorOutOfMemory);
  });
}

HIPWB_API hipError_t hipFree(void *pointer) {
  return serve([&] { require(!pointer || release(pointer)); });
}

}  // namespace hipwb::api
