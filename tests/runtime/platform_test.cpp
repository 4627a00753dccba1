// The platform, the device, contexts, and what all entry points share.
#include <CL/cl_icd.h>
#include <gmock/gmock.h>

#include <array>
#include <bit>

#include "tests/harness/device_test.h"
#include "tests/runtime/error_code.h"

namespace weft::test {
namespace {

using ::testing::HasSubstr;
using PlatformTest = DeviceTest;

TEST_F(PlatformTest, EveryDispatchSlotIsFilled) {
  using Slots = std::array<void*, sizeof(cl_icd_dispatch) / sizeof(void*)>;
  const cl_icd_dispatch* table = *reinterpret_cast<const cl_icd_dispatch* const*>(platform());
  EXPECT_THAT(std::bit_cast<Slots>(*table), ::testing::Each(::testing::NotNull()));
}

TEST_F(PlatformTest, TheDeviceIsFoundByItsTypeOnly) {
  cl_uint count = 0;
  EXPECT_EQ(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU, 0, nullptr, &count), CL_SUCCESS);
  EXPECT_EQ(count, 1);
  EXPECT_EQ(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_DEFAULT, 0, nullptr, &count), CL_SUCCESS);
  EXPECT_EQ(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_GPU, 0, nullptr, &count), CL_DEVICE_NOT_FOUND);
  EXPECT_EQ(clGetDeviceIDs(platform(), 0, 0, nullptr, &count), CL_INVALID_DEVICE_TYPE);
  EXPECT_EQ(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_CPU, 0, nullptr, nullptr), CL_INVALID_VALUE);
}

TEST_F(PlatformTest, EveryCoreDeviceQueryHasAnAnswer) {
  for (cl_device_info name = CL_DEVICE_TYPE; name <= CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED; ++name) {
    size_t size = 0;
    EXPECT_EQ(clGetDeviceInfo(device(), name, 0, nullptr, &size), CL_SUCCESS) << name;
  }
}

TEST_F(PlatformTest, AnAnswerThatDoesNotFitIsRefusedAndWritesNothing) {
  std::array<char, 4> name{'?'};
  EXPECT_EQ(clGetPlatformInfo(platform(), CL_PLATFORM_NAME, name.size(), name.data(), nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(name[0], '?');
}

TEST_F(PlatformTest, BothFormsOfTheExtensionListAgree) {
  std::string names;
  for (const auto& one :
       info<std::vector<cl_name_version>>(clGetDeviceInfo, device(), CL_DEVICE_EXTENSIONS_WITH_VERSION)) {
    names.append(names.empty() ? "" : " ").append(one.name);
  }
  EXPECT_EQ(names, info<std::string>(clGetDeviceInfo, device(), CL_DEVICE_EXTENSIONS));
  EXPECT_THAT(names, HasSubstr("cl_khr_icd"));
}

TEST_F(PlatformTest, AContextKeepsItsPropertiesAndRefusesBadOnes) {
  const auto self = reinterpret_cast<cl_context_properties>(platform());
  const std::vector<cl_context_properties> good{CL_CONTEXT_PLATFORM, self, 0};
  const auto made = create<Context>(clCreateContextFromType, good.data(), CL_DEVICE_TYPE_CPU, nullptr, nullptr);
  EXPECT_EQ(info<std::vector<cl_context_properties>>(clGetContextInfo, made, CL_CONTEXT_PROPERTIES), good);
  EXPECT_EQ(info<std::vector<cl_device_id>>(clGetContextInfo, made, CL_CONTEXT_DEVICES), std::vector{device()});

  for (const std::vector<cl_context_properties>& bad :
       {std::vector<cl_context_properties>{CL_CONTEXT_PLATFORM, self, CL_CONTEXT_PLATFORM, self, 0},
        {CL_CONTEXT_PLATFORM, self, 0x7777, 1, 0}}) {
    EXPECT_EQ(error_code(clCreateContextFromType, bad.data(), CL_DEVICE_TYPE_CPU, nullptr, nullptr),
              CL_INVALID_PROPERTY);
  }
}

TEST_F(PlatformTest, AContextLivesUntilItsLastObjectIsReleased) {
  cl_device_id only = device();
  auto made = create<Context>(clCreateContext, nullptr, 1, &only, nullptr, nullptr);
  bool destroyed = false;
  const auto note = [](cl_context, void* flag) { *static_cast<bool*>(flag) = true; };
  check(clSetContextDestructorCallback(made, note, &destroyed));
  auto memory = create<Memory>(clCreateBuffer, made, CL_MEM_READ_WRITE, 4, nullptr);
  made.reset();
  EXPECT_FALSE(destroyed);

  auto* again = info<cl_context>(clGetMemObjectInfo, memory, CL_MEM_CONTEXT);
  EXPECT_EQ(clReleaseContext(again), CL_INVALID_CONTEXT);
  check(clRetainContext(again));
  memory.reset();
  EXPECT_FALSE(destroyed);
  check(clReleaseContext(again));
  EXPECT_TRUE(destroyed);
}

TEST_F(PlatformTest, AHandleOfAnotherKindIsRefusedWithASentence) {
  const Memory memory = zeros<int>(1);
  EXPECT_EQ(clFinish(reinterpret_cast<cl_command_queue>(memory.get())), CL_INVALID_COMMAND_QUEUE);
  EXPECT_EQ(last_message(), "clFinish: the handle is not a valid command queue");
  EXPECT_EQ(clReleaseEvent(reinterpret_cast<cl_event>(memory.get())), CL_INVALID_EVENT);
  EXPECT_EQ(clEnqueueUnmapMemObject(queue(), nullptr, nullptr, 0, nullptr, nullptr), CL_INVALID_MEM_OBJECT);
}

TEST_F(PlatformTest, AMissingFeatureIsRefusedByName) {
  EXPECT_EQ(error_code(clCreateFromGLBuffer, context(), CL_MEM_READ_WRITE, 1), CL_INVALID_OPERATION);
  EXPECT_THAT(last_message(), HasSubstr("graphics"));
  EXPECT_EQ(clEnqueueAcquireGLObjects(queue(), 0, nullptr, 0, nullptr, nullptr), CL_INVALID_OPERATION);
}

}  // namespace
}  // namespace weft::test
