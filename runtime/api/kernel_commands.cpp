// Enqueueing kernels and native kernels.
#include <algorithm>
#include <cstdint>
#include <cstring>
#include <utility>

#include "runtime/api/entry.h"
#include "runtime/api/submission.h"
#include "runtime/base/arithmetic.h"
#include "runtime/core/kernel.h"
#include "runtime/core/kernel_command.h"
#include "runtime/core/native_call.h"
#include "runtime/launch/ranges.h"

using namespace weft;
using namespace weft::api;
using launch::Range;

namespace {

void enqueue_kernel(Submission& submission, cl_command_type type, cl_kernel handle, cl_uint dimensions,
                    const size_t* offset, const size_t* global_size, const size_t* local_size) {
  const auto& kernel = object_in<core::Kernel>(submission.context(), handle);
  const compiler::KernelInfo& info = kernel.code_store(submission.device()).info();
  Range range = launch::read_global_range(dimensions, offset, global_size);
  auto [arguments, user_lists, indirect_buffers] = kernel.bind();
  // Not the kernel, which would hinder a new build. The program's variables are destroyed with the executable.
  submission.hold(kernel.executable(submission.device()));
  submission.will_use(std::move(user_lists));
  for (std::shared_ptr<const core::Memory>& buffer : indirect_buffers) submission.hold(std::move(buffer));
  if (abi::volume(range.global_size) == 0) {
    submission.hold(std::make_shared<Arguments>(std::move(arguments)));
    return submission.enqueue(type);
  }
  range.local_size = launch::read_local_size(info, range, local_size);
  submission.enqueue(type, core::make_kernel_command(submission.queue(), kernel, std::move(arguments), range));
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
    const auto& asked = object_in<core::Kernel>(target.context(), kernel);
    const compiler::KernelInfo& info = asked.code_store(target.device()).info();
    Range range = launch::read_global_range(dimensions, offset, global_size);
    require(abi::volume(range.global_size) != 0, CL_INVALID_GLOBAL_WORK_SIZE, "the global size is null or 0");
    require(local_size != nullptr, CL_INVALID_VALUE, "suggested_local_work_size is null");
    asked.bind();
    range.local_size = launch::read_local_size(info, range, nullptr);
    const abi::Extent suggested = launch::suggest_local_size(info, range, target.device().team().size());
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
      require(saturating_add(offset, sizeof(void*)) <= bytes, CL_INVALID_VALUE, "args_mem_loc[", index,
              "] does not point into args");
      call->pass_buffer(offset, buffers[index] == nullptr ? nullptr : &submission.buffer(buffers[index]));
    }
    submission.enqueue(CL_COMMAND_NATIVE_KERNEL, std::move(call));
  });
}
