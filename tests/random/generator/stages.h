// Makes several launches of one kernel, each of which breaks a fact that held for the one before.
#pragma once

#include <vector>

#include "tests/random/generator/generate.h"

namespace weft::random {

// All have the same source. From one to the next, an integer argument, the number or size of the groups, the sizes of
// the buffers or their overlap changes. The last is the first again.
std::vector<Case> generate_stages(uint64_t seed, bool portable);

}  // namespace weft::random
