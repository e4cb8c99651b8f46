#include "capture.h"

#include <algorithm>
#include <set>
#include <utility>

#include "graph.h"

namespace hipwb::api {
namespace {

struct Captures {
  std::vector<Capture *> active;
  unsigned long long begun = 0;
};

thread_local hipStreamCaptureMode thread_capture_mode = hipStreamCaptureModeGlobal;

bool is_own(const Capture &capture) { return pthread_equal(capture.thread, pthread_self()); }

void extend_frontier(Nodes &frontier, const Nodes &added) {
  for (hipGraphNode_t node : added)
    if (!contains(frontier, node)) frontier.push_back(node);
}

// Whether the stream that began the capture has waited for all the work of the others.
bool is_joined(const Capture &capture) {
  std::set<hipGraphNode_t> awaited;
  for (Nodes pending = capture.streams[0]->point.frontier; !pending.empty();) {
    hipGraphNode_t node = pending.back();
    pending.pop_back();
    if (is_live(node) && awaited.insert(node).second)
      pending.insert(pending.end(), node->dependencies.begin(), node->dependencies.end());
  }
  for (size_t i = 1; i < capture.streams.size(); i++)
    for (hipGraphNode_t node : capture.streams[i]->point.frontier)
      if (!awaited.count(node)) return false;
  return true;
}

void end_capture(Capture &capture) {
  for (auto &stream : std::exchange(capture.streams, {})) stream->point = {};
  auto &active = lasting<Captures>().active;
  active.erase(std::find(active.begin(), active.end(), &capture));
}

hipStreamCaptureStatus status_of(const CapturePoint &point) {
  if (!point.is_active()) return hipStreamCaptureStatusNone;
  return point.capture->is_invalidated ? hipStreamCaptureStatusInvalidated : hipStreamCaptureStatusActive;
}

}  // namespace

void invalidate(Capture &capture, hipError_t error, const char *reason) {
  capture.is_invalidated = true;
  refuse(error, reason);
}

void capture_work(ihipStream_t &stream, SharedWork work) {
  CapturePoint &point = stream.point;
  require(!point.capture->is_invalidated, hipErrorStreamCaptureInvalidated);
  point.frontier = {add_node(live(point.capture->graph), point.frontier, std::move(work))};
}

void join_capture(hipStream_t handle, const CapturePoint &other) {
  ihipStream_t &stream = stream_of(handle);
  if (is_legacy(stream))
    invalidate(*other.capture, hipErrorStreamCaptureImplicit, "the null stream cannot join a capture");
  if (!stream.point.is_active()) {
    stream.point = {other.capture, {}};
    other.capture->streams.push_back(share(&stream));
  }
  if (stream.point.capture != other.capture)
    invalidate(*stream.point.capture, hipErrorStreamCaptureMerge, "the event belongs to another capture");
  extend_frontier(stream.point.frontier, other.frontier);
}

void require_not_capturing(const ihipStream_t &stream) {
  if (stream.point.is_active())
    invalidate(*stream.point.capture, hipErrorStreamCaptureUnsupported, "the stream is being captured");
  if (!is_legacy(stream)) return;
  for (Capture *capture : lasting<Captures>().active)
    for (auto &member : capture->streams)
      if (!(member->flags & hipStreamNonBlocking))
        invalidate(*capture, hipErrorStreamCaptureImplicit, "the null stream would wait for one that is captured");
}

void require_no_strict_capture() {
  if (thread_capture_mode == hipStreamCaptureModeRelaxed) return;
  for (Capture *capture : lasting<Captures>().active) {
    bool binds_all = capture->mode == hipStreamCaptureModeGlobal && thread_capture_mode == hipStreamCaptureModeGlobal;
    if (binds_all || (capture->mode != hipStreamCaptureModeRelaxed && is_own(*capture)))
      invalidate(*capture, hipErrorStreamCaptureUnsupported, "a stream is being captured");
  }
}

HIPWB_API hipError_t hipStreamBeginCapture(hipStream_t handle, hipStreamCaptureMode mode) {
  return serve([&] {
    ihipStream_t &stream = stream_of(handle);
    if (is_legacy(stream)) refuse(hipErrorStreamCaptureUnsupported, "the null stream cannot be captured");
    require(unsigned(mode) <= hipStreamCaptureModeRelaxed);
    require(!stream.point.is_active(), hipErrorIllegalState);
    Captures &captures = lasting<Captures>();
    auto *capture = new Capture{create(ihipGraph{}), ++captures.begun, mode, pthread_self(), {share(&stream)}};
    stream.point = {std::shared_ptr<Capture>(capture), {}};
    captures.active.push_back(capture);
  });
}

HIPWB_API hipError_t hipStreamEndCapture(hipStream_t handle, hipGraph_t *graph) {
  return serve([&] {
    ihipStream_t &stream = stream_of(handle);
    given(graph) = nullptr;
    require(stream.point.is_active(), hipErrorIllegalState);
    std::shared_ptr<Capture> capture = stream.point.capture;
    require(capture->streams[0].get() == &stream, hipErrorStreamCaptureUnmatched);
    require(capture->mode == hipStreamCaptureModeRelaxed || is_own(*capture), hipErrorStreamCaptureWrongThread);
    bool was_joined = is_joined(*capture);
    end_capture(*capture);
    if (capture->is_invalidated || !was_joined) destroy_graph(live(capture->graph));
    require(!capture->is_invalidated, hipErrorStreamCaptureInvalidated);
    if (!was_joined) refuse(hipErrorStreamCaptureUnjoined, "the stream has not waited for another's captured work");
    *graph = capture->graph;
  });
}

HIPWB_API hipError_t hipStreamGetCaptureInfo_v2(hipStream_t stream, hipStreamCaptureStatus *status,
                                                unsigned long long *id, hipGraph_t *graph,
                                                const hipGraphNode_t **dependencies, size_t *count) {
  return serve([&] {
    const CapturePoint &point = stream_of(stream).point;
    given(status) = status_of(point);
    if (*status != hipStreamCaptureStatusActive) return;
    set_if_wanted(id, point.capture->id);
    set_if_wanted(graph, point.capture->graph);
    set_if_wanted(dependencies, point.frontier.data());
    set_if_wanted(count, point.frontier.size());
  });
}

HIPWB_API hipError_t hipStreamGetCaptureInfo(hipStream_t stream, hipStreamCaptureStatus *status,
                                             unsigned long long *id) {
  return ::hipStreamGetCaptureInfo_v2(stream, status, id);
}

HIPWB_API hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus *status) {
  return ::hipStreamGetCaptureInfo_v2(stream, status);
}

HIPWB_API hipError_t hipStreamUpdateCaptureDependencies(hipStream_t stream, hipGraphNode_t *nodes, size_t count,
                                                        unsigned flags) {
  return serve([&] {
    CapturePoint &point = stream_of(stream).point;
    require(point.is_active(), hipErrorIllegalState);
    require(flags <= hipStreamSetCaptureDependencies);
    Nodes added = nodes_in(live(point.capture->graph), nodes, count);
    if (flags == hipStreamSetCaptureDependencies) point.frontier.clear();
    extend_frontier(point.frontier, added);
  });
}

HIPWB_API hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode *mode) {
  return serve([&] {
    require(unsigned(given(mode)) <= hipStreamCaptureModeRelaxed);
    std::swap(*mode, thread_capture_mode);
  });
}

}  // namespace hipwb::api
