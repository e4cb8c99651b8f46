#include "stream.h"

#include <algorithm>
#include <cstring>

#include "../core/events.h"
#include "../core/memory.h"
#include "../core/settings.h"
#include "capture.h"
#include "transfer.h"

namespace hipwb::api {
namespace {

const auto legacy_stream_handle = reinterpret_cast<hipStream_t>(1);
thread_local ihipStream_t *own_stream = nullptr;

int least_priority() { return settings().is_described_as_nvidia() ? 0 : 1; }
int greatest_priority() { return settings().is_described_as_nvidia() ? -5 : -1; }

void create_stream(hipStream_t *stream, unsigned flags, int priority) {
  require(stream && flags <= hipStreamNonBlocking);
  *stream = create(ihipStream_t{flags, std::clamp(priority, greatest_priority(), least_priority()), {}});
}

void synchronise(hipStream_t stream) {
  require_not_capturing(stream_of(stream));
  require_working_device();
  report_host_visible_results();
}

void await_value(hipStream_t stream, void *address, size_t size, uint64_t value, unsigned how, uint64_t mask) {
  synchronise(stream);
  require(allocation_at(address) && how <= hipStreamWaitValueNor);
  uint64_t found = 0;
  memcpy(&found, address, size);
  found &= mask;
  const bool holds[] = {found >= value, found == value, (found & value) != 0, (~(found | value) & mask) != 0};
  if (!holds[how]) not_modelled("a stream that waits for a value that is yet to be written");
}

}  // namespace

ihipStream_t &stream_of(hipStream_t handle) {
  if (!handle || handle == legacy_stream_handle) return lasting<ihipStream_t>();
  if (handle == hipStreamPerThread) return *(own_stream ? own_stream : own_stream = create(ihipStream_t{}));
  if (!is_live(handle)) refuse(hipErrorContextIsDestroyed, "the stream was destroyed, or never created");
  return *handle;
}

bool is_legacy(const ihipStream_t &stream) { return &stream == &lasting<ihipStream_t>(); }

void submit(hipStream_t handle, SharedWork work) {
  ihipStream_t &stream = stream_of(handle);
  if (stream.point.is_active()) return capture_work(stream, std::move(work));
  synchronise(handle);
  work->run();
}

HIPWB_API hipError_t hipStreamCreate(hipStream_t *stream) {
  return serve([&] { create_stream(stream, hipStreamDefault, 0); });
}

HIPWB_API hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags) {
  return serve([&] { create_stream(stream, flags, 0); });
}

HIPWB_API hipError_t hipStreamCreateWithPriority(hipStream_t *stream, unsigned flags, int priority) {
  return serve([&] { create_stream(stream, flags, priority); });
}

HIPWB_API hipError_t hipStreamDestroy(hipStream_t stream) {
  return serve([&] {
    require(stream && stream != legacy_stream_handle && stream != hipStreamPerThread, hipErrorInvalidHandle);
    retire(&live(stream, hipErrorContextIsDestroyed));
  });
}

HIPWB_API hipError_t hipDeviceGetStreamPriorityRange(int *least, int *greatest) {
  return serve([&] {
    set_if_wanted(least, least_priority());
    set_if_wanted(greatest, greatest_priority());
  });
}

HIPWB_API hipError_t hipStreamGetFlags(hipStream_t stream, unsigned *flags) {
  return serve([&] { given(flags) = stream_of(stream).flags; });
}

HIPWB_API hipError_t hipStreamGetPriority(hipStream_t stream, int *priority) {
  return serve([&] { given(priority) = stream_of(stream).priority; });
}

HIPWB_API hipError_t hipStreamGetDevice(hipStream_t stream, hipDevice_t *ordinal) {
  return serve([&] {
    stream_of(stream);
    given(ordinal) = 0;
  });
}

HIPWB_API int hipGetStreamDeviceId(hipStream_t stream) {
  return serve([&] { stream_of(stream); }) == hipSuccess ? 0 : -1;
}

HIPWB_API hipError_t hipStreamQuery(hipStream_t stream) {
  return serve([&] { synchronise(stream); });
}

HIPWB_API hipError_t hipStreamSynchronize(hipStream_t stream) {
  return serve([&] { synchronise(stream); });
}

HIPWB_API hipError_t hipDeviceSynchronize() {
  return serve([&] {
    require_no_strict_capture();
    require_working_device();
    report_host_visible_results();
  });
}

HIPWB_API hipError_t hipStreamWriteValue32(hipStream_t stream, void *address, uint32_t value, unsigned) {
  return serve([&] { submit(stream, shared(Fill(address, 1, value, 4))); });
}

HIPWB_API hipError_t hipStreamWriteValue64(hipStream_t stream, void *address, uint64_t value, unsigned) {
  return serve([&] { submit(stream, shared(Fill(address, 1, value, 8))); });
}

HIPWB_API hipError_t hipStreamWaitValue32(hipStream_t stream, void *address, uint32_t value, unsigned how,
                                          uint32_t mask) {
  return serve([&] { await_value(stream, address, 4, value, how, mask); });
}

HIPWB_API hipError_t hipStreamWaitValue64(hipStream_t stream, void *address, uint64_t value, unsigned how,
                                          uint64_t mask) {
  return serve([&] { await_value(stream, address, 8, value, how, mask); });
}

}  // namespace hipwb::api
