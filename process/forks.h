// A forked child has none of its parent's threads, and whatever lock they held stays locked. So state that Weft's
// threads share is made anew in the child when it is first used there. The old state is never touched again.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <shared_mutex>

namespace weft::process {

// Differs between a process and each of its ancestors. Never 0.
uint32_t generation();

// A member of an object that outlives a fork.
class Renewal {
 public:
  Renewal() : generation_(generation()) {}
  // For an object that is yet to be made in any process.
  explicit constexpr Renewal(std::nullptr_t) {}

  bool is_due() const { return generation_.load(std::memory_order_acquire) != generation(); }

  // Calls `renew` once in each child. If that throws, the next call tries again. It must not need another renewal.
  void if_due(const auto& renew) {
    if (!is_due()) return;
    const std::scoped_lock lock(mutex());
    if (!is_due()) return;
    renew();
    generation_.store(generation(), std::memory_order_release);
  }

 private:
  static std::mutex& mutex();

  std::atomic<uint32_t> generation_ = 0;
};

// In the child, for a lock that the forking thread took. A writer's lock belongs to a thread id, and the child's
// differs, so unlocking it only tells ThreadSanitizer.
inline void release_in_child(std::shared_mutex& mutex) {
  mutex.unlock();
  std::construct_at(&mutex);
}

// The one T of this process. It is never destroyed, since threads may still use it during `exit`.
template <class T>
T& own() {
  static constinit Renewal renewal(nullptr);
  static constinit T* value = nullptr;
  renewal.if_due([] { value = new T; });
  return *value;
}

}  // namespace weft::process
