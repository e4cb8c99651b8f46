// What a retargeted kernel and the runtime know of each other. retarget/abi.py writes the same layouts as IR.
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace hipwb {

constexpr uint32_t max_block_threads = 1024;

// For each page of the address space, how many bytes from its start a kernel may touch.
constexpr uintptr_t page_table_address = 0x0f00'0000'0000;
constexpr uintptr_t page_bytes = 4096;
constexpr uintptr_t page_count = (uintptr_t{1} << 47) / page_bytes;
inline uint16_t *page_table() { return reinterpret_cast<uint16_t *>(page_table_address); }

// Why a lane stops for others.
enum class WaitKind : uint32_t {
  start,
  lockstep,  // only to keep a wavefront's lanes in the order of the code
  wave_barrier,  // the same, where the program asks for it
  poll,      // before a read that a loop may repeat until another thread writes
  barrier,
  grid_barrier,
  ballot,
  backward_permute,
  forward_permute,
  swizzle,
  dpp,
  read_lane,
  read_first_lane,
  permute_in_row,
  permute_across_rows,
  swap_halves,
  mfma,
  wmma,
  cuda_shuffle,  // these three wait for the lanes in a mask, wherever those are
  cuda_ballot,
  cuda_sync,
};

struct Wait {
  WaitKind kind;
  uint32_t site;
  uint32_t controls[4];  // the instruction's constant operands
};

// Waits are numbered in the order in which a wavefront passes them.
using WaitNumber = uint16_t;
constexpr WaitNumber finished = 0x7fff;

// Of memory. A synchronising access is a volatile one, or an atomic load or store.
enum class Use : uint32_t { read, write, atomic, synchronising };

struct Parameter {
  uint32_t offset, size;
};

struct Block;

// A kernel's library exports one, as `hipwb_kernel`.
struct KernelCode {
  // Runs the threads first..end, which are all at the given wait, each up to its next.
  void (*resume)(Block *, uint32_t wait, uint32_t first, uint32_t end);
  // Null, or runs a row of a kernel without waits, after one check of each range. False where it has run nothing.
  bool (*run_row)(Block *, uint32_t first, uint32_t count);
  const Wait *waits;
  const Parameter *parameters;
  uint64_t frame_bytes;    // for a block: the values that live across waits, and private arrays
  uint32_t private_bytes;  // for a thread
  uint32_t shared_bytes;
  uint32_t wait_count, parameter_count, argument_bytes, site_count;
  uint32_t max_threads;
  uint32_t depends_on_order;  // of its blocks, which then run one after another
  uint32_t may_order_blocks;  // by atomics, volatile reads, the heap or the grid's barrier
  uint32_t is_repeatable;     // it reads nothing but its arguments and allocations, and changes only those
  uint32_t is_observed;       // it reports its accesses, and which of its basic blocks it reaches
  uint32_t basic_block_count;
};

// HSA's, as far as kernels read it.
struct DispatchPacket {
  uint16_t header, setup, block_size[3], reserved;
  uint32_t grid_threads[3], private_bytes, shared_bytes;
  uint64_t unused[4];
};

// As code objects of version 5 have them.
struct ImplicitArguments {
  uint32_t grid_size[3];
  uint16_t block_size[3], remainder[3];
  uint64_t reserved[2], global_offset[3];
  uint16_t dimensions;
  uint8_t unused[54];
  uint32_t dynamic_shared_bytes;
  uint8_t rest[132];
};

// What is the same for all blocks.
struct Dispatch {
  DispatchPacket packet;
  ImplicitArguments implicit;
  const char *arguments;
  uint32_t rounding_seed, clock_step, multiprocessors;
  uint16_t thread_id[3][max_block_threads];
};

// A thread's index in its block is x + y * width + z * width * height. The arrays here have that index.
struct Block {
  const Dispatch *dispatch;
  char *frame;
  char *shared;
  uint32_t shared_bytes;
  uint32_t id[3];
  uint64_t clock;
  uint32_t call_site;  // of the project's last call of a function that was not inlined
  bool is_observed;
  uint8_t *reached;                            // for each basic block, or null
  uint32_t barriers;                           // that it has passed
  uint32_t meetings[max_block_threads / 32];  // of each wavefront's lanes, at the index of its first 32
  alignas(64) WaitNumber wait[max_block_threads];
  // What a thread brings to a wait, and takes from it.
  uint64_t operand[max_block_threads];
  uint64_t second_operand[max_block_threads];
  uint32_t selector[max_block_threads];
  uint64_t result[max_block_threads];
};

// A site is an instruction of a kernel. The workbench keeps its source lines.
struct Caller {
  Block *block;
  uint32_t thread, site;
};

}  // namespace hipwb

// A function that kernels call in place of an intrinsic or of a device library's function: `hipwb_` and that name
// without `llvm.amdgcn.` or `__ockl_`, with _ for each dot. The caller comes before the original's arguments. An i1
// arrives as 32 bits, and a vector of up to 64 bits as an integer of its size. So does the result go back.
#define HIPWB_SERVICE extern "C" __attribute__((visibility("default")))
