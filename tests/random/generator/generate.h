// Makes a random kernel from a seed.
#pragma once

#include "tests/random/oracle/interpreter.h"
#include "tests/random/tree/tree.h"

namespace weft::random {

struct Case {
  Program program;
  Expectation expectation;
};

// A `portable` kernel keeps clear of what other platforms get wrong or need not support: returns before a barrier,
// and `restrict` on memory that is shared through one.
//
// Trees are built to be free of races and undefined behaviour, so Undefined from here is a fault in the generator.
Case generate(uint64_t seed, bool portable);

}  // namespace weft::random
