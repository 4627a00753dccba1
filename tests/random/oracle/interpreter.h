// Works out a program's result from its tree, with no compiler involved. In each group, every work-item runs up to its
// next barrier before any goes past it.
//
// Where work-items can see the order of their atomics or locks, the program runs again with that order reversed, and
// must give the same result. That proves nothing, but a result that depends on the order seldom passes.
#pragma once

#include <vector>

#include "tests/random/tree/tree.h"

namespace weft::random {

struct Contents {
  std::vector<Bits> before;
  std::vector<Bits> after;

  bool operator==(const Contents&) const = default;
};

// One for each buffer.
using Expectation = std::vector<Contents>;

// Throws Undefined for a program with a race or undefined behaviour, and for one that runs too long. Counts the
// statements and branches that ran in `steps`, if given.
Expectation interpret(const Program& program, int64_t* steps = nullptr);

}  // namespace weft::random
