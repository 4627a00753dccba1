// All that a thread needs to run groups of a launch.
#pragma once

#include <cstddef>

#include "abi/launch.h"

namespace weft {

struct KernelCall {
  abi::KernelEntry entry = nullptr;
  const abi::Launch* launch = nullptr;
  size_t scratch_bytes = 0;
  size_t stack_bytes = 0;
  bool flushes_denormals = false;
};

}  // namespace weft
