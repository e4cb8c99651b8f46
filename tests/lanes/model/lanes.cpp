// Runs a kernel's threads as wavefronts of LANES lanes, in lockstep.
//
// Programs are compiled without optimisation, and with a callback at each basic block, load and store. There a thread
// stops. Of a wavefront's threads, those that are earliest in the program go on together while the others wait, which
// is how the hardware's lanes diverge and meet again.
#include <hip/hip_runtime.h>
#include <setjmp.h>
#include <ucontext.h>

#include <algorithm>
#include <cstdio>
#include <vector>

dim3 threadIdx, blockIdx, blockDim, gridDim;

namespace {

constexpr size_t kStackBytes = 1 << 16;
constexpr long kStepsUntilHung = 60000;

struct Thread {
  dim3 index;
  unsigned lane = 0;
  enum { running, at_barrier, done } state = running;
  std::vector<void *> place;  // return addresses, outermost first
  std::vector<char> stack = std::vector<char>(kStackBytes);
  void *first_frame = nullptr;
  int offered = 0;
  jmp_buf saved;
};

Thread *current;
jmp_buf scheduler;
const std::function<void()> *body;
bool is_alone;
int offers[LANES];
unsigned long long votes;

__attribute__((noinline)) void stop() {
  current->place.clear();
  for (void **frame = (void **)__builtin_frame_address(0); frame != current->first_frame; frame = (void **)frame[0])
    current->place.push_back(frame[1]);
  std::reverse(current->place.begin(), current->place.end());
  if (!_setjmp(current->saved)) _longjmp(scheduler, 1);
}

void enter() {
  current->first_frame = __builtin_frame_address(0);
  (*body)();
  current->state = Thread::done;
  _longjmp(scheduler, 1);
}

__attribute__((noinline)) void resume(Thread &thread) {
  current = &thread, threadIdx = thread.index;
  if (!_setjmp(scheduler)) {
    if (thread.first_frame) _longjmp(thread.saved, 1);
    ucontext_t context;
    getcontext(&context);
    context.uc_stack = {thread.stack.data(), 0, kStackBytes};
    makecontext(&context, enter, 0);
    setcontext(&context);
  }
  current = nullptr;
}

// Whether any lane could run.
bool step(Thread *first, Thread *last) {
  std::vector<Thread *> earliest;
  for (Thread *thread = first; thread != last; thread++) {
    if (thread->state != Thread::running) continue;
    if (!earliest.empty() && thread->place < earliest[0]->place) earliest.clear();
    if (earliest.empty() || thread->place == earliest[0]->place) earliest.push_back(thread);
  }
  std::fill(offers, offers + LANES, votes = 0);
  for (Thread *thread : earliest) offers[thread->lane] = thread->offered, votes |= (thread->offered ? 1ull : 0) << thread->lane;
  for (Thread *thread : earliest) resume(*thread);
  return !earliest.empty();
}

void run_block() {
  std::vector<Thread> threads(blockDim.x * blockDim.y * blockDim.z);
  is_alone = threads.size() == 1;
  for (unsigned i = 0; i < threads.size(); i++) {
    threads[i].index = {i % blockDim.x, i / blockDim.x % blockDim.y, i / blockDim.x / blockDim.y};
    threads[i].lane = i % LANES;
  }
  for (long steps = 0; steps < kStepsUntilHung; steps++) {
    bool ran = false;
    for (size_t i = 0; i < threads.size(); i += LANES) ran |= step(&threads[i], threads.data() + std::min(i + LANES, threads.size()));
    if (ran) continue;
    for (Thread &thread : threads)
      if (thread.state == Thread::at_barrier) thread.state = Thread::running, ran = true;
    if (!ran) return;
  }
  puts("the kernel hangs");
  exit(3);
}

void before_access(void *address) {
  if (current && !is_alone && size_t((char *)address - current->stack.data()) >= kStackBytes) stop();
}

}  // namespace

void lanes::launch(dim3 grid, dim3 block, const std::function<void()> &kernel) {
  gridDim = grid, blockDim = block, body = &kernel;
  for (unsigned i = 0; i < grid.x * grid.y * grid.z; i++) {
    blockIdx = {i % grid.x, i / grid.x % grid.y, i / grid.x / grid.y};
    run_block();
  }
}

int lanes::permute(int word, unsigned source) { return current->offered = word, stop(), offers[source % LANES]; }
unsigned long long __ballot(int vote) { return current->offered = vote, stop(), votes; }
unsigned __lane_id() { return current->lane; }
void __syncthreads() { current->state = Thread::at_barrier, stop(); }

extern "C" {
void __sanitizer_cov_trace_pc() { before_access(nullptr); }
#define ON_ACCESS(bytes)                                                      \
  void __sanitizer_cov_load##bytes(void *address) { before_access(address); } \
  void __sanitizer_cov_store##bytes(void *address) { before_access(address); }
ON_ACCESS(1) ON_ACCESS(2) ON_ACCESS(4) ON_ACCESS(8) ON_ACCESS(16)
}
