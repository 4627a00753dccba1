// Which on-device queue is the default, for each device of a context.
#pragma once

#include <map>
#include <memory>
#include <mutex>

namespace weft::core {

class Device;
class DeviceQueue;

// Being the default does not keep a queue alive.
class DefaultQueues {
 public:
  // Null if there is none.
  std::shared_ptr<DeviceQueue> of(const Device& device) const {
    const std::scoped_lock lock(mutex_);
    const auto found = queues_.find(&device);
    return found == queues_.end() ? nullptr : found->second.lock();
  }

  // Makes `queue` the default unless there is one, and returns the default.
  std::shared_ptr<DeviceQueue> offer(const Device& device, const std::shared_ptr<DeviceQueue>& queue) {
    const std::scoped_lock lock(mutex_);
    if (std::shared_ptr<DeviceQueue> current = queues_[&device].lock()) return current;
    queues_[&device] = queue;
    return queue;
  }

  void replace(const Device& device, const std::shared_ptr<DeviceQueue>& queue) {
    const std::scoped_lock lock(mutex_);
    queues_[&device] = queue;
  }

 private:
  mutable std::mutex mutex_;
  std::map<const Device*, std::weak_ptr<DeviceQueue>> queues_;
};

}  // namespace weft::core
