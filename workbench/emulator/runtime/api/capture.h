// Turns what is submitted to streams into a graph, and refuses what cannot be part of one.
#pragma once

#include "stream.h"

namespace hipwb::api {

void capture_work(ihipStream_t &, SharedWork);
// The stream's further work depends on that point, and the stream joins the capture if need be.
void join_capture(hipStream_t, const CapturePoint &);

// These spoil the capture that they fail for.
[[noreturn]] void invalidate(Capture &, hipError_t, const char *reason);
void require_not_capturing(const ihipStream_t &);
// For a call that synchronises behind the program's back, such as hipMalloc.
void require_no_strict_capture();

}  // namespace hipwb::api
