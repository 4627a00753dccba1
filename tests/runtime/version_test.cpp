// What OpenCL 3.1 adds, and that it is reported only with the programs for SPIR-V, which the tests require.
#include <CL/cl_ext.h>
#include <CL/cl_icd.h>
#include <gmock/gmock.h>

#include <cstdlib>

#include "tests/harness/device_test.h"
#include "tests/runtime/shared_memory.h"

namespace weft::test {
namespace {

using ::testing::ElementsAre;
using ::testing::StartsWith;

std::vector<int> version_macros(const Session& session, const std::string& options) {
  const Memory macros = session.zeros<int>(3);
  const char* source = R"(kernel void k(global int* v) {
    vstore3((int3)(__OPENCL_VERSION__, __OPENCL_C_VERSION__, CL_VERSION_3_1), 0, v);
  })";
  session.run(session.kernel(source, options), {.global = {1}}, macros);
  return session.read<int>(macros);
}

void expect_version(const Session& session, int minor) {
  const std::string number = "3." + std::to_string(minor) + " ";
  EXPECT_THAT(info<std::string>(clGetPlatformInfo, platform(), CL_PLATFORM_VERSION), StartsWith("OpenCL " + number));
  EXPECT_THAT(info<std::string>(clGetDeviceInfo, device(), CL_DEVICE_VERSION), StartsWith("OpenCL " + number));
  EXPECT_THAT(info<std::string>(clGetDeviceInfo, device(), CL_DEVICE_OPENCL_C_VERSION),
              StartsWith("OpenCL C " + number));
  EXPECT_EQ(info<cl_version>(clGetPlatformInfo, platform(), CL_PLATFORM_NUMERIC_VERSION), CL_MAKE_VERSION(3, minor, 0));
  EXPECT_EQ(info<cl_version>(clGetDeviceInfo, device(), CL_DEVICE_NUMERIC_VERSION), CL_MAKE_VERSION(3, minor, 0));
  EXPECT_THAT(version_macros(session, "-cl-std=CL3.1"), ElementsAre(300 + 10 * minor, 310, 310));
  EXPECT_EQ(clSetKernelArg(session.kernel("kernel void k(local int* a) {}"), 0, 0, nullptr),
            minor == 0 ? CL_INVALID_ARG_SIZE : CL_SUCCESS);
}

using VersionTest = DeviceTest;

TEST_F(VersionTest, ItIs31WithSpirv) { expect_version(*this, 1); }

// It shares the kernel cache with the test above.
TEST(VersionWithoutSpirv, Is30) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto without_programs = [] {
    setenv("PATH", "/nowhere", 1);
    expect_version(Session(), 0);
    std::exit(::testing::Test::HasFailure() ? 1 : 0);
  };
  EXPECT_EXIT(without_programs(), ::testing::ExitedWithCode(0), "");
}

TEST_F(VersionTest, OpenClC31HasAllOf30AndTheLastOptionCounts) {
  EXPECT_THAT(version_macros(*this, "-cl-std=CL3.1 -cl-std=CL3.0"), ElementsAre(310, 300, 310));
  const Program program = build(R"(
    #if !defined __opencl_c_subgroups || !defined __opencl_c_atomic_scope_all_devices
    #error
    #endif
    kernel void k(global atomic_int* v) {
      atomic_fetch_add(v, sub_group_rotate(bit_reverse(0x80000000u), 0));
      printf("%zu %td", sizeof(int), v - (v + 1));
    })",
                                "-cl-std=CL3.1 -Werror");
  const Memory count = zeros<int>(1);
  ::testing::internal::CaptureStdout();
  run(kernel(program, "k"), {.global = {1}}, count);
  EXPECT_EQ(::testing::internal::GetCapturedStdout(), "4 -1");
  EXPECT_THAT(read<int>(count), ElementsAre(1));
}

TEST_F(VersionTest, AnEmptyLocalArgumentLeavesItsNeighboursAlone) {
  const Memory result = zeros<int>(1);
  run(kernel("kernel void k(local int* a, local int* none, local int* b, global int* r) { *a = 1; *b = 2; *r = *a; }"),
      {.global = {1}}, Local{4}, Local{0}, Local{4}, result);
  EXPECT_THAT(read<int>(result), ElementsAre(1));
}

TEST_F(VersionTest, TheSlotAfterThoseOf30SuggestsALocalSize) {
  const cl_icd_dispatch* table = *reinterpret_cast<const cl_icd_dispatch* const*>(platform());
  EXPECT_EQ(*reinterpret_cast<const clGetKernelSuggestedLocalWorkSizeKHR_fn*>(table + 1),
            WEFT_EXTENSION(clGetKernelSuggestedLocalWorkSizeKHR));
}

}  // namespace
}  // namespace weft::test
