#include "runtime/core/allocation.h"

#include <algorithm>
#include <atomic>

#include "runtime/base/arithmetic.h"
#include "runtime/base/error.h"
#include "runtime/base/limits.h"
#include "target/target.h"

namespace weft::core {
namespace {

constexpr size_t kHugePageBytes = 2 * kMiB;
constexpr size_t kStaggeredBytes = 32 * kKiB;
// Kernels written for GPUs often stray a little past the end. That must not reach the host's heap.
constexpr size_t kTailBytes = 256;

// Arrays that are walked together and start at the same offset in a page evict each other from the cache, and their
// loads wait for each other's stores. So successive allocations start at different offsets. Huge pages also fix the
// address bits that choose a set in the outer caches, so there the step is larger.
size_t next_offset(size_t bytes) {
  constexpr size_t kOffsets = 16;
  constexpr size_t kStep = target::kPageBytes / kOffsets;
  static std::atomic<size_t> allocations = 0;
  if (bytes < kStaggeredBytes) return 0;
  const size_t turn = allocations.fetch_add(5, std::memory_order_relaxed) % kOffsets;
  return turn * (bytes < kHugePageBytes ? kStep : kStep + target::kPageBytes);
}

}  // namespace

Allocation::Allocation(size_t bytes, size_t least_alignment) {
  least_alignment = std::max(least_alignment, kBufferAlignment);
  const size_t offset = next_offset(bytes) & ~(least_alignment - 1);
  const size_t used = offset + bytes + kTailBytes;
  const bool huge = bytes >= kHugePageBytes;
  const size_t staggered_alignment = huge ? kHugePageBytes : target::kPageBytes;
  const size_t alignment = bytes < kStaggeredBytes ? least_alignment : std::max(least_alignment, staggered_alignment);
  size_t room = used + alignment;
  const bool is_mapped = huge || alignment >= kHugePageBytes;
  if (is_mapped) {
    pages_ = Pages(room);
  } else {
    block_.reset(std::malloc(room));
  }
  void* start = is_mapped ? pages_.data() : block_.get();
  require(start != nullptr, CL_MEM_OBJECT_ALLOCATION_FAILURE, "there is no room for ", bytes, " bytes");
  std::align(alignment, used, start, room);
  if (huge) madvise(start, round_up(used, target::kPageBytes), MADV_HUGEPAGE);
  data_ = static_cast<std::byte*>(start) + offset;
}

}  // namespace weft::core
