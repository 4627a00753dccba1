// The host functions behind builtins/pipes.cpp.
#pragma once

#include <vector>

#include "compiler/library/library.h"

namespace weft::compiler {

std::vector<HostSymbol> pipe_symbols();

}  // namespace weft::compiler
