// The names and descriptions of errors. They are HIP's under CUDA's rules too, so that two runs print the same.
#include "call.h"

namespace hipwb::api {
namespace {

struct ErrorText {
  hipError_t error;
  const char *name, *description;
};

#define TEXT(error, description) {error, #error, description}
constexpr ErrorText error_texts[] = {
    TEXT(hipSuccess, "no error"),
    TEXT(hipErrorInvalidValue, "invalid argument"),
    TEXT(hipErrorOutOfMemory, "out of memory"),
    TEXT(hipErrorNotInitialized, "initialization error"),
    TEXT(hipErrorDeinitialized, "driver shutting down"),
    TEXT(hipErrorProfilerDisabled, "profiler disabled while using external profiling tool"),
    TEXT(hipErrorProfilerNotInitialized, "profiler is not initialized"),
    TEXT(hipErrorProfilerAlreadyStarted, "profiler already started"),
    TEXT(hipErrorProfilerAlreadyStopped, "profiler already stopped"),
    TEXT(hipErrorInvalidConfiguration, "invalid configuration argument"),
    TEXT(hipErrorInvalidPitchValue, "invalid pitch argument"),
    TEXT(hipErrorInvalidSymbol, "invalid device symbol"),
    TEXT(hipErrorInvalidDevicePointer, "invalid device pointer"),
    TEXT(hipErrorInvalidMemcpyDirection, "invalid copy direction for memcpy"),
    TEXT(hipErrorInsufficientDriver, "driver version is insufficient for runtime version"),
    TEXT(hipErrorMissingConfiguration, "__global__ function call is not configured"),
    TEXT(hipErrorPriorLaunchFailure, "unspecified launch failure in prior launch"),
    TEXT(hipErrorInvalidDeviceFunction, "invalid device function"),
    TEXT(hipErrorNoDevice, "no ROCm-capable device is detected"),
    TEXT(hipErrorInvalidDevice, "invalid device ordinal"),
    TEXT(hipErrorInvalidImage, "device kernel image is invalid"),
    TEXT(hipErrorInvalidContext, "invalid device context"),
    TEXT(hipErrorContextAlreadyCurrent, "context is already current context"),
    TEXT(hipErrorMapFailed, "mapping of buffer object failed"),
    TEXT(hipErrorUnmapFailed, "unmapping of buffer object failed"),
    TEXT(hipErrorArrayIsMapped, "array is mapped"),
    TEXT(hipErrorAlreadyMapped, "resource already mapped"),
    TEXT(hipErrorNoBinaryForGpu, "no kernel image is available for execution on the device"),
    TEXT(hipErrorAlreadyAcquired, "resource already acquired"),
    TEXT(hipErrorNotMapped, "resource not mapped"),
    TEXT(hipErrorNotMappedAsArray, "resource not mapped as array"),
    TEXT(hipErrorNotMappedAsPointer, "resource not mapped as pointer"),
    TEXT(hipErrorECCNotCorrectable, "uncorrectable ECC error encountered"),
    TEXT(hipErrorUnsupportedLimit, "limit is not supported on this architecture"),
    TEXT(hipErrorContextAlreadyInUse, "exclusive-thread device already in use by a different thread"),
    TEXT(hipErrorPeerAccessUnsupported, "peer access is not supported between these two devices"),
    TEXT(hipErrorInvalidKernelFile, "invalid kernel file"),
    TEXT(hipErrorInvalidGraphicsContext, "invalid OpenGL or DirectX context"),
    TEXT(hipErrorInvalidSource, "device kernel image is invalid"),
    TEXT(hipErrorFileNotFound, "file not found"),
    TEXT(hipErrorSharedObjectSymbolNotFound, "shared object symbol not found"),
    TEXT(hipErrorSharedObjectInitFailed, "shared object initialization failed"),
    TEXT(hipErrorOperatingSystem, "OS call failed or operation not supported on this OS"),
    TEXT(hipErrorInvalidHandle, "invalid resource handle"),
    TEXT(hipErrorIllegalState, "the operation cannot be performed in the present state"),
    TEXT(hipErrorNotFound, "named symbol not found"),
    TEXT(hipErrorNotReady, "device not ready"),
    TEXT(hipErrorIllegalAddress, "an illegal memory access was encountered"),
    TEXT(hipErrorLaunchOutOfResources, "too many resources requested for launch"),
    TEXT(hipErrorLaunchTimeOut, "the launch timed out and was terminated"),
    TEXT(hipErrorPeerAccessAlreadyEnabled, "peer access is already enabled"),
    TEXT(hipErrorPeerAccessNotEnabled, "peer access has not been enabled"),
    TEXT(hipErrorSetOnActiveProcess, "cannot set while device is active in this process"),
    TEXT(hipErrorContextIsDestroyed, "context is destroyed"),
    TEXT(hipErrorAssert, "device-side assert triggered"),
    TEXT(hipErrorHostMemoryAlreadyRegistered, "part or all of the requested memory range is already mapped"),
    TEXT(hipErrorHostMemoryNotRegistered, "pointer does not correspond to a registered memory region"),
    TEXT(hipErrorLaunchFailure, "unspecified launch failure"),
    TEXT(hipErrorCooperativeLaunchTooLarge, "too many blocks in cooperative launch"),
    TEXT(hipErrorNotSupported, "operation not supported"),
    TEXT(hipErrorStreamCaptureUnsupported, "operation not permitted when stream is capturing"),
    TEXT(hipErrorStreamCaptureInvalidated, "operation failed due to a previous error during capture"),
    TEXT(hipErrorStreamCaptureMerge, "operation would result in a merge of separate capture sequences"),
    TEXT(hipErrorStreamCaptureUnmatched, "capture was not ended in the same stream as it began"),
    TEXT(hipErrorStreamCaptureUnjoined, "capturing stream has unjoined work"),
    TEXT(hipErrorStreamCaptureIsolation, "dependency created on uncaptured work in another stream"),
    TEXT(hipErrorStreamCaptureImplicit, "operation would make the legacy stream depend on a capturing blocking stream"),
    TEXT(hipErrorCapturedEvent, "operation not permitted on an event last recorded in a capturing stream"),
    TEXT(hipErrorStreamCaptureWrongThread, "attempt to terminate a thread-local capture sequence from another thread"),
    TEXT(hipErrorGraphExecUpdateFailure, "the graph update was not performed because it included changes which "
                                           "violated constraints specific to instantiated graph update"),
    TEXT(hipErrorRuntimeMemory, "runtime memory call returned error"),
    TEXT(hipErrorRuntimeOther, "runtime call other than memory returned error"),
    TEXT(hipErrorUnknown, "unknown error"),
};
#undef TEXT

const ErrorText &text_of(hipError_t error) {
  for (const ErrorText &text : error_texts)
    if (text.error == error) return text;
  return text_of(hipErrorUnknown);
}

}  // namespace

HIPWB_API const char *hipGetErrorName(hipError_t error) { return text_of(error).name; }
HIPWB_API const char *hipGetErrorString(hipError_t error) { return text_of(error).description; }

HIPWB_API hipError_t hipDrvGetErrorName(hipError_t error, const char **name) {
  return serve([&] {
    given(name) = text_of(error).name;
    require(text_of(error).error == error);
  });
}

HIPWB_API hipError_t hipDrvGetErrorString(hipError_t error, const char **description) {
  return serve([&] {
    given(description) = text_of(error).description;
    require(text_of(error).error == error);
  });
}

}  // namespace hipwb::api
