// Works out a program's result from its tree, with no compiler involved. In each group, every work-item runs up to its
// next barrier before any goes past it.
#pragma once

#include <vector>

#include "tests/random/tree/tree.h"

namespace weft::random {

struct Contents {
  std::vector<Bits> before;
  std::vector<Bits> after;
};

// One for each buffer.
using Expectation = std::vector<Contents>;

// Throws Undefined for a program with a race or undefined behaviour, and for one that runs too long.
Expectation interpret(const Program& program);

}  // namespace weft::random
