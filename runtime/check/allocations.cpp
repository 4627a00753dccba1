#include "runtime/check/allocations.h"

#include <pthread.h>

#include <atomic>
#include <deque>
#include <iterator>
#include <map>
#include <mutex>

#include "runtime/base/limits.h"
#include "runtime/base/settings.h"

namespace weft::check {
namespace {

// Past either, the oldest go, but never the last to be freed.
constexpr uint64_t kMaxFreedBytes = 256 * kMiB;
constexpr size_t kMaxFreedAllocations = 1 << 16;

struct Entry {
  uint64_t bytes = 0;
  bool is_freed = false;
  std::shared_ptr<Contents> contents;
  std::weak_ptr<const void> owner;
};

struct Directory {
  std::mutex mutex;
  // Those whose owner has gone mean nothing, and none starts inside a live one.
  std::map<uint64_t, Entry> by_start;
  size_t sweep_size = 0;
  std::deque<KnownAllocation> freed;
  uint64_t freed_bytes = 0;
};

// Spares applications that free no shared memory the lock.
std::atomic<bool> any_was_freed = false;

Directory& directory() {
  static Directory* const kDirectory = [] {
    const auto unlock = [] { directory().mutex.unlock(); };
    pthread_atfork([] { directory().mutex.lock(); }, unlock, unlock);
    return new Directory;
  }();
  return *kDirectory;
}

}  // namespace

void add_allocation(std::span<std::byte> bytes, const std::shared_ptr<const void>& owner) {
  const auto contents = settings().checks.uninitialized ? std::make_shared<Contents>(bytes) : nullptr;
  const auto start = reinterpret_cast<uintptr_t>(bytes.data());
  Directory& all = directory();
  const std::scoped_lock lock(all.mutex);
  if (all.by_start.size() >= all.sweep_size) {
    std::erase_if(all.by_start, [](const auto& entry) { return entry.second.owner.expired(); });
    all.sweep_size = 2 * all.by_start.size() + 16;
  }
  all.by_start.erase(all.by_start.lower_bound(start), all.by_start.lower_bound(start + bytes.size()));
  all.by_start[start] = {.bytes = bytes.size(), .contents = contents, .owner = owner};
}

void keep_as_freed(uint64_t start) {
  const std::optional<KnownAllocation> allocation = allocation_at(start);
  if (!allocation || allocation->is_freed) return;
  Directory& all = directory();
  const std::scoped_lock lock(all.mutex);
  all.freed.push_back(*allocation);
  all.freed_bytes += allocation->bytes;
  all.by_start.at(start).is_freed = true;
  any_was_freed = true;
  while (all.freed.size() > 1 && (all.freed_bytes > kMaxFreedBytes || all.freed.size() > kMaxFreedAllocations)) {
    all.freed_bytes -= all.freed.front().bytes;
    all.freed.pop_front();
  }
}

std::optional<KnownAllocation> allocation_at(uint64_t address) {
  Directory& all = directory();
  const std::scoped_lock lock(all.mutex);
  const auto next = all.by_start.upper_bound(address);
  if (next == all.by_start.begin()) return std::nullopt;
  const auto& [start, entry] = *std::prev(next);
  std::shared_ptr<const void> owner = address - start < entry.bytes ? entry.owner.lock() : nullptr;
  if (!owner) return std::nullopt;
  return KnownAllocation{start, entry.bytes, entry.is_freed, entry.contents, std::move(owner)};
}

std::optional<KnownAllocation> freed_allocation_at(uint64_t address) {
  std::optional<KnownAllocation> allocation = any_was_freed ? allocation_at(address) : std::nullopt;
  return allocation && allocation->is_freed ? allocation : std::nullopt;
}

}  // namespace weft::check
