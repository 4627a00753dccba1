// Calls a kernel's code on any thread, with what it needs there: memory of the thread's own, enough stack, and
// OpenCL's floating-point state.
#pragma once

#include <cstddef>
#include <cstdint>

#include "abi/launch.h"

namespace weft::launch {

struct KernelCall {
  abi::KernelEntry entry = nullptr;
  const abi::Launch* launch = nullptr;
  size_t scratch_bytes = 0;
  size_t stack_bytes = 0;
  bool flushes_denormals = false;
};

// Throws CL_OUT_OF_RESOURCES if the memory cannot be had.
void run_groups(const KernelCall& call, uint64_t first_group, uint64_t end_group);

}  // namespace weft::launch
