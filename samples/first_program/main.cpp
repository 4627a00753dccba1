// FirstProgram: runs one kernel on every device of every vendor, with OpenCL's C API and nothing else.
//
// It opens the OpenCL library while it runs, so the same executable also starts on a machine that has none.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#include <chrono>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

// OPENCL(clFinish) is the library's function of that name.
#define OPENCL(name) reinterpret_cast<decltype(&(name))>(find_function(#name))

namespace {

constexpr const char* kSource = R"(
kernel void count_collatz_steps(global uint* counts) {
  uint steps = 0;
  for (uint n = get_global_id(0) + 1; n != 1; ++steps) n = n % 2 == 0 ? n / 2 : 3 * n + 1;
  counts[get_global_id(0)] = steps;
})";
// No sequence that starts this low leaves 32 bits.
constexpr size_t kNumbers = 131072;

void count_on_host(std::vector<cl_uint>& counts) {
  for (cl_uint i = 0; i < counts.size(); ++i) {
    cl_uint steps = 0;
    for (cl_uint n = i + 1; n != 1; ++steps) n = n % 2 == 0 ? n / 2 : 3 * n + 1;
    counts[i] = steps;
  }
}

void* find_function(const char* name) {
  static void* const kLibrary = dlopen("libOpenCL.so.1", RTLD_NOW);
  void* function = kLibrary == nullptr ? nullptr : dlsym(kLibrary, name);
  if (function == nullptr) throw std::runtime_error(std::string("cannot load OpenCL: ") + dlerror());
  return function;
}

void check(cl_int status, const std::string& step) {
  if (status != CL_SUCCESS) throw std::runtime_error("cannot " + step + ": OpenCL error " + std::to_string(status));
}

template <typename Query, typename Object>
std::string ask(Query query, Object object, cl_uint question) {
  size_t size = 0;
  check(query(object, question, 0, nullptr, &size), "ask for a name");
  std::vector<char> text(size + 1);
  check(query(object, question, size, text.data(), nullptr), "ask for a name");
  return text.data();
}

template <typename Work>
double milliseconds(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

// Fills `counts`, and returns the time taken.
double count_on_device(cl_device_id device, std::vector<cl_uint>& counts) {
  cl_int status = CL_SUCCESS;
  cl_context context = OPENCL(clCreateContext)(nullptr, 1, &device, nullptr, nullptr, &status);
  check(status, "create a context");
  cl_command_queue queue = OPENCL(clCreateCommandQueue)(context, device, 0, &status);
  check(status, "create a queue");

  const char* source = kSource;
  cl_program program = OPENCL(clCreateProgramWithSource)(context, 1, &source, nullptr, &status);
  check(status, "create the program");
  check(OPENCL(clBuildProgram)(program, 1, &device, "", nullptr, nullptr), "build the program");
  cl_kernel kernel = OPENCL(clCreateKernel)(program, "count_collatz_steps", &status);
  check(status, "create the kernel");

  const size_t items = counts.size();
  const size_t bytes = items * sizeof(cl_uint);
  cl_mem buffer = OPENCL(clCreateBuffer)(context, CL_MEM_WRITE_ONLY, bytes, nullptr, &status);
  check(status, "create the buffer");
  check(OPENCL(clSetKernelArg)(kernel, 0, sizeof(buffer), &buffer), "set the argument");

  const auto run = [&] {
    check(OPENCL(clEnqueueNDRangeKernel)(queue, kernel, 1, nullptr, &items, nullptr, 0, nullptr, nullptr),
          "run the kernel");
    check(OPENCL(clEnqueueReadBuffer)(queue, buffer, CL_TRUE, 0, bytes, counts.data(), 0, nullptr, nullptr),
          "read the result");
  };
  run();  // A kernel's first run often includes compiling it.
  const double time = milliseconds(run);

  OPENCL(clReleaseMemObject)(buffer);
  OPENCL(clReleaseKernel)(kernel);
  OPENCL(clReleaseProgram)(program);
  OPENCL(clReleaseCommandQueue)(queue);
  OPENCL(clReleaseContext)(context);
  return time;
}

// One device's failure does not keep the others from running.
bool try_device(cl_device_id device, const std::vector<cl_uint>& expected) {
  std::printf("  %s: ", ask(OPENCL(clGetDeviceInfo), device, CL_DEVICE_NAME).c_str());
  try {
    std::vector<cl_uint> found(expected.size());
    const double time = count_on_device(device, found);
    if (found != expected) throw std::runtime_error("the results differ from the host's");
    std::printf("%.2f ms. The results agree.\n", time);
    return true;
  } catch (const std::runtime_error& error) {
    std::printf("%s\n", error.what());
    return false;
  }
}

bool try_all_devices() {
  cl_uint count = 0;
  OPENCL(clGetPlatformIDs)(0, nullptr, &count);
  std::vector<cl_platform_id> platforms(count);
  if (count > 0) check(OPENCL(clGetPlatformIDs)(count, platforms.data(), nullptr), "list the platforms");

  std::vector<cl_uint> expected(kNumbers);
  std::printf("Host C++: %.2f ms, on one thread\n", milliseconds([&] { count_on_host(expected); }));

  size_t tried = 0;
  bool all_agree = true;
  for (cl_platform_id platform : platforms) {
    std::printf("%s, %s\n", ask(OPENCL(clGetPlatformInfo), platform, CL_PLATFORM_NAME).c_str(),
                ask(OPENCL(clGetPlatformInfo), platform, CL_PLATFORM_VERSION).c_str());
    if (OPENCL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) == CL_DEVICE_NOT_FOUND) continue;
    std::vector<cl_device_id> devices(count);
    check(OPENCL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr), "list the devices");
    for (cl_device_id device : devices) all_agree &= try_device(device, expected);
    tried += count;
  }
  if (tried == 0) throw std::runtime_error("no OpenCL device is installed");
  return all_agree;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc > 1) {
    std::puts(
        "usage: FirstProgram\n\nLists every vendor's OpenCL devices, counts the steps of Collatz sequences on each, "
        "and checks the results.");
    return argv[1] == std::string("--help") || argv[1] == std::string("-h") ? 0 : 1;
  }
  try {
    return try_all_devices() ? 0 : 1;
  } catch (const std::runtime_error& error) {
    std::fprintf(stderr, "FirstProgram: %s\n", error.what());
    return 1;
  }
}
