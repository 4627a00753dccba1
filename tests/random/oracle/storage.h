// The interpreter's memory: one buffer or array, which refuses races, stray accesses and reads of what nobody wrote.
#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "tests/random/tree/tree.h"

namespace weft::random {

// No buffer holds more scalars than this.
inline constexpr int64_t kMaxCells = 1 << 17;

// Who makes an access, after how many barriers, and under which lock.
struct Visitor {
  int group = 0;
  int phase = 0;
  int item = 0;
  const void* lock = nullptr;
};

// A cell is one scalar; a vector takes several.
class Storage {
 public:
  explicit Storage(const Buffer& buffer);
  Storage(Type pointer, int64_t length, bool zeroed);

  Bits read(int64_t cell, Visitor visitor);
  void write(int64_t cell, Bits bits, Visitor visitor);
  // Returns the old value.
  Bits update(int64_t cell, Update how, Bits operand, Visitor visitor);
  // A read that may meet others' atomics.
  Bits read_atomically(int64_t cell, Visitor visitor);
  // Returns what names the lock. Work-items run one at a time, so it must be free.
  const void* take_lock(int64_t cell, Lock lock, Visitor visitor);

  // Notes a pointer to `cell`, which may be at the end, or up to `slack` elements beyond either end.
  void reach(int64_t cell, int slack = 0);

  // A buffer's cells, as far as they were reached.
  std::vector<Bits> initial_contents() const;
  std::vector<Bits> contents() const;

 private:
  // All accesses of one sort to a cell. A field is kSeveral once they differ in it.
  struct Visits {
    int sort;
    Visitor visitor;
  };
  struct Cell {
    std::optional<Bits> bits;
    std::vector<Visits> visits;
  };

  std::optional<Bits> initial(int64_t cell) const;
  Cell& visit(int64_t cell, int sort, Visitor visitor);

  Type type_;
  int64_t limit_;
  int64_t extent_;
  std::optional<uint64_t> seed_;
  std::optional<Bits> fill_;
  int spare_ = 0;
  std::unordered_map<int64_t, Cell> cells_;
};

}  // namespace weft::random
