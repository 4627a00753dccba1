// The checks and effects of the clSetKernel* calls, which an update of a recorded launch shares.
#pragma once

#include <CL/cl.h>

#include <cstddef>

#include "runtime/core/kernel.h"

namespace weft::api {

void set_argument(core::Kernel& kernel, cl_uint index, size_t size, const void* value);
void set_pointer(core::Kernel& kernel, cl_uint index, const void* pointer);
void set_exec_info(core::Kernel& kernel, cl_kernel_exec_info name, size_t size, const void* value);

// Throws CL_INVALID_ARG_INDEX.
const compiler::ArgumentInfo& argument_at(const core::Kernel& kernel, cl_uint index);

}  // namespace weft::api
