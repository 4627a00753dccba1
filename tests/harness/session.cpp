#include "tests/harness/session.h"

#include <array>
#include <stdexcept>

namespace weft::test {

cl_platform_id platform() {
  cl_platform_id first = nullptr;
  check(clGetPlatformIDs(1, &first, nullptr));
  if (info<std::string>(clGetPlatformInfo, first, CL_PLATFORM_NAME) != "Weft") {
    throw std::runtime_error("the first platform is not Weft; set OCL_ICD_VENDORS to the build's vendors folder");
  }
  return first;
}

cl_device_id device() {
  cl_device_id first = nullptr;
  check(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_ALL, 1, &first, nullptr));
  return first;
}

std::string build_log(cl_program program) {
  return info<std::string>(clGetProgramBuildInfo, program, device(), CL_PROGRAM_BUILD_LOG);
}

cl_int enqueue(cl_command_queue queue, cl_kernel kernel, const Range& range, const std::vector<cl_event>& waits,
               cl_event* event) {
  const auto or_null = [](const auto& list) { return list.empty() ? nullptr : list.data(); };
  return clEnqueueNDRangeKernel(queue, kernel, static_cast<cl_uint>(range.global.size()), or_null(range.offset),
                                or_null(range.global), or_null(range.local), static_cast<cl_uint>(waits.size()),
                                or_null(waits), event);
}

Session::Session() {
  const auto remember = [](const char* message, const void*, size_t, void* self) {
    auto* session = static_cast<Session*>(self);
    const std::scoped_lock lock(session->message_mutex_);
    session->last_message_ = message;
  };
  cl_device_id only = device();
  context_ = create<Context>(clCreateContext, nullptr, 1, &only, +remember, this);
  queue_ = make_queue();
}

Queue Session::make_queue(cl_command_queue_properties properties) const {
  const std::array<cl_queue_properties, 3> list = {CL_QUEUE_PROPERTIES, properties, 0};
  return create<Queue>(clCreateCommandQueueWithProperties, context_, device(), list.data());
}

std::string Session::last_message() const {
  const std::scoped_lock lock(message_mutex_);
  return last_message_;
}

Program Session::program(const std::string& source) const {
  const char* text = source.c_str();
  return create<Program>(clCreateProgramWithSource, context_, 1, &text, nullptr);
}

Program Session::build(const std::string& source, const std::string& options) const {
  Program built = program(source);
  const cl_int code = clBuildProgram(built, 0, nullptr, options.c_str(), nullptr, nullptr);
  if (code != CL_SUCCESS) {
    throw std::runtime_error("the build failed with " + std::to_string(code) + ":\n" + build_log(built));
  }
  return built;
}

Kernel Session::kernel(cl_program program, const std::string& name) {
  return create<Kernel>(clCreateKernel, program, name.c_str());
}

Kernel Session::kernel(const std::string& source, const std::string& options) const {
  Kernel only;
  check_with_message(clCreateKernelsInProgram(build(source, options), 1, only.out(), nullptr));
  return only;
}

Memory Session::buffer_of_bytes(size_t bytes, const void* contents) const {
  const std::vector<std::byte> zero_bytes(contents == nullptr ? bytes : 0);
  void* initial = const_cast<void*>(contents == nullptr ? zero_bytes.data() : contents);
  return create<Memory>(clCreateBuffer, context_, CL_MEM_COPY_HOST_PTR, bytes, initial);
}

void Session::read_bytes(cl_mem buffer, size_t bytes, void* contents) const {
  check_with_message(clEnqueueReadBuffer(queue_, buffer, CL_TRUE, 0, bytes, contents, 0, nullptr, nullptr));
}

void Session::launch_and_wait(cl_kernel kernel, const Range& range) const {
  Event done;
  check_with_message(enqueue(queue_, kernel, range, {}, done.out()));
  check_with_message(clWaitForEvents(1, done.address()));
}

void Session::check_with_message(cl_int code) const {
  if (code != CL_SUCCESS) throw std::runtime_error("OpenCL error " + std::to_string(code) + ": " + last_message());
}

}  // namespace weft::test
