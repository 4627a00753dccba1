// The part of a range that one thread works through, a chunk at a time. Generated code reads these fields by offset.
#pragma once

#include <cstdint>

namespace weft::abi {

struct Chunks {
  // Moves on to the thread's next chunk. Once there is none, it stays false.
  bool next() { return advance(this); }

  // The current chunk, which is never empty.
  uint64_t first = 0;
  uint64_t end = 0;
  bool (*advance)(Chunks* chunks) noexcept = [](Chunks*) noexcept { return false; };
};

}  // namespace weft::abi
