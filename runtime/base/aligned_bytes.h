// A copy of some bytes, aligned for any OpenCL type that fits in them. A few need no allocation.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <memory>
#include <span>

#include "abi/launch.h"

namespace weft {

class AlignedBytes {
 public:
  // Aligning by hand is several times faster than an aligned allocation.
  explicit AlignedBytes(std::span<const std::byte> bytes) : size_(bytes.size()) {
    if (size_ > kFewBytes) large_ = std::make_unique_for_overwrite<std::byte[]>(size_ + abi::kMaxAlignment);
    place();
    std::ranges::copy(bytes, data_);
  }
  AlignedBytes(const AlignedBytes& other) : AlignedBytes(std::span<const std::byte>(other.data_, other.size_)) {}
  AlignedBytes(AlignedBytes&& other) noexcept : size_(other.size_), large_(std::move(other.large_)) {
    place();
    if (!large_) std::copy_n(other.data_, size_, data_);
  }

  std::byte* data() const { return data_; }

 private:
  static constexpr size_t kFewBytes = 64;

  void place() {
    void* start = large_ ? large_.get() : few_.data();
    const size_t alignment = std::min(std::bit_floor(size_ | 1), abi::kMaxAlignment);
    size_t room = size_ + alignment;
    data_ = static_cast<std::byte*>(std::align(alignment, size_, start, room));
  }

  size_t size_;
  std::unique_ptr<std::byte[]> large_;  // NOLINT(modernize-avoid-c-arrays)
  std::byte* data_ = nullptr;
  std::array<std::byte, 2 * kFewBytes> few_;
};

}  // namespace weft
