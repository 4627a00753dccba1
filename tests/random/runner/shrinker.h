// Makes a failing kernel smaller, one edit at a time, for as long as it still fails.
#pragma once

#include <functional>

#include "tests/random/generator/generate.h"

namespace weft::random {

// `fails` sees only programs that the interpreter finds defined.
Case shrink(Case failing, const std::function<bool(const Case&)>& fails);

}  // namespace weft::random
