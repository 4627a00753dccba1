// Writes atomics, compare-exchange loops and locks as OpenCL C.
#pragma once

#include <string>

#include "tests/random/tree/tree.h"

namespace weft::random {

// An int or uint in memory, as text.
struct Word {
  std::string address;
  std::string space;
  std::string type;
  bool c11 = false;
};

// An atomic load with `c11`, and otherwise a volatile one.
std::string print_read(const Word& word);

// Whole statements. `result` is a variable for the old value, or empty.
std::string print_update(const Word& word, Update how, Spelling::Retry retry, const std::string& operand,
                         const std::string& result);
std::string print_locked(const Word& word, Lock lock, const std::string& guarded);

}  // namespace weft::random
