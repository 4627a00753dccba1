// What the native benchmarks that call OpenCL share.
#pragma once

#include <CL/cl.h>

#include <algorithm>
#include <chrono>
#include <source_location>
#include <stdexcept>
#include <string>
#include <vector>

inline void check(cl_int status, std::source_location where = std::source_location::current()) {
  if (status == CL_SUCCESS) return;
  throw std::runtime_error("OpenCL error " + std::to_string(status) + " at line " + std::to_string(where.line()));
}

double microseconds(const auto& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

double median_microseconds(size_t runs, const auto& work) {
  std::vector<double> times(runs);
  for (double& time : times) time = microseconds(work);
  std::ranges::sort(times);
  return times[runs / 2];
}

inline cl_device_id find_device() {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  check(clGetPlatformIDs(1, &platform, nullptr));
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr));
  return device;
}

// A built kernel `k` and its one buffer. Nothing is released, since that is no part of the wait for a result.
class Program {
 public:
  Program(const std::string& source, size_t count) : host_(count) {
    cl_int status = CL_SUCCESS;
    cl_device_id device = find_device();
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
    check(status);
    queue_ = clCreateCommandQueueWithProperties(context, device, nullptr, &status);
    check(status);
    buffer_ = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes(), host_.data(), &status);
    check(status);
    const char* text = source.c_str();
    cl_program program = clCreateProgramWithSource(context, 1, &text, nullptr, &status);
    check(status);
    check(clBuildProgram(program, 1, &device, "", nullptr, nullptr));
    kernel_ = clCreateKernel(program, "k", &status);
    check(status);
    check(clSetKernelArg(kernel_, 0, sizeof buffer_, &buffer_));
  }

  cl_command_queue queue() const { return queue_; }
  cl_kernel kernel() const { return kernel_; }

  void launch(size_t items) {
    check(clEnqueueNDRangeKernel(queue_, kernel_, 1, nullptr, &items, nullptr, 0, nullptr, nullptr));
  }
  void finish() { check(clFinish(queue_)); }

  int read_last() {
    check(clEnqueueReadBuffer(queue_, buffer_, CL_TRUE, 0, bytes(), host_.data(), 0, nullptr, nullptr));
    return host_.back();
  }

 private:
  size_t bytes() const { return host_.size() * sizeof(int); }

  std::vector<int> host_;
  cl_command_queue queue_;
  cl_mem buffer_;
  cl_kernel kernel_;
};
