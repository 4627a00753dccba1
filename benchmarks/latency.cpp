// Times what a small program waits for, on the first platform's CPU. Prints "name microseconds" a line.
//
//   weft-latency start | first-result SALT | commands
#include <CL/cl.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <source_location>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

constexpr size_t kItems = 1024;
constexpr size_t kBytes = kItems * sizeof(int);

void check(cl_int status, std::source_location where = std::source_location::current()) {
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

cl_device_id find_device() {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  check(clGetPlatformIDs(1, &platform, nullptr));
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr));
  return device;
}

// A built kernel and its buffer. Nothing is released, since that is no part of the wait for a result.
class Program {
 public:
  // `salt` goes into the code, so each new value misses the platform's cache.
  Program(const std::string& body, int salt) {
    cl_int status = CL_SUCCESS;
    cl_device_id device = find_device();
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
    check(status);
    queue_ = clCreateCommandQueueWithProperties(context, device, nullptr, &status);
    check(status);
    buffer_ = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, kBytes, host_.data(), &status);
    check(status);
    const std::string source =
        "kernel void k(global int* a) { int i = get_global_id(0), salt = " + std::to_string(salt) + ";" + body + "}";
    const char* text = source.c_str();
    cl_program program = clCreateProgramWithSource(context, 1, &text, nullptr, &status);
    check(status);
    check(clBuildProgram(program, 1, &device, "", nullptr, nullptr));
    kernel_ = clCreateKernel(program, "k", &status);
    check(status);
    check(clSetKernelArg(kernel_, 0, sizeof buffer_, &buffer_));
  }

  void launch() { check(clEnqueueNDRangeKernel(queue_, kernel_, 1, nullptr, &kItems, nullptr, 0, nullptr, nullptr)); }
  void finish() { check(clFinish(queue_)); }

  int read_last() {
    check(clEnqueueReadBuffer(queue_, buffer_, CL_TRUE, 0, kBytes, host_.data(), 0, nullptr, nullptr));
    return host_.back();
  }

 private:
  std::vector<int> host_ = std::vector<int>(kItems);
  cl_command_queue queue_;
  cl_mem buffer_;
  cl_kernel kernel_;
};

void first_result(int salt) {
  Program program(
      "float s = 0; for (int j = 0; j < i % 7; ++j) s += exp(sin(0.1f * (i + j)));"
      "a[i] = s > 0.0f ? salt + i : -1;",
      salt);
  program.launch();
  if (program.read_last() != salt + int{kItems - 1}) throw std::runtime_error("the first result is wrong");
}

void time_commands() {
  constexpr int kBatch = 1000;
  Program program("a[i] += salt;", 1);
  int launches = 0;
  const auto launch_and_wait = [&](int count) {
    for (int i = 0; i < count; ++i) program.launch();
    program.finish();
    launches += count;
  };
  const auto round_trip = [&] { launch_and_wait(1); };
  for (double warm_up = 0; warm_up < 1e6;) warm_up += microseconds(round_trip);
  std::printf("launch_and_wait %f\n", median_microseconds(5001, round_trip));
  std::printf("launch_in_batch %f\n", median_microseconds(21, [&] { launch_and_wait(kBatch); }) / kBatch);
  std::printf("blocking_read_4k %f\n", median_microseconds(5001, [&] { program.read_last(); }));
  if (program.read_last() != launches) throw std::runtime_error("the count of launches is wrong");
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string mode = argc > 1 ? argv[1] : "";
  if (mode == "start" && argc == 2) {
    std::printf("find_device %f\n", microseconds(find_device));
  } else if (mode == "first-result" && argc == 3) {
    const int salt = std::stoi(argv[2]);
    std::printf("first_result %f\n", microseconds([&] { first_result(salt); }));
  } else if (mode == "commands" && argc == 2) {
    time_commands();
  } else {
    throw std::runtime_error("expected start, first-result SALT or commands");
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "weft-latency: %s\n", error.what());
  return 1;
}
