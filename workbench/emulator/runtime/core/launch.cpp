#include "launch.h"

#include <algorithm>
#include <cstring>
#include <map>

#include "block_scheduler.h"
#include "device.h"
#include "events.h"
#include "memory.h"
#include "repetition.h"
#include "settings.h"
#include "trace.h"
#include "workers.h"

namespace hipwb {
namespace {

constexpr uint32_t max_blocks_per_multiprocessor = 32;
constexpr uint64_t batches_for_a_core = 32;
constexpr uint64_t cycles_between_launches = 1 << 20;
constexpr uint64_t launches_between_reports = 256;

std::string sizes(const std::array<uint32_t, 3> &size) {
  const std::string x = std::to_string(size[0]);
  return size[1] == 1 && size[2] == 1 ? x : x + " x " + std::to_string(size[1]) + " x " + std::to_string(size[2]);
}

bool is_grid_too_large(const LaunchShape &shape) {
  if (settings().is_cuda) return shape.grid[0] > INT32_MAX || shape.grid[1] > UINT16_MAX || shape.grid[2] > UINT16_MAX;
  // HSA counts a grid in threads.
  for (int axis = 0; axis < 3; ++axis) {
    if (uint64_t{shape.grid[axis]} * shape.block[axis] > UINT32_MAX) return true;
  }
  return false;
}

void describe(Dispatch &dispatch, const KernelCode &code, const LaunchShape &shape) {
  dispatch.packet = {};
  dispatch.implicit = {};
  for (int axis = 0; axis < 3; ++axis) {
    dispatch.packet.block_size[axis] = dispatch.implicit.block_size[axis] = shape.block[axis];
    dispatch.packet.grid_threads[axis] = shape.grid[axis] * shape.block[axis];
    dispatch.implicit.grid_size[axis] = shape.grid[axis];
  }
  dispatch.packet.setup = dispatch.implicit.dimensions = 3;
  dispatch.packet.private_bytes = code.private_bytes;
  dispatch.packet.shared_bytes = code.shared_bytes + shape.dynamic_shared_bytes;
  dispatch.implicit.dynamic_shared_bytes = shape.dynamic_shared_bytes;

  uint32_t thread = 0;
  for (uint16_t z = 0; z < shape.block[2]; ++z) {
    for (uint16_t y = 0; y < shape.block[1]; ++y) {
      for (uint16_t x = 0; x < shape.block[0]; ++x, ++thread) {
        dispatch.thread_id[0][thread] = x, dispatch.thread_id[1][thread] = y, dispatch.thread_id[2][thread] = z;
      }
    }
  }
}

struct Totals {
  uint64_t launches, work;
};

// A program may launch millions of times, so the totals are written now and then, and at the end.
Totals &count_launch(const Kernel &kernel, const LaunchShape &shape) {
  static auto &counts = *new std::map<std::string, Totals>;
  static const int at_end = atexit([] {
    for (const auto &[library, totals] : counts) {
      Event("launch").with("library", library).with("count", totals.launches).with("work", totals.work).write();
    }
  });
  (void)at_end;
  Totals &totals = counts[kernel.library];
  if (++totals.launches > 16 && totals.launches % launches_between_reports) return totals;
  Event event("launch");
  event.with("library", kernel.library).with("count", totals.launches).with("work", totals.work);
  if (totals.launches == 1) event.with("grid", sizes(shape.grid)).with("block", sizes(shape.block)).at_host_call();
  event.write();
  return totals;
}

// Its threads, and their accesses to memory. Threads that were not observed are taken to make as many as the others.
uint64_t work_of(const Kernel &kernel, const LaunchShape &shape) {
  const double threads = Kernel::observed_threads - kernel.threads_to_observe;
  const double accesses = Kernel::observed_accesses - kernel.accesses_to_observe;
  return shape.blocks() * shape.threads() * (1 + (threads ? accesses / threads : 0));
}

void note_pointers_in(const std::vector<char> &arguments) {
  for (size_t at = 0; at + sizeof(void *) <= arguments.size(); at += sizeof(void *)) {
    void *pointer;
    memcpy(&pointer, &arguments[at], sizeof pointer);
    note_kernel_argument(pointer);
  }
}

void run_blocks(Launch &launch) {
  Kernel &kernel = launch.kernel;
  const LaunchShape &shape = launch.shape;
  std::atomic<uint64_t> next{0};
  const uint64_t batch = shape.blocks() / settings().cores / batches_for_a_core + 1;
  static BlockScheduler &callers = *new BlockScheduler;  // whichever thread that is: launches take turns
  if (shape.blocks() == 1 || kernel.code->depends_on_order || settings().is_traced || settings().is_reversed) {
    callers.run(launch, next, batch, BlockScheduler::Blocks::all);
  } else if (callers.run(launch, next, 1, BlockScheduler::Blocks::observed); next < shape.blocks()) {
    kernel.module->quick_code(kernel);
    on_all_cores([&, caller = pthread_self()] {
      static thread_local BlockScheduler *own;
      BlockScheduler &scheduler = pthread_self() == caller ? callers : *(own ? own : own = new BlockScheduler);
      scheduler.run(launch, next, batch, BlockScheduler::Blocks::not_observed);
    });
  }
}

}  // namespace

std::atomic<uint64_t> launch_count;

std::optional<Refusal> refusal_of(const Kernel &kernel, const LaunchShape &shape) {
  const std::string blocks = "blocks of " + sizes(shape.block) + " threads";
  if (!shape.blocks() || !shape.threads()) return Refusal{Refusal::shape, "its grid or its blocks are empty"};
  const bool is_too_deep = settings().is_cuda && shape.block[2] > 64;
  if (*std::max_element(shape.block.begin(), shape.block.end()) > max_block_threads ||
      shape.threads() > max_block_threads || is_too_deep) {
    return Refusal{Refusal::shape, blocks + " are more than the device allows"};
  }
  if (is_grid_too_large(shape)) {
    const char *rule = settings().is_cuda ? "" : ": AMD's GPUs take fewer than 2^32 threads in each dimension";
    return Refusal{Refusal::shape, "a grid of " + sizes(shape.grid) + " " + blocks + " is too large" + rule};
  }
  if (shape.threads() > kernel.code->max_threads) {
    const std::string bound = std::to_string(kernel.code->max_threads);
    return Refusal{Refusal::launch_bounds, blocks + " are more than the kernel's bound of " + bound};
  }
  const size_t shared = kernel.code->shared_bytes + shape.dynamic_shared_bytes;
  const size_t opted_in = kernel.code->shared_bytes + kernel.opted_in_shared_bytes;
  const size_t limit = std::clamp(opted_in, device().shared_bytes, device().opt_in_shared_bytes);
  if (shared > limit) {
    const std::string amounts = std::to_string(shared) + " bytes of shared memory, and a block has ";
    return Refusal{Refusal::shared_memory, "it needs " + amounts + std::to_string(limit)};
  }
  const uint64_t each = blocks_per_multiprocessor(kernel, shape.threads(), shape.dynamic_shared_bytes);
  if (shape.is_cooperative && shape.blocks() > each * device().multiprocessors) {
    return Refusal{Refusal::cooperative_grid, "its " + sizes(shape.grid) + " blocks cannot all be resident at once"};
  }
  return std::nullopt;
}

// Registers are not counted.
uint32_t blocks_per_multiprocessor(const Kernel &kernel, uint64_t threads, size_t dynamic_shared_bytes) {
  const uint64_t lanes = settings().lanes, wavefronts = (std::max<uint64_t>(threads, 1) + lanes - 1) / lanes;
  const size_t shared = std::max<size_t>(kernel.code->shared_bytes + dynamic_shared_bytes, 1);
  return std::min<uint64_t>({max_blocks_per_multiprocessor, device().threads_per_multiprocessor / lanes / wavefronts,
                             device().shared_bytes_per_multiprocessor / shared});
}

std::vector<char> pack_arguments(const Kernel &kernel, void *const *pointers) {
  std::vector<char> packed(kernel.code->argument_bytes);
  for (uint32_t index = 0; index < kernel.code->parameter_count; ++index) {
    const Parameter &parameter = kernel.code->parameters[index];
    memcpy(packed.data() + parameter.offset, pointers[index], parameter.size);
  }
  return packed;
}

bool run_kernel(Kernel &kernel, const LaunchShape &shape, const std::vector<char> &arguments) {
  static std::mutex mutex;
  static Dispatch dispatch;
  std::lock_guard lock(mutex);
  Totals &totals = count_launch(kernel, shape);
  if (settings().is_compared) note_pointers_in(arguments);
  describe(dispatch, *kernel.code, shape);
  dispatch.arguments = arguments.data();
  dispatch.rounding_seed = settings().rounding_seed;
  dispatch.multiprocessors = device().multiprocessors;
  dispatch.clock_step = settings().is_cycle_counter_varied ? 1370 : 1000;
  ++launch_count;
  if (settings().is_idle) return true;

  static uint64_t clock;
  Launch launch{kernel, shape, dispatch, clock += cycles_between_launches};
  if (Repetition repetition(launch, arguments); !repetition.changes_nothing()) {
    run_blocks(launch);
    if (!launch.has_trapped) repetition.has_run();
  }
  totals.work += work_of(kernel, shape);
  if (settings().is_traced) finish_trace(kernel);
  report_device_text();
  return !launch.has_trapped;
}

}  // namespace hipwb
