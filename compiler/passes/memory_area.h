// Hands out aligned places in a block of memory.
#pragma once

#include <llvm/Support/Alignment.h>

#include <algorithm>
#include <cstdint>

namespace weft::compiler {

class MemoryArea {
 public:
  // Returns the offset.
  uint64_t add(uint64_t bytes, llvm::Align alignment) {
    alignment_ = std::max(alignment_, alignment);
    const uint64_t offset = llvm::alignTo(end_, alignment);
    end_ = offset + bytes;
    return offset;
  }

  llvm::Align alignment() const { return alignment_; }
  // Padded, so that areas can follow each other.
  uint64_t bytes() const { return llvm::alignTo(end_, alignment_); }

 private:
  uint64_t end_ = 0;
  llvm::Align alignment_;
};

}  // namespace weft::compiler
