// Weft and Debian's PoCL, which brings another Clang and LLVM, in one process. Each case forks a process of its own.

#include <CL/cl.h>
#include <dlfcn.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <string>

namespace weft::test {
namespace {

namespace fs = std::filesystem;

struct Vendor {
  std::string name;
  const char* library;
};

const Vendor kWeft = {"Weft", WEFT_LIBRARY};
const Vendor kPocl = {"Portable Computing Language", "libpocl.so.2"};

cl_device_id device_of(const Vendor& vendor) {
  std::array<cl_platform_id, 2> platforms{};
  clGetPlatformIDs(platforms.size(), platforms.data(), nullptr);
  cl_device_id device = nullptr;
  for (cl_platform_id platform : platforms) {
    std::array<char, 256> name{};
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, name.size(), name.data(), nullptr);
    if (name.data() == vendor.name) clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  }
  return device;
}

// Compiles and runs a kernel that gives `number` squared. Any failure gives 0.
int square(const Vendor& vendor, int number) {
  cl_device_id device = device_of(vendor);
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
  const char* source = "kernel void square(global int* out) { *out = rint(pow(N + get_global_id(0) * 1.0f, 2.0f)); }";
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  clBuildProgram(program, 1, &device, ("-D N=" + std::to_string(number)).c_str(), nullptr, nullptr);
  cl_kernel kernel = clCreateKernel(program, "square", nullptr);
  int result = 0;
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof(result), &result, nullptr);
  clSetKernelArg(kernel, 0, sizeof(buffer), &buffer);
  const size_t items = 1;
  clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, nullptr, 0, nullptr, nullptr);
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof(result), &result, 0, nullptr, nullptr);
  return result;
}

class BesidePocl : public ::testing::Test {
 protected:
  BesidePocl() {
    fs::create_directory(folder_);
    std::ofstream(folder_ / "weft.icd") << kWeft.library << '\n';
    std::ofstream(folder_ / "pocl.icd") << kPocl.library << '\n';
    for (const char* name : {"OCL_ICD_VENDORS", "POCL_CACHE_DIR"}) setenv(name, folder_.c_str(), 1);
    setenv("WEFT_CACHE", "0", 1);
  }
  ~BesidePocl() override { fs::remove_all(folder_); }

  // With RTLD_GLOBAL, the first one's symbols are offered to all that is loaded later.
  [[noreturn]] static void use_in_turns(const Vendor& first, const Vendor& second) {
    if (dlopen(first.library, RTLD_NOW | RTLD_GLOBAL) == nullptr) std::cerr << dlerror();
    std::cerr << square(first, 2) << ' ' << square(second, 3) << ' ' << square(first, 4) << '\n';
    std::exit(0);
  }

 private:
  fs::path folder_ = fs::temp_directory_path() / ("weft-beside-pocl-" + std::to_string(getpid()));
};

TEST_F(BesidePocl, BothWorkWhenWeftComesFirst) {
  EXPECT_EXIT(use_in_turns(kWeft, kPocl), ::testing::ExitedWithCode(0), "^4 9 16\n$");
}

TEST_F(BesidePocl, BothWorkWhenPoclComesFirst) {
  EXPECT_EXIT(use_in_turns(kPocl, kWeft), ::testing::ExitedWithCode(0), "^4 9 16\n$");
}

}  // namespace
}  // namespace weft::test
