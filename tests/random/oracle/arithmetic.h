// What OpenCL C's operators and built-ins do to one component.
#pragma once

#include "tests/random/tree/tree.h"

namespace weft::random {

// `from` is the operands' type, and `to` the result's. Throws Undefined on division by zero and the like, and on
// signed overflow unless that `wraps`.
Bits compute(Op op, Type from, Scalar to, Bits a, Bits b = 0, Bits c = 0, bool wraps = false);

}  // namespace weft::random
