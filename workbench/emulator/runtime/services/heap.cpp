// malloc and free in kernels.
//
// An allocation of its own takes a page, so small blocks share slabs. An access from one into the next goes unseen.
#include <map>
#include <mutex>
#include <vector>

#include "../abi.h"
#include "../core/faults.h"
#include "../core/memory.h"

namespace hipwb::services {
namespace {

constexpr size_t smallest_block = 16, largest_shared_block = page_bytes / 2, slab_bytes = 1 << 20;

struct Slab {
  size_t block_bytes;
  std::vector<bool> is_taken;
};

class Heap {
 public:
  void *take(size_t size) {
    if (size > largest_shared_block) return size <= PTRDIFF_MAX ? allocate(size, MemoryKind::heap) : nullptr;
    size_t block_bytes = smallest_block;
    while (block_bytes < size) block_bytes *= 2;

    std::lock_guard lock(mutex_);
    std::vector<char *> &free_blocks = free_blocks_[block_bytes];
    if (free_blocks.empty() && !add_slab(block_bytes)) return nullptr;
    char *block = free_blocks.back();
    free_blocks.pop_back();
    auto &[start, slab] = *slab_of(block);
    slab.is_taken[(block - start) / block_bytes] = true;
    return block;
  }

  // False unless malloc has given out that address.
  bool give_back(char *block) {
    std::lock_guard lock(mutex_);
    auto found = slab_of(block);
    if (found == slabs_.end()) {
      std::optional<Allocation> allocation = allocation_at(block);
      return allocation && allocation->kind == MemoryKind::heap && release(block);
    }
    auto &[start, slab] = *found;
    size_t offset = block - start;
    if (offset % slab.block_bytes || !slab.is_taken[offset / slab.block_bytes]) return false;
    slab.is_taken[offset / slab.block_bytes] = false;
    fill_as_unwritten(block, slab.block_bytes);
    free_blocks_[slab.block_bytes].push_back(block);
    return true;
  }

 private:
  bool add_slab(size_t block_bytes) {
    char *start = static_cast<char *>(allocate(slab_bytes, MemoryKind::heap));
    if (!start) return false;
    slabs_[start] = {block_bytes, std::vector<bool>(slab_bytes / block_bytes)};
    for (size_t end = slab_bytes; end; end -= block_bytes)
      free_blocks_[block_bytes].push_back(start + end - block_bytes);
    return true;
  }

  std::map<char *, Slab>::iterator slab_of(char *block) {
    auto found = slabs_.upper_bound(block);
    return found != slabs_.begin() && block < (--found)->first + slab_bytes ? found : slabs_.end();
  }

  std::mutex mutex_;
  std::map<char *, Slab> slabs_;
  std::map<size_t, std::vector<char *>> free_blocks_;  // by their size
};

// Never destroyed, as a program's destructors may launch kernels.
Heap &heap() {
  static Heap *heap = new Heap;
  return *heap;
}

}  // namespace

HIPWB_SERVICE uint64_t hipwb_dm_alloc(Caller, uint64_t size) {
  return size ? reinterpret_cast<uint64_t>(heap().take(size)) : 0;
}

HIPWB_SERVICE void hipwb_dm_dealloc(Caller caller, uint64_t address) {
  char *block = reinterpret_cast<char *>(address);
  if (!block || heap().give_back(block)) return;
  std::optional<Allocation> near = allocation_near(block);
  bool is_second_free = near && near->kind == MemoryKind::heap;
  Fault fault = is_second_free ? Fault::use_after_free : Fault::outside_allocation;
  if (is_new_fault(fault, caller)) fault_event(fault, caller).with("address", address).write();
}

}  // namespace hipwb::services
