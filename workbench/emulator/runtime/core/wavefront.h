// Which of a wavefront's lanes run next.
//
// On AMD's GPUs, all lanes share a program counter. Here that is: those at the earliest wait go on, together.
// Under CUDA's rules the same holds until it would hang: lanes wait for the others in their mask wherever those are,
// and lanes that keep polling let the others pass.
#pragma once

#include "../abi.h"

namespace hipwb {

using LaneMask = uint64_t;

// Usage: for (uint32_t lane : Lanes{mask})
struct Lanes {
  LaneMask rest;

  Lanes begin() const { return *this; }
  Lanes end() const { return {0}; }
  bool operator!=(Lanes other) const { return rest != other.rest; }
  void operator++() { rest &= rest - 1; }
  uint32_t operator*() const { return __builtin_ctzll(rest); }
};

// From the least to the most.
enum class Progress { polling, at_barrier, at_grid_barrier, finished };

class Wavefront {
 public:
  Wavefront(Block &block, const KernelCode &code, uint32_t first_thread, uint32_t lanes)
      : block_(&block), code_(&code), first_(first_thread), lanes_(lanes) {}

  void reset() { is_unfair_ = false; }
  Progress advance();
  void pass_barrier();
  Progress progress() const { return progress_; }
  Caller waiting_lane() const;

 private:
  Progress advance_in_lockstep();
  Progress advance_independently();
  Progress park(LaneMask);
  LaneMask step_independently(LaneMask group, LaneMask alive);
  LaneMask gathered(LaneMask group, LaneMask alive) const;
  void let_others_pass(LaneMask others, LaneMask alive);
  void go_on_without_absent_lanes(LaneMask waiting, LaneMask alive);

  WaitNumber earliest_wait() const;
  LaneMask lanes_at(WaitNumber) const;
  LaneMask earliest_of(LaneMask) const;
  WaitNumber wait_of(LaneMask lanes) const { return block_->wait[first_ + *Lanes{lanes}]; }
  WaitKind kind_of(LaneMask lanes) const { return code_->waits[wait_of(lanes)].kind; }
  void run(WaitNumber, LaneMask);
  void run_wherever(LaneMask);

  Block *block_;
  const KernelCode *code_;
  uint32_t first_, lanes_;
  Progress progress_ = Progress::finished;
  LaneMask waiting_ = 0;    // at the barrier or the poll that ended its turn
  bool is_unfair_ = false;  // it has polled through a whole turn
};

}  // namespace hipwb
