#include "runtime/api/variables.h"

#include "runtime/api/entry.h"
#include "runtime/api/pointers.h"
#include "runtime/core/program.h"

namespace weft::api {
namespace {

constexpr cl_command_type kReadVariable = 0x418E;
constexpr cl_command_type kWriteVariable = 0x418F;

void* place_in_variable(Submission& submission, cl_program program, const char* name, size_t bytes, size_t offset) {
  const std::shared_ptr<const core::Executables> all =
      object_in<core::Program>(submission.context(), program).attach_kernel();
  const size_t index = core::find_executable(*all, submission.device());
  require(index < all->size(), CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built for the queue's device");
  const auto& [device, executable] = (*all)[index];
  require(name != nullptr, CL_INVALID_VALUE, "name is null");
  const std::span<std::byte> variable = executable->program().variable(name);
  require(!variable.empty(), CL_INVALID_ARG_VALUE, "the program has no writable variable named ", name);
  require(offset <= variable.size() && bytes <= variable.size() - offset, CL_INVALID_VALUE, bytes, " bytes at offset ",
          offset, " do not fit in a variable of ", variable.size());
  executable->construct_variables({device, &device->processor()});
  submission.hold(executable);
  return variable.data() + offset;
}

}  // namespace

cl_int enqueue_read_variable(cl_command_queue queue, cl_program program, const char* name, cl_bool blocking,
                             size_t bytes, size_t offset, void* target, cl_uint wait_count, const cl_event* waits,
                             cl_event* event) {
  return guarded(queue, [&] {
    Submission submission(queue, wait_count, waits, event);
    const void* source = place_in_variable(submission, program, name, bytes, offset);
    enqueue_pointer_copy(submission, kReadVariable, target, source, bytes, blocking);
  });
}

cl_int enqueue_write_variable(cl_command_queue queue, cl_program program, const char* name, cl_bool blocking,
                              size_t bytes, size_t offset, const void* source, cl_uint wait_count,
                              const cl_event* waits, cl_event* event) {
  return guarded(queue, [&] {
    Submission submission(queue, wait_count, waits, event);
    void* target = place_in_variable(submission, program, name, bytes, offset);
    enqueue_pointer_copy(submission, kWriteVariable, target, source, bytes, blocking);
  });
}

}  // namespace weft::api
