// Choosing an OpenCL device, and timing work.
#pragma once

#include <CL/opencl.hpp>

#include <functional>
#include <string>

namespace samples {

// The first device whose description contains `wanted`, in either case.
cl::Device choose_device(const std::string& wanted);

// "platform: device"
std::string describe(const cl::Device& device);

// The least time of a few runs; a kernel's first run often includes compiling it.
double best_milliseconds(const std::function<void()>& work);

}  // namespace samples
