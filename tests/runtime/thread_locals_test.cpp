// A host whose thread-local variables are larger than the stack of any of Weft's threads.
#include <array>

#include "tests/harness/device_test.h"

namespace weft::test {
namespace {

thread_local std::array<int, 40 << 20> results;

TEST_F(DeviceTest, AHostWithHugeThreadLocalVariablesBuildsAndRunsAKernel) {
  const auto out = create<Memory>(clCreateBuffer, context(), CL_MEM_USE_HOST_PTR, sizeof results, results.data());
  run(kernel("kernel void k(global int* v) { v[get_global_id(0)] = 7; }"), {.global = {1000}}, out);
  EXPECT_EQ(results[999], 7);
}

}  // namespace
}  // namespace weft::test
