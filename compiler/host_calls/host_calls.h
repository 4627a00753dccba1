// The functions of Weft's own that kernels call: for printf, pipes and device-side enqueue.
#pragma once

#include <vector>

#include "compiler/library/library.h"

namespace weft::compiler {

std::vector<HostSymbol> host_call_symbols();

}  // namespace weft::compiler
