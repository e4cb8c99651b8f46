#include "repetition.h"

#include <unordered_map>

#include "digest.h"
#include "events.h"
#include "memory.h"
#include "settings.h"

namespace hipwb {
namespace {

constexpr uint64_t launches_before_first_look = 16;
constexpr size_t max_histories = 4096;

// None where there are more bytes than that. A digest reads about five bytes in a nanosecond.
std::optional<uint64_t> digest_of_memory(uint64_t max_bytes) {
  const std::vector<Allocation> all = live_allocations();
  uint64_t bytes = 0, sum = 0;
  for (const Allocation &each : all) {
    // The program may have given registered memory back to the system.
    if (each.kind == MemoryKind::registered || (bytes += each.size + page_bytes) > max_bytes) return std::nullopt;
  }
  for (const Allocation &each : all) sum = digest(each.start, each.size, digest(&each.number, sizeof each.number, sum));
  return sum;
}

uint64_t signature_of(const Launch &launch, const std::vector<char> &arguments) {
  const LaunchShape &shape = launch.shape;
  const uint64_t words[] = {reinterpret_cast<uintptr_t>(&launch.kernel), shape.dynamic_shared_bytes,
                            digest(&shape.grid, sizeof shape.grid), digest(&shape.block, sizeof shape.block),
                            digest(launch.kernel.library.data(), launch.kernel.library.size())};
  return digest(words, sizeof words, digest(arguments.data(), arguments.size()));
}

}  // namespace

// Of the launches with one kernel, shape and set of arguments.
struct Repetition::History {
  uint64_t launches = 0, next_look = launches_before_first_look;
  uint64_t duration = 0;
  uint32_t looks_in_vain = 0;
  std::optional<uint64_t> unchanged_memory;
};

Repetition::Repetition(const Launch &launch, const std::vector<char> &arguments) {
  static auto &histories = *new std::unordered_map<uint64_t, History>;
  if (!launch.kernel.code->is_repeatable || settings().is_traced) return;
  if (histories.size() > max_histories) histories.clear();
  history_ = &histories[signature_of(launch, arguments)];
  const bool is_followed = settings().is_checked && launch.observation.wants_block();
  if (++history_->launches > history_->next_look && !is_followed) {
    memory_before_ = digest_of_memory(history_->duration);
    if (changes_nothing()) history_->looks_in_vain = 0;
  }
  start_time_ = real_nanoseconds();
}

bool Repetition::changes_nothing() const { return memory_before_ && memory_before_ == history_->unchanged_memory; }

void Repetition::has_run() {
  if (!history_) return;
  history_->duration = real_nanoseconds() - start_time_;
  if (!memory_before_) return;
  if (digest_of_memory(UINT64_MAX) == memory_before_) history_->unchanged_memory = memory_before_;
  // The steps of a simulation are launched alike too, and should not pay for this.
  if (++history_->looks_in_vain > 1) history_->next_look = 2 * history_->launches;
}

}  // namespace hipwb
