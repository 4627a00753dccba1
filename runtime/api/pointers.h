// The checks and commands that SVM and USM have in common. Any host address will do for either.
#pragma once

#include <CL/cl.h>

#include <cstddef>
#include <memory>

#include "runtime/api/submission.h"
#include "runtime/core/shared_allocation.h"

namespace weft::api {

void* allocate_shared(core::Context& context, size_t size, cl_uint alignment, core::Sharing sharing);

// The allocation for which `pointer` was returned. Throws CL_INVALID_VALUE.
std::shared_ptr<core::SharedAllocation> allocation_at(const core::Context& context, const void* pointer, bool is_usm);

// Throws CL_INVALID_VALUE if `pointer` is null, or if the bytes start in an allocation and do not end in it.
void check_pointer_range(const void* pointer, size_t bytes);

void enqueue_pointer_copy(Submission& submission, cl_command_type type, void* target, const void* source, size_t bytes,
                          cl_bool blocking);
void enqueue_pointer_fill(Submission& submission, cl_command_type type, void* target, const void* pattern,
                          size_t pattern_bytes, size_t bytes);

}  // namespace weft::api
