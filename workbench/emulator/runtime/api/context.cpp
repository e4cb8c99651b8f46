// Contexts and peers. As in HIP, a context is only another name for its device.
#include "properties.h"

namespace hipwb::api {
namespace {

thread_local unsigned context_depth = 0;

}  // namespace

hipCtx_t only_context() {
  static char context;
  return reinterpret_cast<hipCtx_t>(&context);
}

HIPWB_API hipError_t hipCtxCreate(hipCtx_t *context, unsigned, hipDevice_t ordinal) {
  return serve([&] {
    require_device(ordinal);
    given(context) = only_context();
    context_depth++;
  });
}

HIPWB_API hipError_t hipCtxDestroy(hipCtx_t context) {
  return serve([&] {
    require(context == only_context());
    context_depth -= context_depth > 0;
  });
}

HIPWB_API hipError_t hipCtxPushCurrent(hipCtx_t context) {
  return serve([&] {
    require(context == only_context(), hipErrorInvalidContext);
    context_depth++;
  });
}

HIPWB_API hipError_t hipCtxPopCurrent(hipCtx_t *context) {
  return serve([&] {
    require(context_depth > 0, hipErrorInvalidContext);
    context_depth--;
    set_if_wanted(context, only_context());
  });
}

HIPWB_API hipError_t hipCtxSetCurrent(hipCtx_t context) {
  return serve([&] {
    require(!context || context == only_context(), hipErrorInvalidContext);
    context_depth += (context != nullptr) - (context_depth > 0);
  });
}

HIPWB_API hipError_t hipCtxGetCurrent(hipCtx_t *context) {
  return serve([&] { given(context) = only_context(); });
}

HIPWB_API hipError_t hipDevicePrimaryCtxRetain(hipCtx_t *context, hipDevice_t ordinal) {
  return serve([&] {
    require_device(ordinal);
    given(context) = only_context();
  });
}

HIPWB_API hipError_t hipDevicePrimaryCtxRelease(hipDevice_t ordinal) {
  return serve([&] { require_device(ordinal); });
}

HIPWB_API hipError_t hipDevicePrimaryCtxGetState(hipDevice_t ordinal, unsigned *flags, int *is_active) {
  return serve([&] {
    require_device(ordinal);
    set_if_wanted(flags, 0);
    set_if_wanted(is_active, 1);
  });
}

HIPWB_API hipError_t hipDevicePrimaryCtxReset(hipDevice_t ordinal) {
  return ordinal == 0 ? hipDeviceReset() : hipSetDevice(ordinal);
}

HIPWB_API hipError_t hipCtxGetDevice(hipDevice_t *ordinal) { return hipGetDevice(ordinal); }
HIPWB_API hipError_t hipCtxGetFlags(unsigned *flags) { return hipGetDeviceFlags(flags); }
HIPWB_API hipError_t hipCtxSynchronize() { return hipDeviceSynchronize(); }
HIPWB_API hipError_t hipCtxSetCacheConfig(hipFuncCache_t preference) { return hipDeviceSetCacheConfig(preference); }
HIPWB_API hipError_t hipCtxGetCacheConfig(hipFuncCache_t *preference) { return hipDeviceGetCacheConfig(preference); }
HIPWB_API hipError_t hipCtxSetSharedMemConfig(hipSharedMemConfig banks) { return hipDeviceSetSharedMemConfig(banks); }
HIPWB_API hipError_t hipCtxGetSharedMemConfig(hipSharedMemConfig *banks) { return hipDeviceGetSharedMemConfig(banks); }

HIPWB_API hipError_t hipDeviceCanAccessPeer(int *can_access, int ordinal, int peer) {
  return serve([&] {
    require_device(ordinal);
    require_device(peer);
    given(can_access) = 0;
  });
}

// A device is not its own peer.
HIPWB_API hipError_t hipDeviceEnablePeerAccess(int, unsigned flags) {
  return serve([&] { fail(flags ? hipErrorInvalidValue : hipErrorInvalidDevice); });
}

HIPWB_API hipError_t hipDeviceDisablePeerAccess(int) {
  return serve([&] { fail(hipErrorInvalidDevice); });
}

HIPWB_API hipError_t hipDeviceGetP2PAttribute(int *value, hipDeviceP2PAttr, int, int) {
  return serve([&] { fail(value ? hipErrorInvalidDevice : hipErrorInvalidValue); });
}

}  // namespace hipwb::api
