// What a thread knows of its place in the grid, and what it hands over at a wait.
#include "inlined.h"

namespace hipwb {

HIPWB_INLINED char *hipwb_frame(Caller caller) { return caller.block->frame; }
HIPWB_INLINED char *hipwb_shared(Caller caller) { return caller.block->shared; }
HIPWB_INLINED uint64_t hipwb_shared_bytes(Caller caller) { return caller.block->shared_bytes; }
HIPWB_INLINED const char *hipwb_kernarg_segment_ptr(Caller caller) { return caller.block->dispatch->arguments; }
HIPWB_INLINED const void *hipwb_dispatch_ptr(Caller caller) { return &caller.block->dispatch->packet; }
HIPWB_INLINED const void *hipwb_implicitarg_ptr(Caller caller) { return &caller.block->dispatch->implicit; }

HIPWB_INLINED uint32_t hipwb_workgroup_id_x(Caller caller) { return caller.block->id[0]; }
HIPWB_INLINED uint32_t hipwb_workgroup_id_y(Caller caller) { return caller.block->id[1]; }
HIPWB_INLINED uint32_t hipwb_workgroup_id_z(Caller caller) { return caller.block->id[2]; }

HIPWB_INLINED const Dispatch *hipwb_dispatch(Caller caller) { return caller.block->dispatch; }
HIPWB_INLINED uint32_t hipwb_thread_id(Caller caller, const Dispatch *dispatch, uint32_t axis) {
  return dispatch->thread_id[axis][caller.thread];
}

HIPWB_INLINED uint32_t hipwb_wavefrontsize(Caller) { return hipwb_lanes; }

// How many of the lanes in a half of a mask are below this one.
HIPWB_INLINED uint32_t hipwb_mbcnt_lo(Caller caller, uint32_t mask, uint32_t sum) {
  const uint32_t lane = caller.thread % hipwb_lanes;
  if (mask == ~0u) return sum + (lane < 32 ? lane : 32);  // this is how __lane_id is computed
  return sum + __builtin_popcount(mask & ((uint64_t{1} << lane) - 1));
}

HIPWB_INLINED uint32_t hipwb_mbcnt_hi(Caller caller, uint32_t mask, uint32_t sum) {
  const uint32_t lane = caller.thread % hipwb_lanes;
  if (mask == ~0u) return sum + (lane < 32 ? 0 : lane - 32);
  return sum + __builtin_popcount(mask & ((uint64_t{1} << lane) - 1) >> 32);
}

HIPWB_INLINED uint32_t hipwb_writelane(Caller caller, uint32_t value, uint32_t lane, uint32_t old) {
  return caller.thread % hipwb_lanes == lane % hipwb_lanes ? value : old;
}

HIPWB_INLINED uint32_t hipwb_is_shared(Caller caller, const char *address) {
  return static_cast<uint64_t>(address - caller.block->shared) < caller.block->shared_bytes;
}

// A field of HW_ID, HW_ID1 or XCC_ID, which say where a wavefront runs. Blocks go to the compute units in turn.
HIPWB_INLINED uint32_t hipwb_s_getreg(Caller caller, uint32_t field) {
  const uint32_t *id = caller.block->id, *grid = caller.block->dispatch->implicit.grid_size;
  const uint64_t block = id[0] + grid[0] * (id[1] + uint64_t{grid[1]} * id[2]);
  const uint32_t unit = block % caller.block->dispatch->multiprocessors;
  const uint32_t hw_id = unit % 16 << 8 | unit / 16 << 13, hw_id1 = unit % 16 << 10 | (unit & 16) << 12 | unit / 32 << 18;
  const uint32_t whole = field % 64 == 4 ? hw_id : field % 64 == 23 ? hw_id1 : unit / 64;
  return whole >> (field >> 6 & 31) & ((uint64_t{2} << (field >> 11)) - 1);
}

// Time passes only when it is looked at, so that a run is repeatable and a loop that waits for it ends soon.
HIPWB_INLINED uint64_t hipwb_s_memtime(Caller caller) {
  return caller.block->clock += caller.block->dispatch->clock_step;
}
HIPWB_INLINED uint64_t hipwb_s_memrealtime(Caller caller) { return hipwb_s_memtime(caller); }
HIPWB_INLINED uint64_t hipwb_readcyclecounter(Caller caller) { return hipwb_s_memtime(caller); }
HIPWB_INLINED uint64_t hipwb_readsteadycounter(Caller caller) { return hipwb_s_memtime(caller); }

HIPWB_INLINED void hipwb_note_call(Caller caller) { caller.block->call_site = caller.site; }
// Where all threads must come to the same wait, one fill behind their loop is quicker than a store for each.
HIPWB_INLINED void hipwb_stop_at(Caller caller, uint32_t wait, uint32_t is_left_to_fill) {
  if (!is_left_to_fill) caller.block->wait[caller.thread] = wait;
}
HIPWB_INLINED void hipwb_stop_all_at(Caller first, uint64_t end, uint32_t wait) {
  for (uint64_t thread = first.thread; thread < end; ++thread) first.block->wait[thread] = wait;
}
HIPWB_INLINED void hipwb_bring_operand(Caller caller, uint64_t value) { caller.block->operand[caller.thread] = value; }
HIPWB_INLINED void hipwb_bring_second_operand(Caller caller, uint64_t value) {
  caller.block->second_operand[caller.thread] = value;
}
HIPWB_INLINED void hipwb_bring_selector(Caller caller, uint64_t value) {
  caller.block->selector[caller.thread] = value;
}
HIPWB_INLINED uint64_t hipwb_take_result(Caller caller) { return caller.block->result[caller.thread]; }

}  // namespace hipwb
