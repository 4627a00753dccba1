// A kernel is compiled after its enqueue has returned, so a later call has to tell of a failure.
#include <string>

#include "tests/harness/command_buffer.h"
#include "tests/harness/device_test.h"

namespace weft::test {
namespace {

class LateFailure : public DeviceTest {
 protected:
  // It builds, but is too large once its calls are inlined.
  Kernel hopeless_kernel() const {
    std::string source = "int f0(global int* v) { return v[get_global_id(0)]++; }";
    for (int level = 1; level <= 40; ++level) {
      const std::string call = "f" + std::to_string(level - 1) + "(v)";
      source.append("int f" + std::to_string(level))
          .append("(global int* v) { return ")
          .append(call)
          .append(" + ")
          .append(call)
          .append("; }");
    }
    Kernel hopeless = kernel(source + "kernel void k(global int* v) { f40(v); }");
    set_arguments(hopeless, values_);
    return hopeless;
  }

  void enqueue_hopeless_kernel(cl_event* event = nullptr) const {
    ASSERT_EQ(enqueue(queue(), hopeless_kernel(), {.global = {1}}, {}, event), CL_SUCCESS);
  }

  Memory values_ = zeros<int>(1);
};

TEST_F(LateFailure, FailsTheNextFinishOnce) {
  enqueue_hopeless_kernel();
  EXPECT_EQ(clFinish(queue()), CL_OUT_OF_RESOURCES);
  EXPECT_EQ(clFinish(queue()), CL_SUCCESS);
}

TEST_F(LateFailure, FailsABlockingRead) {
  enqueue_hopeless_kernel();
  int value = 0;
  EXPECT_EQ(clEnqueueReadBuffer(queue(), values_, CL_TRUE, 0, sizeof value, &value, 0, nullptr, nullptr),
            CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}

TEST_F(LateFailure, FailsAWaitForALaterCommand) {
  enqueue_hopeless_kernel();
  Event later;
  check(clEnqueueMarkerWithWaitList(queue(), 0, nullptr, later.out()));
  EXPECT_EQ(clWaitForEvents(1, later.address()), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}

TEST_F(LateFailure, IsNotToldAgainAfterTheKernelsOwnEvent) {
  Event own;
  enqueue_hopeless_kernel(own.out());
  EXPECT_EQ(clWaitForEvents(1, own.address()), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_EQ(clFinish(queue()), CL_SUCCESS);
}

TEST_F(LateFailure, KeepsACommandBufferFromBeingFinalized) {
  const CommandBuffer commands(queue());
  commands.launch(hopeless_kernel(), {.global = {1}});
  EXPECT_EQ(WEFT_KHR(clFinalizeCommandBufferKHR)(commands), CL_OUT_OF_RESOURCES);
  EXPECT_EQ(commands.state(), khr::State::recording);
}

}  // namespace
}  // namespace weft::test
