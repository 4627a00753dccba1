// Ownership of OpenCL objects in tests, and error codes as exceptions.
#pragma once

#include <CL/cl.h>

#include <source_location>
#include <stdexcept>
#include <string>
#include <utility>

namespace weft::test {

// Throws unless `code` is CL_SUCCESS. GoogleTest reports the exception as the test's failure.
inline void check(cl_int code, std::source_location where = std::source_location::current()) {
  if (code == CL_SUCCESS) return;
  throw std::runtime_error(std::string(where.file_name()) + ":" + std::to_string(where.line()) + ": OpenCL error " +
                           std::to_string(code));
}

// Holds one reference, and converts to the raw handle.
template <class Raw, cl_int (*kRelease)(Raw)>
class Handle {
 public:
  Handle() = default;
  explicit Handle(Raw raw) : raw_(raw) {}
  Handle(Handle&& other) noexcept : raw_(std::exchange(other.raw_, nullptr)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(raw_, other.raw_);
    return *this;
  }
  ~Handle() { reset(); }

  operator Raw() const { return raw_; }
  Raw get() const { return raw_; }
  // As a list of one.
  const Raw* address() const { return &raw_; }
  // As the place for a call's result.
  Raw* out() {
    reset();
    return &raw_;
  }
  void reset() {
    if (raw_ != nullptr) kRelease(std::exchange(raw_, nullptr));
  }

 private:
  Raw raw_ = nullptr;
};

using Context = Handle<cl_context, clReleaseContext>;
using Queue = Handle<cl_command_queue, clReleaseCommandQueue>;
using Memory = Handle<cl_mem, clReleaseMemObject>;
using Sampler = Handle<cl_sampler, clReleaseSampler>;
using Program = Handle<cl_program, clReleaseProgram>;
using Kernel = Handle<cl_kernel, clReleaseKernel>;
using Event = Handle<cl_event, clReleaseEvent>;

// Calls a clCreate* function with all its arguments but the error code: create<Event>(clCreateUserEvent, context).
template <class Owner, class Function, class... Arguments>
Owner create(Function function, const Arguments&... arguments) {
  cl_int code = CL_SUCCESS;
  Owner owner(function(arguments..., &code));
  check(code);
  return owner;
}

}  // namespace weft::test
