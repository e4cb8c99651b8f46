#include "trace.h"

#include <cstring>
#include <unordered_map>

#include "events.h"
#include "memory.h"
#include "process_file.h"
#include "resident_block.h"

namespace hipwb {
namespace {

constexpr size_t max_traced_writes = 4096;  // of a launch
constexpr size_t max_writes_to_watched_allocation = 1 << 18;
constexpr uint64_t max_traced_launches = 2000;  // of later ones, only writes to the watched place are kept

// verify/comparing/traces.py reads these.
struct Write {
  uint64_t place, value, block;
  uint32_t site;
  uint16_t thread, size;
};

// Keeps the places whose hash begins with `level` zeros, so that two runs keep the same ones.
class Trace {
 public:
  void add(Caller caller, const char *address, uint32_t size) {
    if (!holds(address)) find_allocation(address);
    if (!holds(address)) return;
    Write write{first_place_ + (address - allocation_->start), 0, static_cast<ResidentBlock *>(caller.block)->number(),
                caller.site, static_cast<uint16_t>(caller.thread), static_cast<uint16_t>(size)};
    if (!is_kept(write)) return;
    memcpy(&write.value, address, size);
    writes_[write.place] = write;
    const size_t limit = settings().watches_allocation ? max_writes_to_watched_allocation : max_traced_writes;
    while (writes_.size() > limit) thin_out();
  }

  void finish(const Kernel &kernel) {
    std::vector<Write> writes;
    for (const auto &[place, write] : writes_) writes.push_back(write);
    if (!writes.empty()) {
      const uint64_t offset = file_.append(writes.data(), writes.size() * sizeof(Write));
      Event event("trace");
      event.with("library", kernel.library).with("launch", launches_).with("level", level_);
      event.with("offset", offset).with("count", writes.size()).write();
    }
    ++launches_;
    writes_.clear();
    allocation_.reset();
    level_ = 0;
  }

 private:
  bool holds(const char *address) const {
    return allocation_ && address >= allocation_->start && address < allocation_->start + allocation_->size;
  }

  void find_allocation(const char *address) {
    if ((allocation_ = allocation_at(address))) first_place_ = place_of(allocation_->start);
  }

  bool is_kept(const Write &write) const {
    if (settings().watched - write.place < write.size) return true;
    if (settings().watches_allocation && (settings().watched ^ write.place) >> place_offset_bits) return false;
    return launches_ < max_traced_launches && (!level_ || write.place * 0x9e3779b97f4a7c15 >> (64 - level_) == 0);
  }

  void thin_out() {
    ++level_;
    for (auto each = writes_.begin(); each != writes_.end();) each = is_kept(each->second) ? ++each : writes_.erase(each);
  }

  ProcessFile file_{".writes"};
  std::unordered_map<uint64_t, Write> writes_;
  std::optional<Allocation> allocation_;
  uint64_t first_place_ = 0, launches_ = 0;
  uint32_t level_ = 0;
};

Trace &trace() {
  static Trace &made = *new Trace;
  return made;
}

}  // namespace

void finish_trace(const Kernel &kernel) { trace().finish(kernel); }

// After a write of `count` values of `size` bytes, which is 8 at most.
HIPWB_SERVICE void hipwb_trace(Caller caller, const char *address, uint32_t size, uint32_t count) {
  for (uint32_t index = 0; index < count; ++index) trace().add(caller, address + index * size, size);
}

}  // namespace hipwb
