// How the interpreter refuses a tree that has no single right answer.
#pragma once

#include <stdexcept>

namespace weft::random {

struct Undefined : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct TooLong : Undefined {
  TooLong() : Undefined("too long a run") {}
};

inline void require_defined(bool holds, const char* otherwise) {
  if (!holds) throw Undefined(otherwise);
}

}  // namespace weft::random
