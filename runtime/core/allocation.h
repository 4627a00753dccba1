// The storage of a buffer or an image.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>

#include "runtime/base/pages.h"

namespace weft::core {

class Allocation {
 public:
  Allocation() = default;
  // Aligned to kBufferAlignment or a larger power of two, with no initial contents. Throws
  // CL_MEM_OBJECT_ALLOCATION_FAILURE.
  explicit Allocation(size_t bytes, size_t least_alignment = 0);

  std::byte* data() const { return data_; }

 private:
  struct Free {
    void operator()(void* block) const { std::free(block); }
  };

  std::unique_ptr<void, Free> block_;
  Pages pages_;
  std::byte* data_ = nullptr;
};

}  // namespace weft::core
