// Calls a kernel's code on any thread, with what it needs there: memory of the thread's own, enough stack, and
// OpenCL's floating-point state.
#pragma once

#include "runtime/base/kernel_call.h"

namespace weft::launch {

// Runs all the chunks. Throws CL_OUT_OF_RESOURCES if the memory cannot be had.
void run_groups(const KernelCall& call, abi::Chunks& groups);

}  // namespace weft::launch
