// A context and a queue on Weft, through the system's ICD loader. Every failure is an exception.
//
//   TEST_F(DeviceTest, AKernelDoublesItsInput) {
//     const Memory values = buffer<int>({1, 2, 3});
//     run(kernel("kernel void k(global int* v, int n) { v[get_global_id(0)] *= n; }"), {.global = {3}}, values, 2);
//     EXPECT_EQ(read<int>(values), (std::vector{2, 4, 6}));
//   }
#pragma once

#include <CL/cl.h>

#include <cstddef>
#include <mutex>
#include <string>
#include <type_traits>
#include <vector>

#include "tests/harness/handle.h"

namespace weft::test {

cl_platform_id platform();
cl_device_id device();

// The answer of a clGet*Info function as a value, std::string or std::vector:
// info<std::string>(clGetDeviceInfo, device(), CL_DEVICE_NAME).
template <class Result, class Function, class... Arguments>
Result info(Function function, const Arguments&... arguments) {
  Result result{};
  if constexpr (requires { result.resize(0); }) {
    size_t bytes = 0;
    check(function(arguments..., 0, nullptr, &bytes));
    result.resize(bytes / sizeof(typename Result::value_type));
    if (bytes != 0) check(function(arguments..., bytes, result.data(), nullptr));
    if constexpr (std::is_same_v<Result, std::string>) result.pop_back();
  } else {
    check(function(arguments..., sizeof(Result), &result, nullptr));
  }
  return result;
}

std::string build_log(cl_program program);

// An argument that asks for local memory.
struct Local {
  size_t bytes;
};

template <class Value>
void set_argument(cl_kernel kernel, cl_uint index, const Value& value) {
  if constexpr (std::is_same_v<Value, Local>) {
    check(clSetKernelArg(kernel, index, value.bytes, nullptr));
  } else if constexpr (requires { value.address(); }) {
    check(clSetKernelArg(kernel, index, sizeof(void*), value.address()));
  } else {
    check(clSetKernelArg(kernel, index, sizeof(Value), &value));
  }
}

template <class... Values>
void set_arguments([[maybe_unused]] cl_kernel kernel, const Values&... values) {
  [[maybe_unused]] cl_uint index = 0;
  (set_argument(kernel, index++, values), ...);
}

// An NDRange. `local` and `offset` are empty, or as long as `global`.
struct Range {
  std::vector<size_t> global{};
  std::vector<size_t> local{};
  std::vector<size_t> offset{};
};

// Enqueues a kernel without waiting, and returns the call's code.
cl_int enqueue(cl_command_queue queue, cl_kernel kernel, const Range& range, const std::vector<cl_event>& waits = {},
               cl_event* event = nullptr);

class Session {
 public:
  Session();

  cl_context context() const { return context_; }
  cl_command_queue queue() const { return queue_; }
  Queue make_queue(cl_command_queue_properties properties = 0) const;
  // The latest sentence that the context's callback received.
  std::string last_message() const;

  // A program that is not yet built.
  Program program(const std::string& source) const;
  // The exception of a failed build holds its log.
  Program build(const std::string& source, const std::string& options = "") const;
  static Kernel kernel(cl_program program, const std::string& name);
  // The source's only kernel.
  Kernel kernel(const std::string& source, const std::string& options = "") const;

  // Holds a copy of `contents`, or zeros if that is null.
  Memory buffer_of_bytes(size_t bytes, const void* contents = nullptr) const;
  template <class T>
  Memory buffer(const std::vector<T>& contents) const {
    return buffer_of_bytes(contents.size() * sizeof(T), contents.data());
  }
  template <class T>
  Memory zeros(size_t count) const {
    return buffer_of_bytes(count * sizeof(T));
  }

  // The whole buffer.
  template <class T>
  std::vector<T> read(cl_mem buffer) const {
    std::vector<T> contents(info<size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE) / sizeof(T));
    read_bytes(buffer, contents.size() * sizeof(T), contents.data());
    return contents;
  }

  // Sets the arguments from the first on, runs the kernel and waits for it.
  template <class... Values>
  void run(cl_kernel kernel, const Range& range, const Values&... values) const {
    set_arguments(kernel, values...);
    launch_and_wait(kernel, range);
  }

 private:
  void read_bytes(cl_mem buffer, size_t bytes, void* contents) const;
  void launch_and_wait(cl_kernel kernel, const Range& range) const;
  void check_with_message(cl_int code) const;

  mutable std::mutex message_mutex_;
  std::string last_message_;
  Context context_;
  Queue queue_;
};

}  // namespace weft::test
