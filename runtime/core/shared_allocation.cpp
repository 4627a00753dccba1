#include "runtime/core/shared_allocation.h"

#include <pthread.h>

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <shared_mutex>
#include <utility>

#include "process/forks.h"
#include "runtime/watch/observer.h"

namespace weft::core {
namespace {

struct Directory {
  std::shared_mutex mutex;
  // In descending order, so that lower_bound finds the last allocation that starts at or before an address.
  std::map<const void*, std::shared_ptr<SharedAllocation>, std::greater<>> by_start;
};

// Spares applications without shared memory the lock.
std::atomic<bool> any_was_allocated = false;

Directory& directory() {
  static auto* const kDirectory = new Directory;
  // A forked child keeps the allocations.
  [[maybe_unused]] static const int kWatchingForks =
      pthread_atfork([] { kDirectory->mutex.lock(); }, [] { kDirectory->mutex.unlock(); },
                     [] { process::release_in_child(kDirectory->mutex); });
  return *kDirectory;
}

}  // namespace

SharedAllocation::SharedAllocation(Context& context, size_t size, Sharing sharing)
    : Memory(context, {.flags = CL_MEM_READ_WRITE, .size = size, .alignment = sharing.alignment}),
      sharing_(std::move(sharing)),
      users_(is_usm() ? std::make_shared<PendingCommands>() : nullptr) {}

void* SharedAllocation::allocate(Context& context, size_t size, Sharing sharing) {
  const auto allocation = std::make_shared<SharedAllocation>(context, size, std::move(sharing));
  any_was_allocated.store(true, std::memory_order_relaxed);
  const std::scoped_lock lock(directory().mutex);
  directory().by_start.emplace(allocation->data(), allocation);
  return allocation->data();
}

void SharedAllocation::free() const {
  // The last reference may take the context with it, whose callbacks must not run under the lock.
  const std::shared_ptr<const Memory> alive = shared_from_this();
  for (watch::Observer* observer : watch::observers()) observer->freed(data());
  const std::scoped_lock lock(directory().mutex);
  directory().by_start.erase(data());
}

std::shared_ptr<SharedAllocation> SharedAllocation::containing(const void* address) {
  if (!any_was_allocated.load(std::memory_order_relaxed)) return nullptr;
  const std::shared_lock lock(directory().mutex);
  const auto found = directory().by_start.lower_bound(address);
  if (found == directory().by_start.end()) return nullptr;
  const void* end = found->second->data() + found->second->size();
  return std::less()(address, end) ? found->second : nullptr;
}

bool SharedAllocation::is_fine_grained() const {
  return is_usm() ? sharing_.usm_type != CL_MEM_TYPE_DEVICE_INTEL
                  : (sharing_.flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0;
}

}  // namespace weft::core
