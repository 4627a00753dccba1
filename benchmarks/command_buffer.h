// Launches that are recorded once, with cl_khr_command_buffer.
#pragma once

#include <CL/cl.h>

#include <algorithm>
#include <string_view>
#include <vector>

#include "program.h"

// Debian's headers declare a revision with other parameters. These are those of 0.9.5 and later.
class CommandBuffer {
 public:
  static bool is_offered() {
    size_t bytes = 0;
    if (clGetDeviceInfo(find_device(), CL_DEVICE_EXTENSIONS_WITH_VERSION, 0, nullptr, &bytes) != CL_SUCCESS)
      return false;
    std::vector<cl_name_version> extensions(bytes / sizeof(cl_name_version));
    check(clGetDeviceInfo(find_device(), CL_DEVICE_EXTENSIONS_WITH_VERSION, bytes, extensions.data(), nullptr));
    return std::ranges::any_of(extensions, [](const cl_name_version& extension) {
      return std::string_view(extension.name) == "cl_khr_command_buffer" &&
             extension.version >= CL_MAKE_VERSION(0, 9, 5);
    });
  }

  CommandBuffer(const Program& program, size_t items, int launches) {
    cl_command_queue queue = program.queue();
    cl_int status = CL_SUCCESS;
    buffer_ = find<Create>("clCreateCommandBufferKHR")(1, &queue, nullptr, &status);
    check(status);
    auto* record = find<Record>("clCommandNDRangeKernelKHR");
    for (int i = 0; i < launches; ++i) {
      check(record(buffer_, nullptr, nullptr, program.kernel(), 1, nullptr, &items, nullptr, 0, nullptr, nullptr,
                   nullptr));
    }
    check(find<cl_int(void*)>("clFinalizeCommandBufferKHR")(buffer_));
  }

  void replay() const { check(enqueue_(0, nullptr, buffer_, 0, nullptr, nullptr)); }

 private:
  using Create = void*(cl_uint, const cl_command_queue*, const cl_properties*, cl_int*);
  using Record = cl_int(void*, cl_command_queue, const cl_properties*, cl_kernel, cl_uint, const size_t*, const size_t*,
                        const size_t*, cl_uint, const cl_uint*, cl_uint*, void**);
  using Enqueue = cl_int(cl_uint, cl_command_queue*, void*, cl_uint, const cl_event*, cl_event*);

  template <class Function>
  static Function* find(const char* name) {
    cl_platform_id platform = nullptr;
    check(clGetPlatformIDs(1, &platform, nullptr));
    return reinterpret_cast<Function*>(clGetExtensionFunctionAddressForPlatform(platform, name));
  }

  Enqueue* const enqueue_ = find<Enqueue>("clEnqueueCommandBufferKHR");
  void* buffer_ = nullptr;
};
