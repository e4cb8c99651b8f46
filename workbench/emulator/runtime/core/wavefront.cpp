#include "wavefront.h"

#include <emmintrin.h>

#include <algorithm>

#include "exchange.h"
#include "faults.h"
#include "settings.h"

namespace hipwb {
namespace {

constexpr uint32_t polls_in_a_turn = 64;

bool is_barrier(WaitKind kind) { return kind == WaitKind::barrier || kind == WaitKind::grid_barrier; }
bool is_masked(WaitKind kind) { return kind >= WaitKind::cuda_shuffle; }

__m128i eight_waits(const WaitNumber *first) { return _mm_load_si128(reinterpret_cast<const __m128i *>(first)); }

}  // namespace

WaitNumber Wavefront::earliest_wait() const {
  int16_t earliest = finished;
  for (uint32_t lane = 0; lane < lanes_; ++lane) earliest = std::min<int16_t>(earliest, block_->wait[first_ + lane]);
  return earliest;
}

LaneMask Wavefront::lanes_at(WaitNumber number) const {
  const __m128i wanted = _mm_set1_epi16(number);
  LaneMask lanes = 0;
  for (uint32_t lane = 0; lane < lanes_; lane += 16) {
    const WaitNumber *waits = block_->wait + first_ + lane;
    const __m128i low = _mm_cmpeq_epi16(eight_waits(waits), wanted);
    const __m128i high = _mm_cmpeq_epi16(eight_waits(waits + 8), wanted);
    lanes |= static_cast<LaneMask>(_mm_movemask_epi8(_mm_packs_epi16(low, high))) << lane;
  }
  return lanes;
}

LaneMask Wavefront::earliest_of(LaneMask lanes) const {
  LaneMask earliest = lanes_at(wait_of(lanes));
  for (LaneMask rest = lanes & ~earliest; rest;) {
    const LaneMask group = lanes_at(wait_of(rest));
    if (wait_of(rest) < wait_of(earliest)) earliest = group;
    rest &= ~group;
  }
  return earliest & lanes;
}

// Neighbouring lanes share one call, in which the kernel's own loop goes through them.
void Wavefront::run(WaitNumber number, LaneMask lanes) {
  if (settings().is_reversed) {
    for (uint32_t lane = lanes_; lane--;) {
      if (lanes >> lane & 1) code_->resume(block_, number, first_ + lane, first_ + lane + 1);
    }
    return;
  }
  while (lanes) {
    const LaneMask neighbours = lanes & ~(lanes + (lanes & -lanes));
    code_->resume(block_, number, first_ + *Lanes{neighbours}, first_ + 64 - __builtin_clzll(neighbours));
    lanes ^= neighbours;
  }
}

void Wavefront::run_wherever(LaneMask lanes) {
  while (lanes) {
    const LaneMask group = earliest_of(lanes);
    lanes ^= group;
    run(wait_of(group), group);
  }
}

Progress Wavefront::advance() {
  return progress_ = settings().is_cuda ? advance_independently() : advance_in_lockstep();
}

void Wavefront::pass_barrier() { run_wherever(waiting_); }

Caller Wavefront::waiting_lane() const {
  return {block_, first_ + *Lanes{waiting_}, code_->waits[wait_of(waiting_)].site};
}

Progress Wavefront::park(LaneMask lanes) {
  waiting_ = lanes;
  if (kind_of(lanes) == WaitKind::poll) return Progress::polling;
  return kind_of(lanes) == WaitKind::barrier ? Progress::at_barrier : Progress::at_grid_barrier;
}

Progress Wavefront::advance_in_lockstep() {
  for (uint32_t polls = 0;;) {
    const WaitNumber number = earliest_wait();
    if (number == finished) return Progress::finished;
    const Wait &wait = code_->waits[number];
    const LaneMask lanes = lanes_at(number);
    if (is_barrier(wait.kind) || (wait.kind == WaitKind::poll && ++polls > polls_in_a_turn)) return park(lanes);
    exchange(*block_, first_, lanes, wait);
    run(number, lanes);
  }
}

Progress Wavefront::advance_independently() {
  for (uint32_t polls = 0;;) {
    const LaneMask alive = ~lanes_at(finished) & ((LaneMask{1} << lanes_) - 1);
    if (!alive) return Progress::finished;
    LaneMask unparked = alive;
    for (LaneMask rest = alive, group; rest; rest &= ~group) {
      group = lanes_at(wait_of(rest));
      if (is_barrier(kind_of(rest))) unparked &= ~group;
    }
    if (!unparked) return park(alive);

    // Lanes in a masked call may be waiting for ones that poll further on.
    LaneMask candidates = unparked, group;
    while (candidates && is_masked(kind_of(group = earliest_of(candidates))) && !gathered(group, alive)) {
      candidates ^= group;
    }
    if (!candidates) {
      go_on_without_absent_lanes(unparked, alive);
    } else if (kind_of(group) != WaitKind::poll) {
      step_independently(group, alive);
    } else if (++polls > polls_in_a_turn) {
      is_unfair_ = true;
      return park(group);
    } else {
      step_independently(group, alive);
      if (is_unfair_) let_others_pass(unparked & ~group, alive);
    }
  }
}

// Returns the lanes that have run: none while a mask has not gathered, and else maybe more than the group.
LaneMask Wavefront::step_independently(LaneMask group, LaneMask alive) {
  const Wait &wait = code_->waits[wait_of(group)];
  const LaneMask lanes = is_masked(wait.kind) ? gathered(group, alive) : group;
  if (!lanes) return 0;
  exchange(*block_, first_, lanes, wait);
  run_wherever(lanes);
  return lanes;
}

void Wavefront::let_others_pass(LaneMask others, LaneMask alive) {
  while (others) {
    const LaneMask group = earliest_of(others);
    others &= ~(group | step_independently(group, alive));
  }
}

// Those lanes, in `group` and beyond it, whose whole mask has come to a call of this kind.
LaneMask Wavefront::gathered(LaneMask group, LaneMask alive) const {
  const WaitKind kind = kind_of(group);
  LaneMask ready = 0;
  for (LaneMask rest = group, members; rest; rest &= ~members) {
    members = (block_->second_operand[first_ + *Lanes{rest}] & alive) | (rest & -rest);
    bool are_all_here = true;
    for (uint32_t lane : Lanes{members & ~group}) are_all_here &= kind_of(LaneMask{1} << lane) == kind;
    if (are_all_here) ready |= members;
  }
  return ready;
}

// CUDA leaves this undefined.
void Wavefront::go_on_without_absent_lanes(LaneMask waiting, LaneMask alive) {
  const LaneMask group = earliest_of(waiting);
  const Wait &wait = code_->waits[wait_of(group)];
  const Caller caller{block_, first_ + *Lanes{group}, wait.site};
  if (is_new_fault(Fault::absent_lane, caller)) {
    const LaneMask absent = block_->second_operand[caller.thread] & alive & ~group;
    fault_event(Fault::absent_lane, caller).with("mask", absent).write();
  }
  exchange(*block_, first_, group, wait);
  run(wait_of(group), group);
}

}  // namespace hipwb
