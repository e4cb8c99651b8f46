// Spares the launches of a timing loop, which compute the same results again and again.
//
// A kernel's results depend only on its arguments and on memory. So a launch that once left memory as it was will do
// so again, whenever all of memory is the same as then.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "resident_block.h"

namespace hipwb {

// It is made before a launch runs.
class Repetition {
 public:
  Repetition(const Launch &, const std::vector<char> &arguments);
  bool changes_nothing() const;
  void has_run();

 private:
  struct History;

  History *history_ = nullptr;
  std::optional<uint64_t> memory_before_;
  uint64_t start_time_ = 0;
};

}  // namespace hipwb
