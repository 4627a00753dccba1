#include "runtime/api/pointers.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>

#include "runtime/api/boxes.h"
#include "runtime/api/entry.h"
#include "runtime/api/memory_flags.h"
#include "runtime/base/limits.h"

namespace weft::api {

using core::SharedAllocation;

void* allocate_shared(core::Context& context, size_t size, cl_uint alignment, core::Sharing sharing) {
  require(std::popcount(alignment) <= 1, CL_INVALID_VALUE, "the alignment is ", alignment,
          ", and must be 0 or a power of two");
  sharing.alignment = alignment;
  const size_t limit = max_allocation_bytes(context);
  require(size != 0 && size <= limit, CL_INVALID_BUFFER_SIZE, "the size is ", size, ", and must be from 1 to ", limit);
  try {
    return SharedAllocation::allocate(context, size, std::move(sharing));
  } catch (const Error& error) {
    fail(CL_OUT_OF_RESOURCES, error.what());  // The code for memory objects is not specified for these calls.
  }
}

std::shared_ptr<SharedAllocation> allocation_at(const core::Context& context, const void* pointer, bool is_usm) {
  std::shared_ptr<SharedAllocation> allocation = SharedAllocation::containing(pointer);
  require(allocation && allocation->data() == pointer && allocation->is_usm() == is_usm, CL_INVALID_VALUE,
          "the pointer is not the start of a live ", is_usm ? "USM" : "SVM", " allocation");
  require(&allocation->context() == &context, CL_INVALID_VALUE, "the allocation belongs to another context");
  return allocation;
}

void check_pointer_range(const void* pointer, size_t bytes) {
  require(pointer != nullptr, CL_INVALID_VALUE, "a pointer is null");
  const std::shared_ptr<SharedAllocation> allocation = SharedAllocation::containing(pointer);
  const size_t address = std::min(reinterpret_cast<uintptr_t>(pointer), kAddressSpaceBytes);
  const size_t room = allocation ? allocation->bytes_from(pointer) : kAddressSpaceBytes - address;
  require(bytes <= room, CL_INVALID_VALUE, "the size is ", bytes, ", but the ",
          allocation ? "allocation" : "address space", " ends ", room, " bytes after the pointer");
}

void enqueue_pointer_copy(Submission& submission, cl_command_type type, void* target, const void* source, size_t bytes,
                          cl_bool blocking) {
  check_pointer_range(target, bytes);
  check_pointer_range(source, bytes);
  const BoxSize size{.row_bytes = bytes};
  require(!core::overlap(host_box(source), host_box(target), size), CL_MEM_COPY_OVERLAP,
          "the source and the target overlap");
  submission.enqueue_copy(type, host_box(source), host_box(target), size, blocking);
}

void enqueue_pointer_fill(Submission& submission, cl_command_type type, void* target, const void* pattern,
                          size_t pattern_bytes, size_t bytes) {
  check_pointer_range(target, bytes);
  const auto checked = fill_pattern(pattern, pattern_bytes, reinterpret_cast<uintptr_t>(target), bytes);
  submission.will_use(target);
  submission.enqueue(type, std::make_unique<core::Fill>(submission.device().team(), host_box(target),
                                                        BoxSize{.row_bytes = bytes}, checked));
}

}  // namespace weft::api
