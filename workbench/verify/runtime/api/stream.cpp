#include "work.h"

namespace hipwb::api {

void submit(hipStream_t, SharedWork work) {
  require_working_device();
  work->run();
}

HIPWB_API hipError_t hipDeviceSynchronize() {
  return serve([&] { require_working_device(); });
}

}  // namespace hipwb::api
