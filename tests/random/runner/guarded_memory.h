// A buffer's host memory, with one end against a page that faults.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <system_error>

namespace weft::random {

class GuardedMemory {
 public:
  GuardedMemory(size_t size, bool guard_start) {
    const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
    const size_t usable = (size + page - 1) / page * page;
    mapped_ = usable + 2 * page;
    void* mapping = mmap(nullptr, mapped_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mapping_ = static_cast<std::byte*>(mapping);
    if (mapping == MAP_FAILED || mprotect(mapping_ + page, usable, PROT_READ | PROT_WRITE) != 0) {
      throw std::system_error(errno, std::generic_category(), "mapping a buffer");
    }
    data_ = mapping_ + page + (guard_start ? 0 : usable - size);
  }
  GuardedMemory(const GuardedMemory&) = delete;
  GuardedMemory& operator=(const GuardedMemory&) = delete;
  ~GuardedMemory() { munmap(mapping_, mapped_); }

  std::byte* data() const { return data_; }

 private:
  std::byte* mapping_;
  size_t mapped_;
  std::byte* data_;
};

}  // namespace weft::random
