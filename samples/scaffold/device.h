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

double milliseconds(const std::function<void()>& work);

// The least time of several runs; a kernel's first run often includes compiling it.
double best_milliseconds(const std::function<void()>& work);

void print_times(double device_milliseconds, double host_milliseconds);

}  // namespace samples
