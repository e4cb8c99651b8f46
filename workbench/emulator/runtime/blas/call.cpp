#include "call.h"

#include <mutex>
#include <set>

#include "../core/events.h"

// HIP 5.2's headers lack it.
extern "C" hipError_t hipLaunchHostFunc(hipStream_t, hipHostFn_t, void *);

namespace hipwb::blas {
namespace {

struct Failure {
  Status status;
  std::string reason;
};

struct Handles {
  std::mutex mutex;
  std::set<Handle *> live;
};

void run_captured(void *work) { blas::serve(*static_cast<api::Body *>(work), "hipGraphLaunch"); }

template <class Value>
Status set(Handle *handle, Value Handle::*setting, Value value, const char *call = __builtin_FUNCTION()) {
  return serve([&] { live(handle).*setting = value; }, call);
}

template <class Value>
Status get(Handle *handle, Value Handle::*setting, Value *value, const char *call = __builtin_FUNCTION()) {
  auto body = [&] {
    require(value, "the result's pointer is null");
    *value = live(handle).*setting;
  };
  return serve(body, call);
}

}  // namespace

Status serve(api::Body body, const char *call) {
  try {
    body();
    return Status::success;
  } catch (const Failure &failure) {
    report_refusal(call, failure.reason);
    return failure.status;
  }
}

void refuse(Status status, std::string reason) { throw Failure{status, std::move(reason)}; }

void require(bool condition, const char *reason) {
  if (!condition) refuse(Status::invalid_value, reason);
}

Handle &live(Handle *handle) {
  Handles &handles = api::lasting<Handles>();
  std::lock_guard lock(handles.mutex);
  if (!handles.live.count(handle)) refuse(Status::not_initialized, "the handle was destroyed, or never created");
  return *handle;
}

bool is_captured(Handle *handle) {
  hipStreamCaptureStatus status;
  if (hipStreamIsCapturing(live(handle).stream, &status) != hipSuccess)
    refuse(Status::execution_failed, "the handle's stream was destroyed");
  return status != hipStreamCaptureStatusNone;
}

void capture(Handle *handle, api::Body lasting_work) {
  if (hipLaunchHostFunc(handle->stream, run_captured, new api::Body(lasting_work)) != hipSuccess)
    refuse(Status::execution_failed, "the stream's capture has failed");
}

HIPWB_BLAS hipblasCreate(Handle **handle) {
  if (!handle) return Status::not_initialized;
  Handles &handles = api::lasting<Handles>();
  std::lock_guard lock(handles.mutex);
  handles.live.insert(*handle = new Handle);
  return Status::success;
}

HIPWB_BLAS hipblasDestroy(Handle *handle) {
  Handles &handles = api::lasting<Handles>();
  std::lock_guard lock(handles.mutex);
  if (!handles.live.erase(handle)) return Status::not_initialized;
  delete handle;
  return Status::success;
}

HIPWB_BLAS hipblasSetStream(Handle *handle, hipStream_t stream) { return set(handle, &Handle::stream, stream); }
HIPWB_BLAS hipblasGetStream(Handle *handle, hipStream_t *stream) { return get(handle, &Handle::stream, stream); }
HIPWB_BLAS hipblasSetPointerMode(Handle *handle, PointerMode mode) { return set(handle, &Handle::pointer_mode, mode); }
HIPWB_BLAS hipblasGetPointerMode(Handle *handle, PointerMode *mode) { return get(handle, &Handle::pointer_mode, mode); }
HIPWB_BLAS hipblasSetMathMode(Handle *handle, int mode) { return set(handle, &Handle::math_mode, mode); }
HIPWB_BLAS hipblasGetMathMode(Handle *handle, int *mode) { return get(handle, &Handle::math_mode, mode); }
HIPWB_BLAS hipblasSetAtomicsMode(Handle *handle, int mode) { return set(handle, &Handle::atomics_mode, mode); }
HIPWB_BLAS hipblasGetAtomicsMode(Handle *handle, int *mode) { return get(handle, &Handle::atomics_mode, mode); }

// An offer of memory, which is not needed.
HIPWB_BLAS hipblasSetWorkspace(Handle *handle, void *, size_t) {
  return serve([&] { live(handle); });
}

HIPWB_API const char *hipblasStatusToString(Status status) {
  switch (status) {
    case Status::success: return "HIPBLAS_STATUS_SUCCESS";
    case Status::not_initialized: return "HIPBLAS_STATUS_NOT_INITIALIZED";
    case Status::invalid_value: return "HIPBLAS_STATUS_INVALID_VALUE";
    case Status::mapping_error: return "HIPBLAS_STATUS_MAPPING_ERROR";
    case Status::execution_failed: return "HIPBLAS_STATUS_EXECUTION_FAILED";
    case Status::not_supported: return "HIPBLAS_STATUS_NOT_SUPPORTED";
    case Status::invalid_enum: return "HIPBLAS_STATUS_INVALID_ENUM";
  }
  return "HIPBLAS_STATUS_UNKNOWN";
}

}  // namespace hipwb::blas
