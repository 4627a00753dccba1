// The host functions behind builtins/device_enqueue.cpp. Each takes the launch, and calls its abi::DeviceCalls.
#pragma once

#include <vector>

#include "compiler/library/library.h"

namespace weft::compiler {

std::vector<HostSymbol> device_call_symbols();

}  // namespace weft::compiler
