// The rules for cl_mem_flags and properties, which buffers and images share.
#pragma once

#include <CL/cl.h>

#include "runtime/core/memory.h"

namespace weft::api {

// Each throws CL_INVALID_VALUE for unknown or contradictory flags.
void check_memory_flags(cl_mem_flags flags);
void check_map_flags(cl_map_flags flags);
void check_migration_flags(cl_mem_migration_flags flags);

// The request for an object with bytes of its own or the host's; the caller adds type and size.
core::MemoryRequest request_storage(const cl_mem_properties* properties, cl_mem_flags flags, void* host_pointer);

// The flags of an object that shares the bytes of `parent`.
cl_mem_flags inherit_flags(const core::Memory& parent, cl_mem_flags flags);

// The largest memory object that some device of the context takes.
size_t max_allocation_bytes(const core::Context& context);

}  // namespace weft::api
