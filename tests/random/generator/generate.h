// Makes a random kernel from a seed.
#pragma once

#include "tests/random/oracle/interpreter.h"
#include "tests/random/tree/tree.h"

namespace weft::random {

struct Case {
  Program program;
  Expectation expectation;
};

// A `portable` kernel keeps clear of what other platforms get wrong or need not support: what Program::portable
// names, spin locks, and `restrict` on memory that is shared through a barrier.
//
// Trees are built to be free of races and undefined behaviour, so Undefined from here is a fault in the generator.
Case generate(uint64_t seed, bool portable);

// The same, but with a launch that is long enough to be timed.
Case generate_long(uint64_t seed, bool portable);

}  // namespace weft::random
