#include "scheduler/shared_range.h"

#include <algorithm>

namespace weft::scheduler {
namespace {

constexpr unsigned kCrewsWokenByMember = 3;
// Shares of a part. Chunks shrink towards its end, so that members finish together.
constexpr uint64_t kLargestChunks = 16;
constexpr uint64_t kSmallestChunks = 256;
constexpr uint64_t kChunksOfRest = 4;
// An index that waits for its neighbour gains only if another thread has that one. Tiny ones do not repay it.
constexpr uint64_t kUnitsInOrderedChunk = 64;

constexpr auto kRelaxed = std::memory_order_relaxed;

}  // namespace

SharedRange::SharedRange(const Workload& work, const Lineup& lineup, uint64_t least_chunk)
    : lineup_(lineup), stocks_(lineup.tree.size()) {
  const uint64_t length = work.count() / lineup.parts;
  const uint64_t rest = work.count() % lineup.parts;
  smallest_chunk_ = std::max(length / kSmallestChunks, least_chunk);
  largest_chunk_ = std::max(length / kLargestChunks, smallest_chunk_);
  // With one part, the lowest index that is not done always has a thread, whoever else comes.
  if (work.is_in_order) smallest_chunk_ = largest_chunk_ = std::max<uint64_t>(kUnitsInOrderedChunk / work.weight, 1);
  uint64_t first = work.first;
  for (uint64_t count = 1; count <= lineup.parts; ++count) {
    Stock& part = stocks_[count - 1];
    part.next.store(first, kRelaxed);
    part.end =
        work.is_in_order ? work.end : work.first + count * length + (count * rest + lineup.parts - 1) / lineup.parts;
    first = part.end;
  }
}

SharedRange::Member::Member(SharedRange& range, unsigned part)
    : range_(range), lineup_(range.lineup_), own_part_(part), current_part_(part) {
  advance = [](Chunks* chunks) noexcept {
    auto& member = static_cast<Member&>(*chunks);
    if (!member.take_chunk()) return false;
    member.wake_next_crew();
    return true;
  };
}

// Only a member that has a chunk wakes others, so none does so after the range has ended.
bool SharedRange::Member::start() {
  if (!take_chunk()) return false;
  for (unsigned woken = 0; woken < kCrewsWokenByMember && wake_next_crew();) ++woken;
  return true;
}

bool SharedRange::Member::take_chunk() {
  for (unsigned cluster = own_part_; !is_done_ && !take_from(current_part_);) {
    if (const std::optional<unsigned> part = find_part(cluster)) {
      current_part_ = *part;
    } else {
      is_done_ = cluster == lineup_.root();
      cluster = lineup_.tree[cluster].parent;
    }
  }
  return !is_done_;
}

bool SharedRange::Member::take_from(unsigned part) {
  Stock& stock = range_.stocks_[part];
  for (uint64_t start = stock.next.load(kRelaxed); start < stock.end;) {
    const uint64_t left = stock.end - start;
    const uint64_t size =
        std::min(left, std::clamp(left / kChunksOfRest, range_.smallest_chunk_, range_.largest_chunk_));
    if (!stock.next.compare_exchange_weak(start, start + size, kRelaxed)) continue;
    first = start;
    end = start + size;
    indices_taken_ += size;
    return true;
  }
  return false;
}

// Members start at different children, so that they do not all turn to one part.
std::optional<unsigned> SharedRange::Member::find_part(unsigned cluster) {
  Stock& stock = range_.stocks_[cluster];
  ++probes_;
  if (stock.next.load(kRelaxed) >= stock.end) return std::nullopt;
  if (cluster < lineup_.parts) return cluster;
  const std::vector<unsigned>& children = lineup_.tree[cluster].children;
  for (size_t step = 0; step < children.size(); ++step) {
    if (const std::optional<unsigned> part = find_part(children[(own_part_ + step) % children.size()])) return part;
  }
  stock.next.store(stock.end, kRelaxed);
  return std::nullopt;
}

bool SharedRange::Member::wake_next_crew() {
  if (range_.next_call_.load(kRelaxed) >= lineup_.calls.size()) return false;
  const size_t turn = range_.next_call_.fetch_add(1, kRelaxed);
  if (turn < lineup_.calls.size()) range_.wake(lineup_.calls[turn]);
  return true;
}

}  // namespace weft::scheduler
