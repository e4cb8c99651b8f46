// libcu++'s barriers and pipelines, for the AMD build. Their counts only ever grow, so an arrival has no branch that the
// lanes of a wavefront could be parted by. Two warps of one wavefront cannot wait for each other in different branches.
#pragma once

#ifdef __HIP__
#include "copies.h"
#include "libcu_atomic.h"

namespace hip_compat {

struct Arrivals {
  __host__ __device__ unsigned long long add(unsigned count) { return __atomic_fetch_add(&total, count, __ATOMIC_ACQ_REL); }
  __host__ __device__ void wait_for(unsigned long long wanted) const {
    while (__atomic_load_n(&total, __ATOMIC_ACQUIRE) < wanted) {
    }
  }
  unsigned long long total;
};

}  // namespace hip_compat

namespace cuda {

template <size_t kAlignment>
struct aligned_size_t {
  static constexpr size_t align = kAlignment;
  __host__ __device__ explicit constexpr aligned_size_t(size_t bytes) : value(bytes) {}
  __host__ __device__ constexpr operator size_t() const { return value; }
  size_t value;
};

template <thread_scope>
class barrier {
 public:
  using arrival_token = unsigned long long;  // the count at which its phase ends

  barrier() = default;
  barrier(const barrier &) = delete;
  __host__ __device__ explicit barrier(ptrdiff_t expected) : arrivals_{0}, expected_(expected) {}
  __host__ __device__ friend void init(barrier *own, ptrdiff_t expected) { own->arrivals_ = {0}, own->expected_ = expected; }

  __host__ __device__ arrival_token arrive(ptrdiff_t count = 1) { return (arrivals_.add(count) / expected_ + 1) * expected_; }
  __host__ __device__ void wait(arrival_token token) const { arrivals_.wait_for(token); }
  __host__ __device__ void arrive_and_wait() { wait(arrive()); }

 private:
  hip_compat::Arrivals arrivals_;
  unsigned expected_;
};

enum class pipeline_role { producer, consumer };

struct pipeline_stage {
  hip_compat::Arrivals produced, consumed;
};

template <thread_scope, unsigned char kStages>
struct pipeline_shared_state {
  pipeline_stage stages[kStages];
  unsigned producers;
};

template <thread_scope>
struct pipeline {
  __device__ void producer_acquire() { stages[head % count].consumed.wait_for(1ull * (head / count) * consumers); }
  __device__ void producer_commit() { stages[head++ % count].produced.add(1); }
  __device__ void consumer_wait() { stages[tail % count].produced.wait_for((tail / count + 1ull) * producers); }
  __device__ void consumer_release() { stages[tail++ % count].consumed.add(1); }

  pipeline_stage *stages;
  unsigned count, producers, consumers, head, tail;
};

template <>
struct pipeline<thread_scope_thread> {
  __device__ void producer_acquire() {}
  __device__ void producer_commit() {}
  __device__ void consumer_wait() {}
  __device__ void consumer_release() {}
  __device__ bool quit() { return true; }
};

__device__ inline pipeline<thread_scope_thread> make_pipeline() { return {}; }
template <unsigned char> __device__ inline void pipeline_consumer_wait_prior(pipeline<thread_scope_thread> &) {}

template <class Group, thread_scope kScope, unsigned char kStages>
__device__ inline pipeline<kScope> make_pipeline(const Group &group, pipeline_shared_state<kScope, kStages> *state) {
  if (group.thread_rank() == 0) *state = {};
  group.sync();
  return {state->stages, kStages, unsigned(group.size()), unsigned(group.size()), 0, 0};
}

template <class Group, thread_scope kScope, unsigned char kStages>
__device__ inline pipeline<kScope> make_pipeline(const Group &group, pipeline_shared_state<kScope, kStages> *state, size_t producers) {
  pipeline<kScope> made = make_pipeline(group, state);
  made.producers = producers, made.consumers -= producers;
  return made;
}

template <class Group, thread_scope kScope, unsigned char kStages>
__device__ inline pipeline<kScope> make_pipeline(const Group &group, pipeline_shared_state<kScope, kStages> *state, pipeline_role role) {
  pipeline<kScope> made = make_pipeline(group, state);
  atomicAdd(&state->producers, role == pipeline_role::producer);
  group.sync();
  made.producers = state->producers, made.consumers -= state->producers;
  return made;
}

// `Sync` is a barrier or a pipeline.
template <class Sync> __device__ inline void memcpy_async(void *to, const void *from, size_t bytes, Sync &) {
  hip_compat::copy_share(to, from, bytes);
}
template <class Group, class Sync>
__device__ inline void memcpy_async(const Group &group, void *to, const void *from, size_t bytes, Sync &) {
  hip_compat::copy_share(to, from, bytes, group.thread_rank(), group.size());
}

}  // namespace cuda
#endif
