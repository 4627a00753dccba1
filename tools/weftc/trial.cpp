#include "tools/weftc/trial.h"

#include <cmath>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "runtime/base/error.h"

namespace weft::weftc {
namespace {

// `cbrt` and `pow` bring in the math libraries.
constexpr const char* kSource = R"(
  kernel void trial(global float* values) {
    const size_t i = get_global_id(0);
    values[i] = cbrt(pow(values[i], 3.0f)) + 1;
  })";

std::string text_of(const auto& ask) {
  size_t size = 0;
  if (ask(0, nullptr, &size) != CL_SUCCESS || size == 0) return {};
  std::string text(size, 0);
  ask(size, text.data(), nullptr);
  text.pop_back();
  return text;
}

void check(cl_int code, const char* call) {
  if (code != CL_SUCCESS) throw std::runtime_error(join(call, " gave the error ", code));
}

}  // namespace

std::string platform_text(cl_platform_id platform, cl_platform_info name) {
  return text_of([&](size_t room, void* place, size_t* size) {
    return functions_of(platform).clGetPlatformInfo(platform, name, room, place, size);
  });
}

std::string device_text(cl_device_id device, cl_device_info name) {
  return text_of([&](size_t room, void* place, size_t* size) {
    return functions_of(device).clGetDeviceInfo(device, name, room, place, size);
  });
}

// The process ends next, so nothing is released.
void run_trial_kernel(cl_device_id device) {
  const cl_icd_dispatch& cl = functions_of(device);
  cl_int code = CL_SUCCESS;
  cl_context context = cl.clCreateContext(nullptr, 1, &device, nullptr, nullptr, &code);
  check(code, "clCreateContext");
  cl_command_queue queue = cl.clCreateCommandQueue(context, device, 0, &code);
  check(code, "clCreateCommandQueue");
  const char* source = kSource;
  cl_program program = cl.clCreateProgramWithSource(context, 1, &source, nullptr, &code);
  check(code, "clCreateProgramWithSource");
  if (cl.clBuildProgram(program, 1, &device, "", nullptr, nullptr) != CL_SUCCESS) {
    throw std::runtime_error("the build failed: " + text_of([&](size_t room, void* place, size_t* size) {
                               return cl.clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, room, place,
                                                               size);
                             }));
  }
  cl_kernel kernel = cl.clCreateKernel(program, "trial", &code);
  check(code, "clCreateKernel");

  constexpr size_t kCount = 1 << 16;
  std::vector<float> values(kCount);
  std::iota(values.begin(), values.end(), 0.0F);
  cl_mem buffer = cl.clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, kCount * sizeof(float), values.data(), &code);
  check(code, "clCreateBuffer");
  check(cl.clSetKernelArg(kernel, 0, sizeof(cl_mem), static_cast<const void*>(&buffer)), "clSetKernelArg");
  cl_event launch = nullptr;
  check(cl.clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &kCount, nullptr, 0, nullptr, &launch),
        "clEnqueueNDRangeKernel");
  check(cl.clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, kCount * sizeof(float), values.data(), 1, &launch, nullptr),
        "the launch");
  for (size_t i = 0; i < kCount; ++i) {
    if (std::round(values[i]) != static_cast<float>(i + 1)) throw std::runtime_error(join("result ", i, " is wrong"));
  }
}

}  // namespace weft::weftc
