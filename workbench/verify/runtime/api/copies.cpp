#include "transfer.h"

namespace hipwb::api {

HIPWB_API hipError_t hipMemcpy(void *to, const void *from, size_t size, hipMemcpyKind kind) {
  return serve([&] { submit(nullptr, shared(Copy(to, from, size, kind))); });
}

HIPWB_API hipError_t hipMemset(void *to, int value, size_t size) {
  return serve([&] { submit(nullptr, shared(Fill(to, size, value))); });
}

}  // namespace hipwb::api
