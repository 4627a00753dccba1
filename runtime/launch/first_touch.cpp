#include "runtime/launch/first_touch.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <functional>

#include "runtime/base/limits.h"

namespace weft::launch {
namespace {

constexpr size_t kLeastPlacedBytes = 4 * kMiB;
// A larger buffer may be a pool, most of which should stay without pages.
constexpr size_t kMostBytesForItem = 16;
constexpr uint64_t kNanosecondsForPage = 500;
// MADV_POPULATE_WRITE, which the headers of older systems lack.
constexpr int kPopulateForWriting = 23;

}  // namespace

void place_new_pages(scheduler::Team& team, const LaunchView& launch) {
  for (const BoundMemory& bound : launch.arguments.memory) {
    const Storage& memory = *bound.memory;
    const bool may_fill = !memory.is_read_only && !launch.kernel.arguments[bound.index].is_const &&
                          memory.size / kMostBytesForItem <= volume(launch.range.global_size);
    if (memory.size < kLeastPlacedBytes || memory.is_the_hosts || !may_fill || !team.spans_nodes()) continue;
    const uint64_t page_bytes = getpagesize();
    const auto start = reinterpret_cast<uintptr_t>(memory.data);
    const scheduler::Workload pages{
        .first = divide_up(start, page_bytes), .end = (start + memory.size) / page_bytes, .bytes = memory.size};
    const auto address = [&](uint64_t page) { return reinterpret_cast<void*>(page * page_bytes); };
    unsigned char is_resident = 1;
    mincore(address(pages.first + pages.count() / 2), page_bytes, &is_resident);
    if ((is_resident & 1) != 0) continue;
    const auto bring_in = [&](abi::Chunks& chunks) {
      do {
        madvise(address(chunks.first), (chunks.end - chunks.first) * page_bytes, kPopulateForWriting);
      } while (chunks.next());
    };
    team.share(pages, pages.count() * kNanosecondsForPage, std::cref(bring_in));
  }
}

}  // namespace weft::launch
