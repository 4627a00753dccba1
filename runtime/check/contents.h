// Knows which words of one allocation nothing has written. They hold abi::kUnwrittenPattern, so whoever writes them,
// and by whatever means, need not say so, and a copy of them is unwritten too. Only a write of those very bits is
// noted.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>

namespace weft::check {

class Contents {
 public:
  static constexpr uint64_t kWordBytes = sizeof(uint32_t);

  // Fills the bytes, which start at a whole word. It does not keep them alive.
  explicit Contents(std::span<std::byte> bytes);

  // False past the end.
  bool is_unwritten(uint64_t word) const;
  void note_written(uint64_t word);

  // Whether the host, or other code without checks, may write it. Such code may write the pattern by chance.
  std::atomic<bool> has_unseen_writers = false;

 private:
  const std::span<const std::byte> bytes_;
  // A bit for each word. Few are ever set, so most of their pages are never touched.
  const std::unique_ptr<uint8_t, decltype(&std::free)> noted_;
};

}  // namespace weft::check
