// cl_intel_unified_shared_memory, but for its kernel calls.
#include <CL/cl_ext.h>

#include <memory>
#include <utility>

#include "runtime/api/answer.h"
#include "runtime/api/entry.h"
#include "runtime/api/memory_flags.h"
#include "runtime/api/pointers.h"
#include "runtime/api/submission.h"

using namespace weft;
using namespace weft::api;
using core::SharedAllocation;

namespace {

cl_mem_alloc_flags_intel read_flags(const cl_mem_properties_intel* properties,
                                    cl_unified_shared_memory_type_intel type) {
  constexpr cl_mem_alloc_flags_intel kPlacements =
      CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL | CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL;
  cl_mem_alloc_flags_intel flags = 0;
  read_properties(properties, CL_INVALID_PROPERTY, [&](cl_mem_properties_intel name, cl_mem_properties_intel value) {
    require(name == CL_MEM_ALLOC_FLAGS_INTEL, CL_INVALID_PROPERTY, "allocation property ", name, " is not supported");
    flags = value;
  });
  require((flags & ~(kPlacements | CL_MEM_ALLOC_WRITE_COMBINED_INTEL)) == 0, CL_INVALID_PROPERTY, "the flags ", flags,
          " have an unknown bit");
  require((flags & kPlacements) == 0 || type == CL_MEM_TYPE_SHARED_INTEL, CL_INVALID_PROPERTY,
          "only a shared allocation has an initial placement");
  require((flags & kPlacements) != kPlacements, CL_INVALID_PROPERTY, "only one initial placement may be given");
  return flags;
}

void* allocate(cl_context context, cl_unified_shared_memory_type_intel type, cl_device_id device,
               const cl_mem_properties_intel* properties, size_t size, cl_uint alignment) {
  auto& owner = object<core::Context>(context);
  core::Sharing sharing{.usm_type = type};
  if (device != nullptr || type == CL_MEM_TYPE_DEVICE_INTEL) {
    sharing.device = device_among(owner.devices(), device).shared_from_this();
  }
  sharing.flags = read_flags(properties, type);
  return allocate_shared(owner, size, alignment, std::move(sharing));
}

void free_allocation(cl_context context, void* pointer, bool blocking) {
  auto& owner = object<core::Context>(context);
  if (pointer == nullptr) return;
  const std::shared_ptr<SharedAllocation> allocation = allocation_at(owner, pointer, true);
  if (blocking) {
    allocation->users()->wait();
    owner.indirect_users()->wait();
  }
  allocation->free();
}

// `allocation` is null for any other memory.
void answer_allocation(const SharedAllocation* allocation, cl_mem_info_intel name, const Answer& answer) {
  const core::Sharing sharing = allocation == nullptr ? core::Sharing() : allocation->sharing();
  switch (name) {
    case CL_MEM_ALLOC_TYPE_INTEL:
      return answer.value<cl_unified_shared_memory_type_intel>(sharing.usm_type);
    case CL_MEM_ALLOC_BASE_PTR_INTEL:
      return answer.value<void*>(allocation == nullptr ? nullptr : allocation->data());
    case CL_MEM_ALLOC_SIZE_INTEL:
      return answer.value<size_t>(allocation == nullptr ? 0 : allocation->size());
    case CL_MEM_ALLOC_DEVICE_INTEL:
      return answer.value<cl_device_id>(sharing.device ? sharing.device->handle() : nullptr);
    case CL_MEM_ALLOC_FLAGS_INTEL:
      return answer.value<cl_mem_alloc_flags_intel>(sharing.flags);
    default:
      Answer::unknown(name);
  }
}

}  // namespace

void* clHostMemAllocINTEL(cl_context context, const cl_mem_properties_intel* properties, size_t size, cl_uint alignment,
                          cl_int* error) {
  return guarded(context, error,
                 [&] { return allocate(context, CL_MEM_TYPE_HOST_INTEL, nullptr, properties, size, alignment); });
}

void* clDeviceMemAllocINTEL(cl_context context, cl_device_id device, const cl_mem_properties_intel* properties,
                            size_t size, cl_uint alignment, cl_int* error) {
  return guarded(context, error,
                 [&] { return allocate(context, CL_MEM_TYPE_DEVICE_INTEL, device, properties, size, alignment); });
}

void* clSharedMemAllocINTEL(cl_context context, cl_device_id device, const cl_mem_properties_intel* properties,
                            size_t size, cl_uint alignment, cl_int* error) {
  return guarded(context, error,
                 [&] { return allocate(context, CL_MEM_TYPE_SHARED_INTEL, device, properties, size, alignment); });
}

cl_int clMemFreeINTEL(cl_context context, void* pointer) {
  return guarded(context, [&] { free_allocation(context, pointer, false); });
}

cl_int clMemBlockingFreeINTEL(cl_context context, void* pointer) {
  return guarded(context, [&] { free_allocation(context, pointer, true); });
}

cl_int clGetMemAllocInfoINTEL(cl_context context, const void* pointer, cl_mem_info_intel name, size_t room, void* place,
                              size_t* size) {
  return guarded(context, [&] {
    const auto& owner = object<core::Context>(context);
    const std::shared_ptr<SharedAllocation> found = SharedAllocation::containing(pointer);
    const bool is_known = found && found->is_usm() && &found->context() == &owner;
    answer_allocation(is_known ? found.get() : nullptr, name, {room, place, size});
  });
}

cl_int clEnqueueMemFillINTEL(cl_command_queue queue, void* target, const void* pattern, size_t pattern_bytes,
                             size_t bytes, cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return guarded(queue, [&] {
    Submission submission(queue, wait_count, waits, event);
    enqueue_pointer_fill(submission, CL_COMMAND_MEMFILL_INTEL, target, pattern, pattern_bytes, bytes);
  });
}

cl_int clEnqueueMemsetINTEL(cl_command_queue queue, void* target, cl_int value, size_t bytes, cl_uint wait_count,
                            const cl_event* waits, cl_event* event) {
  const auto byte = static_cast<cl_uchar>(value);
  return clEnqueueMemFillINTEL(queue, target, &byte, 1, bytes, wait_count, waits, event);
}

cl_int clEnqueueMemcpyINTEL(cl_command_queue queue, cl_bool blocking, void* target, const void* source, size_t bytes,
                            cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return guarded(queue, [&] {
    Submission submission(queue, wait_count, waits, event);
    enqueue_pointer_copy(submission, CL_COMMAND_MEMCPY_INTEL, target, source, bytes, blocking);
  });
}

cl_int clEnqueueMigrateMemINTEL(cl_command_queue queue, const void* pointer, size_t /*bytes*/,
                                cl_mem_migration_flags flags, cl_uint wait_count, const cl_event* waits,
                                cl_event* event) {
  return guarded(queue, [&] {
    Submission submission(queue, wait_count, waits, event);
    check_migration_flags(flags);
    submission.will_use(pointer);
    submission.enqueue(CL_COMMAND_MIGRATEMEM_INTEL);
  });
}

// The extension defines no advice, and says to ignore any that a device does not know.
cl_int clEnqueueMemAdviseINTEL(cl_command_queue queue, const void* pointer, size_t /*bytes*/,
                               cl_mem_advice_intel /*advice*/, cl_uint wait_count, const cl_event* waits,
                               cl_event* event) {
  return guarded(queue, [&] {
    Submission submission(queue, wait_count, waits, event);
    submission.will_use(pointer);
    submission.enqueue(CL_COMMAND_MEMADVISE_INTEL);
  });
}
