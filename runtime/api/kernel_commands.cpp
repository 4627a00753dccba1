// Enqueueing kernels and native kernels.
#include <algorithm>
#include <cstdint>
#include <cstring>
#include <utility>

#include "abi/capabilities.h"
#include "runtime/api/entry.h"
#include "runtime/api/submission.h"
#include "runtime/core/arithmetic.h"
#include "runtime/core/kernel.h"
#include "runtime/core/native_call.h"
#include "runtime/launch/kernel_launch.h"

using namespace weft;
using namespace weft::api;
using compiler::KernelInfo;
using launch::Range;

namespace {

// A null global size is an empty range.
Range read_global_range(cl_uint dimensions, const size_t* offset, const size_t* global_size) {
  require(dimensions >= 1 && dimensions <= 3, CL_INVALID_WORK_DIMENSION, "work_dim is ", dimensions,
          ", and must be from 1 to 3");
  Range range{.dimensions = dimensions};
  size_t items = 1;
  for (cl_uint axis = 0; axis < dimensions; ++axis) {
    range.global_size[axis] = global_size == nullptr ? 0 : global_size[axis];
    range.offset[axis] = offset == nullptr ? 0 : offset[axis];
    require(range.offset[axis] <= SIZE_MAX - range.global_size[axis], CL_INVALID_GLOBAL_OFFSET, "in dimension ", axis,
            ", the offset plus the global size does not fit in a size_t");
    items = core::saturating_multiply(items, range.global_size[axis]);
  }
  require(items <= INT64_MAX, CL_INVALID_GLOBAL_WORK_SIZE, "the range has 2^63 work-items or more");
  return range;
}

// Zeros where neither the call nor the kernel names one.
abi::Extent read_local_size(const KernelInfo& kernel, const Range& range, const size_t* given) {
  const abi::Extent& required = kernel.required_local_size;
  if (given == nullptr && required[0] == 0) return {};
  abi::Extent local{1, 1, 1};
  size_t items = 1;
  for (cl_uint axis = 0; axis < range.dimensions; ++axis) {
    local[axis] = given == nullptr ? required[axis] : given[axis];
    require(local[axis] != 0, CL_INVALID_WORK_GROUP_SIZE, "the local size is 0 in dimension ", axis);
    require(local[axis] <= abi::kMaxGroupSize, CL_INVALID_WORK_ITEM_SIZE, "the local size is ", local[axis],
            " in dimension ", axis, ", and the limit is ", abi::kMaxGroupSize);
    require(!kernel.requires_uniform_groups || range.global_size[axis] % local[axis] == 0, CL_INVALID_WORK_GROUP_SIZE,
            "in dimension ", axis, ", the local size ", local[axis], " does not divide the global size ",
            range.global_size[axis], "; only -cl-std=CL3.0 without -cl-uniform-work-group-size allows that");
    items *= local[axis];
  }
  require(required[0] == 0 || local == required, CL_INVALID_WORK_GROUP_SIZE, "the kernel requires the local size (",
          required[0], ", ", required[1], ", ", required[2], ")");
  const size_t limit = launch::max_group_size(kernel);
  require(items <= limit, CL_INVALID_WORK_GROUP_SIZE, "a group has ", items, " work-items, and this kernel's limit is ",
          limit);
  return local;
}

const core::Kernel& kernel_for(const core::Context& context, const core::Device& device, cl_kernel handle) {
  const auto& kernel = object_in<core::Kernel>(context, handle);
  require(core::contains(kernel.program().devices(), device), CL_INVALID_PROGRAM_EXECUTABLE,
          "the kernel's program is not for the queue's device");
  return kernel;
}

void enqueue_kernel(Submission& submission, cl_command_type type, cl_kernel handle, cl_uint dimensions,
                    const size_t* offset, const size_t* global_size, const size_t* local_size) {
  const core::Kernel& kernel = kernel_for(submission.context(), submission.device(), handle);
  Range range = read_global_range(dimensions, offset, global_size);
  launch::Arguments arguments = kernel.bind();
  if (launch::volume(range.global_size) == 0) return submission.enqueue(type);
  range.local_size = read_local_size(kernel.info(), range, local_size);
  submission.will_use(std::move(arguments.user_lists));
  submission.enqueue(type, std::make_unique<launch::KernelLaunch>(submission.device(), kernel.code_store(),
                                                                  std::move(arguments), range));
}

}  // namespace

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                              const size_t* global_size, const size_t* local_size, cl_uint wait_count,
                              const cl_event* waits, cl_event* event) {
  return guarded(queue, [&] {
    Submission submission(queue, wait_count, waits, event);
    enqueue_kernel(submission, CL_COMMAND_NDRANGE_KERNEL, kernel, dimensions, offset, global_size, local_size);
  });
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count, const cl_event* waits,
                     cl_event* event) {
  return guarded(queue, [&] {
    Submission submission(queue, wait_count, waits, event);
    const size_t one = 1;
    enqueue_kernel(submission, CL_COMMAND_TASK, kernel, 1, nullptr, &one, &one);
  });
}

cl_int clGetKernelSuggestedLocalWorkSizeKHR(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                            const size_t* offset, const size_t* global_size, size_t* local_size) {
  return guarded(queue, [&] {
    const auto& target = object<core::Queue>(queue);
    const core::Kernel& asked = kernel_for(target.context(), target.device(), kernel);
    Range range = read_global_range(dimensions, offset, global_size);
    require(launch::volume(range.global_size) != 0, CL_INVALID_GLOBAL_WORK_SIZE, "the global size is null or 0");
    require(local_size != nullptr, CL_INVALID_VALUE, "suggested_local_work_size is null");
    asked.bind();
    range.local_size = read_local_size(asked.info(), range, nullptr);
    const abi::Extent suggested = launch::suggest_local_size(asked.info(), range, target.device().team().size());
    std::copy_n(suggested.begin(), dimensions, local_size);
  });
}

cl_int clEnqueueNativeKernel(cl_command_queue queue, void(CL_CALLBACK* function)(void*), void* arguments, size_t bytes,
                             cl_uint buffer_count, const cl_mem* buffers, const void** places, cl_uint wait_count,
                             const cl_event* waits, cl_event* event) {
  return guarded(queue, [&] {
    Submission submission(queue, wait_count, waits, event);
    require(function != nullptr, CL_INVALID_VALUE, "user_func is null");
    auto call =
        std::make_unique<core::NativeCall>(function, optional_list(static_cast<std::byte*>(arguments), bytes, "args"));
    optional_list(buffers, buffer_count, "mem_list");
    optional_list(places, buffer_count, "args_mem_loc");
    for (cl_uint index = 0; index < buffer_count; ++index) {
      const size_t offset = reinterpret_cast<uintptr_t>(places[index]) - reinterpret_cast<uintptr_t>(arguments);
      require(core::saturating_add(offset, sizeof(void*)) <= bytes, CL_INVALID_VALUE, "args_mem_loc[", index,
              "] does not point into args");
      call->pass_buffer(offset, buffers[index] == nullptr ? nullptr : &submission.buffer(buffers[index]));
    }
    submission.enqueue(CL_COMMAND_NATIVE_KERNEL, std::move(call));
  });
}
