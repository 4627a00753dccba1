#include "scaffold/device.h"

#include <algorithm>
#include <cctype>
#include <chrono>
#include <iomanip>
#include <iostream>
#include <stdexcept>
#include <vector>

namespace samples {
namespace {

std::string lower_case(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

}  // namespace

cl::Device choose_device(const std::string& wanted) {
  cl_uint count = 0;
  if (clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS || count == 0) {
    throw std::runtime_error("no OpenCL platform is installed; OCL_ICD_VENDORS may name a folder of .icd files");
  }
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  std::string others;
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    for (const cl::Device& device : devices) {
      if (lower_case(describe(device)).find(lower_case(wanted)) != std::string::npos) return device;
      others += "\n  " + describe(device);
    }
  }
  if (others.empty()) throw std::runtime_error("no OpenCL platform has a device");
  throw std::runtime_error("no device matches '" + wanted + "'; there are:" + others);
}

std::string describe(const cl::Device& device) {
  return cl::Platform(device.getInfo<CL_DEVICE_PLATFORM>()).getInfo<CL_PLATFORM_NAME>() + ": " +
         device.getInfo<CL_DEVICE_NAME>();
}

double milliseconds(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

double best_milliseconds(const std::function<void()>& work) {
  constexpr int kMaxRuns = 100;
  constexpr double kEnoughMilliseconds = 400;
  double best = milliseconds(work);
  double spent = 0;
  for (int run = 1; run < kMaxRuns && spent < kEnoughMilliseconds; ++run) {
    const double time = milliseconds(work);
    best = std::min(best, time);
    spent += time;
  }
  return best;
}

void print_times(double device_milliseconds, double host_milliseconds) {
  std::cout << std::fixed << std::setprecision(2) << "OpenCL:   " << device_milliseconds
            << " ms\nHost C++: " << host_milliseconds << " ms, on one thread\n";
}

}  // namespace samples
