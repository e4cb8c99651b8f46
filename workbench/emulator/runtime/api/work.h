// What a stream does at once, or a graph keeps for later.
#pragma once

#include <memory>

#include "call.h"

namespace hipwb::api {

// Its arguments were checked when it was made. It never changes, so graphs and their clones share it.
struct Work {
  virtual ~Work() = default;
  virtual hipGraphNodeType type() const = 0;
  virtual void run() const = 0;
};

using SharedWork = std::shared_ptr<const Work>;

template <class Kind>
SharedWork shared(Kind work) {
  return SharedWork(static_cast<const Work *>(new Kind(std::move(work))));
}

// Runs the work, unless the stream is capturing.
void submit(hipStream_t, SharedWork);

}  // namespace hipwb::api
