// Calls a kernel's code on any thread, with what it needs there: memory of the thread's own, enough stack, and
// OpenCL's floating-point state.
#pragma once

#include <cstdint>

#include "runtime/base/kernel_call.h"

namespace weft::launch {

// Throws CL_OUT_OF_RESOURCES if the memory cannot be had.
void run_groups(const KernelCall& call, uint64_t first_group, uint64_t end_group);

}  // namespace weft::launch
