// The buffers of a context that kernels may reach by address: those of cl_ext_buffer_device_address that own their
// bytes, and so never overlap.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <utility>

namespace weft::core {

class Memory;

class AddressedBuffers {
 public:
  void add(const void* start, const void* end, std::weak_ptr<const Memory> buffer) {
    const std::scoped_lock lock(mutex_);
    by_start_[start] = {end, std::move(buffer)};
  }

  void remove(const void* start) {
    const std::scoped_lock lock(mutex_);
    by_start_.erase(start);
  }

  // Null if `address` is in none.
  std::shared_ptr<const Memory> containing(const void* address) const {
    const std::shared_lock lock(mutex_);
    const auto found = by_start_.lower_bound(address);
    return found != by_start_.end() && std::less()(address, found->second.end) ? found->second.buffer.lock() : nullptr;
  }

 private:
  struct Entry {
    const void* end;
    std::weak_ptr<const Memory> buffer;
  };

  mutable std::shared_mutex mutex_;
  std::map<const void*, Entry, std::greater<>> by_start_;
};

}  // namespace weft::core
