// Judges reads of global memory that find abi::kUnwrittenPattern, and notes the writes that put it there. Any address
// will do: memory that is not in allocations.h counts as written.
#pragma once

#include <cstdint>
#include <map>

#include "runtime/check/allocations.h"
#include "runtime/check/stray_pointers.h"

namespace weft::check {

// For one thread, while one command runs.
class UnwrittenMemory {
 public:
  // Whether all of the words are unwritten that a number of this size lies in.
  bool is_unwritten(uint64_t address, uint64_t bytes);
  // Other threads may be updating it atomically.
  bool zero_if_unwritten(uint64_t address, uint64_t bytes);
  Region region_at(uint64_t address);

  void note_write(uint64_t address, uint64_t bytes);
  // After the copy. `from` is 0 for a source that counts as written.
  void note_copy(uint64_t from, uint64_t to, uint64_t bytes);

 private:
  struct Place {
    Contents* contents = nullptr;
    uint64_t offset = 0;
    uint64_t size = 0;  // Of the allocation.
  };

  Place find(uint64_t address);

  std::map<uint64_t, KnownAllocation> met_;  // By their ends.
};

// Code without checks may write the allocation at this address from now on, or any allocation.
void expect_unseen_writes(const std::byte* address);
void expect_unseen_writes_anywhere();

}  // namespace weft::check
