#include <cuda_runtime.h>
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda_pipeline.h>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda/std/array>
#include <cuda/std/limits>
#include <cuda/std/tuple>
#include <cuda/std/utility>

#include "report.h"

namespace cg = cooperative_groups;

struct Pair { int key, value; };
struct Triple {
  int count, sum, bits;
  __host__ __device__ bool operator==(const Triple &other) const { return count == other.count; }
};

struct Totals {
  cuda::atomic<Pair, cuda::thread_scope_device> pair;
  cuda::atomic<Triple, cuda::thread_scope_device> triple;
  cuda::atomic<int, cuda::thread_scope_device> count;
  cuda::std::atomic<unsigned> bits;
  float sum;
  long long lowest;
};

__global__ void contend(Totals *totals) {
  const int t = threadIdx.x;
  for (Pair seen = totals->pair.load(); !totals->pair.compare_exchange_weak(seen, {seen.key + 1, seen.value - t});) {}
  Triple seen = totals->triple.load();
  while (t % 8 == 0 && !totals->triple.compare_exchange_strong(seen, {seen.count + 1, seen.sum + t, seen.bits | t})) {}
  ++totals->count, totals->count -= 3;
  totals->bits.fetch_xor(threadIdx.x * 2654435761u, cuda::std::memory_order_relaxed);
  cuda::atomic_ref<float, cuda::thread_scope_device>(totals->sum).fetch_add(threadIdx.x);
  cuda::atomic_ref<long long>(totals->lowest).fetch_min(-5000000000ll * threadIdx.x, cuda::memory_order_acq_rel);
}

__global__ void look(Report *report, Totals *totals) {
  int expected = 5;
  const Pair pair = totals->pair.exchange({1, 2});
  const Triple triple = totals->triple.exchange({3, 4, 5});
  KEEP(pair.key), KEEP(pair.value), KEEP(triple.count), KEEP(triple.sum), KEEP(triple.bits), KEEP(totals->triple.load().sum);
  KEEP(totals->count.compare_exchange_strong(expected, 1)), KEEP(expected), KEEP(totals->count.exchange(4) + totals->count);
  KEEP(totals->bits.load()), KEEP(totals->sum), KEEP(totals->lowest);
  KEEP(cuda::std::get<1>(cuda::std::make_tuple(1, cuda::std::numeric_limits<short>::max())));
  for (int second = 1; second < 4; second++) {
    cuda::std::array<int, 3> a = {1, 2, 3}, b = {1, second, 3};
    KEEP(a == b), KEEP(a != b), KEEP(a < b), KEEP(a <= b), KEEP(a > b), KEEP(a >= b);
    cuda::std::swap(a[0], b[2]);
    KEEP(cuda::std::exchange(a[0], 7)), KEEP(a[0]), KEEP(b[2]);
  }
}

__global__ void copies(Report *report, const int *cells) {
  __shared__ __align__(16) int tile[2][128];
  __shared__ cuda::barrier<cuda::thread_scope_block> all;
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> unified, parted;
  const auto block = cg::this_thread_block();
  const unsigned t = threadIdx.x;
  if (t == 0) init(&all, block.size());
  block.sync();
  for (int round = 0; round < 3; round++) {
    cuda::memcpy_async(block, tile[0], cells + 128 * round, cuda::aligned_size_t<16>(sizeof tile[0]), all);
    all.arrive_and_wait();
    KEEP(tile[0][127 - t]);
    all.wait(all.arrive());
  }

  auto pipe = cuda::make_pipeline(block, &unified);
  for (int fetched = 0, used = 0; used < 4; used++) {
    for (; fetched < 4 && fetched < used + 2; fetched++) {
      pipe.producer_acquire();
      cuda::memcpy_async(block, tile[fetched % 2], cells + 128 * fetched, sizeof tile[0], pipe);
      pipe.producer_commit();
    }
    pipe.consumer_wait();
    KEEP(tile[used % 2][127 - t]);
    pipe.consumer_release();
  }
  block.sync();

  auto roles = cuda::make_pipeline(block, &parted, t < 64 ? cuda::pipeline_role::producer : cuda::pipeline_role::consumer);
  for (int round = 0; round < 4; round++) {
    if (t < 64) {
      roles.producer_acquire();
      cuda::memcpy_async(&tile[round % 2][t], cells + 64 * round + t, sizeof(int), roles);
      roles.producer_commit();
    } else {
      roles.consumer_wait();
      KEEP(tile[round % 2][127 - t]);
      roles.consumer_release();
    }
  }
  block.sync();

  cg::memcpy_async(block, tile[0], cells + 1, sizeof tile[0]);
  cg::wait(block);
  __pipeline_memcpy_async(&tile[1][t], cells + t, 4, t % 3);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  KEEP(tile[0][127 - t] ^ 3u * tile[1][t]);
}

int main() {
  Report *report = new_report();
  Totals *totals;
  int *cells;
  if (cudaMalloc(&totals, sizeof(Totals)) != cudaSuccess || cudaMemset(totals, 0, sizeof(Totals)) != cudaSuccess) return 2;
  if (cudaMallocManaged(&cells, 512 * sizeof(int)) != cudaSuccess) return 2;
  for (unsigned at = 0; at < 512; at++) cells[at] = at * 2654435761u;
  contend<<<2, 96>>>(totals);
  look<<<1, 1>>>(report, totals);
  copies<<<1, 128>>>(report, cells);
  return print(report);
}
