// What the workbench asks of this run, through the environment.
#pragma once

#include <cstdint>
#include <string>

namespace hipwb {

constexpr int stopped_status = 125;  // of a process that the runtime has ended

struct Settings {
  std::string folder;  // for requests and events
  std::string target;  // that the program's code objects are for
  bool is_cuda;        // CUDA's rules hold, and the device is one of NVIDIA's
  uint32_t lanes;
  uint32_t unwritten;  // every word of fresh memory
  uint64_t memory_limit;
  uint32_t cores;
  bool is_compared;  // what the host gets to see is kept
  bool is_reversed;  // blocks, wavefronts and lanes take turns backwards, to show what depends on their order
  bool is_traced;    // what kernels write is kept
  uint64_t watched;  // a place, as `place_of` gives it, that a trace always holds
};

const Settings &settings();

}  // namespace hipwb
