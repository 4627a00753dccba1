// Making buffers, and the calls that take any memory object.
#include "runtime/core/memory.h"

#include <utility>

#include "runtime/api/answer.h"
#include "runtime/api/boxes.h"
#include "runtime/api/device_address.h"
#include "runtime/api/entry.h"
#include "runtime/api/memory_flags.h"
#include "runtime/api/submission.h"
#include "runtime/base/arithmetic.h"
#include "runtime/base/limits.h"
#include "runtime/core/shared_allocation.h"

using namespace weft;
using namespace weft::api;
using core::Memory;

namespace {

cl_mem create_buffer(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags, size_t size,
                     void* host_pointer) {
  auto& owner = object<core::Context>(context);
  core::MemoryRequest request = request_storage(properties, flags, host_pointer);
  const size_t limit = max_allocation_bytes(owner);
  require(size != 0 && size <= limit, CL_INVALID_BUFFER_SIZE, "the size is ", size, ", and must be from 1 to ", limit);
  if (const auto shared = core::SharedAllocation::containing(host_pointer)) {
    require(size <= shared->bytes_from(host_pointer), CL_INVALID_BUFFER_SIZE, "the size is ", size,
            ", but the allocation ends ", shared->bytes_from(host_pointer), " bytes after host_ptr");
  }
  request.size = size;
  const auto buffer = std::make_shared<Memory>(owner, std::move(request));
  if (buffer->has(CL_MEM_COPY_HOST_PTR))
    core::copy_initial_contents(host_box(host_pointer), packed_box(*buffer, 0, {.row_bytes = size}),
                                {.row_bytes = size});
  buffer->publish_address();
  return buffer->retain();
}

void answer_memory(const Memory& memory, cl_mem_info name, const Answer& answer) {
  switch (name) {
    case CL_MEM_TYPE:
      return answer.value<cl_mem_object_type>(memory.type());
    case CL_MEM_FLAGS:
      return answer.value<cl_mem_flags>(memory.flags());
    case CL_MEM_SIZE:
      return answer.value<size_t>(memory.size());
    case CL_MEM_HOST_PTR:
      return answer.value<void*>(memory.has(CL_MEM_USE_HOST_PTR) ? memory.data() : nullptr);
    case CL_MEM_MAP_COUNT:
      return answer.value<cl_uint>(memory.map_count());
    case CL_MEM_REFERENCE_COUNT:
      return answer.value<cl_uint>(memory.reference_count());
    case CL_MEM_CONTEXT:
      return answer.value<cl_context>(memory.context().handle());
    case CL_MEM_ASSOCIATED_MEMOBJECT:
      return answer.value<cl_mem>(memory.parent() == nullptr ? nullptr : memory.parent()->handle());
    case CL_MEM_OFFSET:
      return answer.value<size_t>(memory.offset());
    case CL_MEM_USES_SVM_POINTER:
      return answer.flag(core::SharedAllocation::containing(memory.data()) != nullptr);
    case CL_MEM_PROPERTIES:
      return answer.list(memory.properties());
    case ext::kDeviceAddressQuery:
      require(memory.is_buffer() && memory.has_device_address(), CL_INVALID_OPERATION,
              "the memory object is not a buffer with CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT");
      return answer.list(
          std::vector<cl_ulong>(memory.context().devices().size(), reinterpret_cast<uintptr_t>(memory.data())));
    default:
      Answer::unknown(name);
  }
}

}  // namespace

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host_pointer, cl_int* error) {
  return guarded(context, error, [&] { return create_buffer(context, nullptr, flags, size, host_pointer); });
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                    size_t size, void* host_pointer, cl_int* error) {
  return guarded(context, error, [&] { return create_buffer(context, properties, flags, size, host_pointer); });
}

cl_mem clCreateSubBuffer(cl_mem buffer, cl_mem_flags flags, cl_buffer_create_type type, const void* details,
                         cl_int* error) {
  return guarded(buffer, error, [&] {
    auto& parent = object<Memory>(buffer);
    require(parent.is_buffer() && parent.parent() == nullptr, CL_INVALID_MEM_OBJECT,
            "the parent is an image, a pipe or a sub-buffer");
    const cl_mem_flags inherited = inherit_flags(parent, flags);
    require(type == CL_BUFFER_CREATE_TYPE_REGION, CL_INVALID_VALUE, type, " is not a buffer_create_type");
    require(details != nullptr, CL_INVALID_VALUE, "buffer_create_info is null");
    const auto [origin, size] = *static_cast<const cl_buffer_region*>(details);
    require(size != 0, CL_INVALID_BUFFER_SIZE, "the region is empty");
    require(saturating_add(origin, size) <= parent.size(), CL_INVALID_VALUE, size, " bytes at offset ", origin,
            " do not fit in a buffer of ", parent.size());
    require(origin % kBufferAlignment == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET, "the origin ", origin,
            " is not a multiple of ", kBufferAlignment);
    return create<Memory>(parent.context(),
                          core::MemoryRequest{.flags = inherited, .size = size, .parent = &parent, .offset = origin});
  });
}

cl_int clRetainMemObject(cl_mem memory) { return retain<Memory>(memory); }

cl_int clReleaseMemObject(cl_mem memory) { return release<Memory>(memory); }

cl_int clGetMemObjectInfo(cl_mem memory, cl_mem_info name, size_t room, void* place, size_t* size) {
  return guarded(memory, [&] { answer_memory(object<Memory>(memory), name, {room, place, size}); });
}

cl_int clSetMemObjectDestructorCallback(cl_mem memory, void(CL_CALLBACK* notify)(cl_mem, void*), void* user_data) {
  return guarded(memory, [&] {
    auto& target = object<Memory>(memory);
    require(notify != nullptr, CL_INVALID_VALUE, "pfn_notify is null");
    target.destructor_callbacks().add([=] { notify(memory, user_data); });
  });
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem memory, void* pointer, cl_uint wait_count,
                               const cl_event* waits, cl_event* event) {
  return guarded(queue, [&] {
    Submission submission(queue, wait_count, waits, event);
    require(submission.memory(memory).remove_mapping(pointer), CL_INVALID_VALUE,
            "mapped_ptr is not a current mapping of this memory object");
    submission.enqueue(CL_COMMAND_UNMAP_MEM_OBJECT);
  });
}

cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem* objects,
                                  cl_mem_migration_flags flags, cl_uint wait_count, const cl_event* waits,
                                  cl_event* event) {
  return guarded(queue, [&] {
    Submission submission(queue, wait_count, waits, event);
    for (cl_mem memory : required_list(objects, count, "mem_objects")) submission.memory(memory);
    check_migration_flags(flags);
    submission.enqueue(CL_COMMAND_MIGRATE_MEM_OBJECTS);
  });
}
