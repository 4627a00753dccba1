// Runs only under an emulated CPU that lacks SSE4.1.

#include <gmock/gmock.h>

#include "tests/harness/session.h"

namespace weft::test {
namespace {

TEST(ACpuBelowSse41, GetsNoDeviceAndAReason) {
  ::testing::internal::CaptureStderr();
  cl_uint count = 0;
  const cl_int code = clGetDeviceIDs(platform(), CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
  EXPECT_THAT(::testing::internal::GetCapturedStderr(), ::testing::HasSubstr("SSE4.1"));
  EXPECT_EQ(code, CL_DEVICE_NOT_FOUND);
}

}  // namespace
}  // namespace weft::test
