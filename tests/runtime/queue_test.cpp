// Queues, events and native kernels.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <functional>
#include <future>
#include <latch>
#include <thread>

#include "tests/harness/device_test.h"
#include "tests/runtime/error_code.h"

namespace weft::test {
namespace {

cl_int status(cl_event event) { return info<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS); }

// `body` must outlive the command.
void enqueue_native(cl_command_queue queue, const std::function<void()>& body) {
  const std::function<void()>* pointer = &body;
  const auto call = [](void* argument) { (**static_cast<const std::function<void()>**>(argument))(); };
  check(clEnqueueNativeKernel(queue, call, static_cast<void*>(&pointer), sizeof pointer, 0, nullptr, nullptr, 0,
                              nullptr, nullptr));
}

class QueueTest : public DeviceTest {
 protected:
  // Stores `value` in the word.
  Event fill(cl_command_queue target, int value, const std::vector<cl_event>& waits = {}) {
    Event done;
    check(clEnqueueFillBuffer(target, word_, &value, 4, 0, 4, waits.size(), waits.empty() ? nullptr : waits.data(),
                              done.out()));
    return done;
  }
  int word() { return read<int>(word_)[0]; }

  const Queue unordered_ = make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const Event gate_ = create<Event>(clCreateUserEvent, context());
  const Memory word_ = zeros<int>(1);
};

TEST_F(QueueTest, IndependentCommandsOfAnOutOfOrderQueueRunAtTheSameTime) {
  std::latch together(2);
  std::atomic<int> met = 0;
  const std::function<void()> meet = [&] {
    together.arrive_and_wait();
    ++met;
  };
  enqueue_native(unordered_, meet);
  enqueue_native(unordered_, meet);
  check(clFinish(unordered_));
  EXPECT_EQ(met, 2);
}

TEST_F(QueueTest, IndependentKernelsOfAnOutOfOrderQueueRunAtTheSameTime) {
  const Kernel meet =
      kernel("kernel void k(volatile global int* n) { atomic_inc(n); while (atomic_add(n, 0) < 2) {} }");
  set_arguments(meet, word_);
  check(enqueue(unordered_, meet, {.global = {1}}));
  check(enqueue(unordered_, meet, {.global = {1}}));
  check(clFinish(unordered_));
  EXPECT_EQ(word(), 2);
}

TEST_F(QueueTest, ALaterCommandFinishesWhileAnEarlierOneWaitsOnAUserEvent) {
  const Event earlier = fill(unordered_, 1, {gate_});
  const Event later = fill(unordered_, 2);
  check(clWaitForEvents(1, later.address()));
  EXPECT_EQ(status(earlier), CL_QUEUED);
  EXPECT_EQ(word(), 2);
  check(clSetUserEventStatus(gate_, CL_COMPLETE));
  check(clFinish(unordered_));
  EXPECT_EQ(word(), 1);
}

TEST_F(QueueTest, AnInOrderQueueHoldsLaterCommandsBack) {
  const Queue ordered = make_queue();
  fill(ordered, 1, {gate_});
  const Event later = fill(ordered, 2);
  check(clFlush(ordered));
  EXPECT_EQ(status(later), CL_QUEUED);
  check(clSetUserEventStatus(gate_, CL_COMPLETE));
  check(clFinish(ordered));
  EXPECT_EQ(word(), 2);
}

TEST_F(QueueTest, AMarkerWaitsForEarlierCommandsAndABarrierAlsoHoldsLaterOnes) {
  fill(unordered_, 1, {gate_});
  Event marker;
  check(clEnqueueMarker(unordered_, marker.out()));
  check(clWaitForEvents(1, fill(unordered_, 2).address()));
  EXPECT_EQ(status(marker), CL_QUEUED);
  check(clEnqueueBarrier(unordered_));
  const Event last = fill(unordered_, 3);
  EXPECT_EQ(status(last), CL_QUEUED);
  check(clSetUserEventStatus(gate_, CL_COMPLETE));
  check(clWaitForEvents(1, last.address()));
  EXPECT_EQ(status(marker), CL_COMPLETE);
  EXPECT_EQ(word(), 3);
}

TEST_F(QueueTest, AnErrorReachesDependentsAndLeavesTheQueueUsable) {
  const Event direct = fill(queue(), 1, {gate_});
  const Event indirect = fill(unordered_, 2, {direct});
  check(clSetUserEventStatus(gate_, -99));
  EXPECT_EQ(clWaitForEvents(1, indirect.address()), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_EQ(status(gate_), -99);
  EXPECT_LT(status(direct), 0);
  int untouched = 7;
  EXPECT_EQ(clEnqueueReadBuffer(queue(), word_, CL_TRUE, 0, 4, &untouched, 1, indirect.address(), nullptr),
            CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_EQ(untouched, 7);
  EXPECT_EQ(word(), 0);
}

TEST_F(QueueTest, AUserEventIsSetOnce) {
  EXPECT_EQ(status(gate_), CL_SUBMITTED);
  EXPECT_EQ(clSetUserEventStatus(gate_, CL_RUNNING), CL_INVALID_VALUE);
  EXPECT_EQ(clSetUserEventStatus(fill(queue(), 1), CL_COMPLETE), CL_INVALID_EVENT);
  EXPECT_EQ(clSetUserEventStatus(gate_, CL_COMPLETE), CL_SUCCESS);
  EXPECT_EQ(clSetUserEventStatus(gate_, CL_COMPLETE), CL_INVALID_OPERATION);
}

TEST_F(QueueTest, ACallbackGetsItsStatusOrTheErrorAfterEventAndQueueAreReleased) {
  const auto tell = [](cl_event, cl_int reached, void* promise) {
    static_cast<std::promise<cl_int>*>(promise)->set_value(reached);
  };
  std::array<std::promise<cl_int>, 4> heard;
  const auto open = create<Event>(clCreateUserEvent, context());
  {
    const Event event = fill(make_queue(), 1, {open});
    for (const cl_int wanted : {CL_COMPLETE, CL_RUNNING, CL_SUBMITTED})
      check(clSetEventCallback(event, wanted, tell, &heard[wanted]));
    check(clSetEventCallback(fill(make_queue(), 2, {gate_}), CL_COMPLETE, tell, &heard[3]));
  }
  check(clSetUserEventStatus(open, CL_COMPLETE));
  check(clSetUserEventStatus(gate_, -1));
  for (const cl_int wanted : {CL_COMPLETE, CL_RUNNING, CL_SUBMITTED})
    EXPECT_EQ(heard[wanted].get_future().get(), wanted);
  EXPECT_LT(heard[3].get_future().get(), 0);
}

TEST_F(QueueTest, ACallbackMayOpenTheGateThatTheHostWaitsFor) {
  const auto open = [](cl_event, cl_int, void* gate) {
    clSetUserEventStatus(static_cast<cl_event>(gate), CL_COMPLETE);
  };
  check(clSetEventCallback(fill(queue(), 1), CL_COMPLETE, open, gate_.get()));
  fill(queue(), 2, {gate_});
  EXPECT_EQ(word(), 2);
}

TEST_F(QueueTest, ProfilingTimesAscendOnTheHostsClock) {
  const Queue timed = make_queue(CL_QUEUE_PROFILING_ENABLE);
  std::vector<cl_ulong> times(1);
  check(clGetHostTimer(device(), times.data()));
  const Event event = fill(timed, 1, {gate_});
  EXPECT_EQ(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, 0, nullptr, nullptr),
            CL_PROFILING_INFO_NOT_AVAILABLE);
  check(clSetUserEventStatus(gate_, CL_COMPLETE));
  check(clFinish(timed));
  for (cl_profiling_info name = CL_PROFILING_COMMAND_QUEUED; name <= CL_PROFILING_COMMAND_COMPLETE; ++name) {
    times.push_back(info<cl_ulong>(clGetEventProfilingInfo, event, name));
  }
  check(clGetHostTimer(device(), &times.emplace_back()));
  EXPECT_TRUE(std::ranges::is_sorted(times));
  EXPECT_EQ(clGetEventProfilingInfo(gate_, CL_PROFILING_COMMAND_END, 0, nullptr, nullptr),
            CL_PROFILING_INFO_NOT_AVAILABLE);
}

TEST_F(QueueTest, ANativeKernelGetsACopyOfItsArgumentsWithBufferAddresses) {
  struct Arguments {
    int value;
    void* target;
  } arguments{.value = 9, .target = word_.get()};
  const auto store = [](void* given) {
    const auto [value, target] = *static_cast<Arguments*>(given);
    *static_cast<int*>(target) = value;
  };
  const void* place = static_cast<const void*>(&arguments.target);
  check(clEnqueueNativeKernel(queue(), store, &arguments, sizeof arguments, 1, word_.address(), &place, 1,
                              gate_.address(), nullptr));
  arguments.value = 0;
  check(clSetUserEventStatus(gate_, CL_COMPLETE));
  EXPECT_EQ(word(), 9);
}

TEST_F(QueueTest, ManyThreadsShareAQueueAndAKernel) {
  const Kernel increment = kernel("kernel void k(global int* n) { ++*n; }");
  {
    std::vector<std::jthread> threads(6);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        for (int round = 0; round < 300; ++round) run(increment, {.global = {1}}, word_);
      });
    }
  }
  EXPECT_EQ(word(), 1800);
}

TEST_F(QueueTest, BadWaitListsAndPropertiesGetTheirCodes) {
  EXPECT_EQ(clEnqueueMarkerWithWaitList(queue(), 1, nullptr, nullptr), CL_INVALID_EVENT_WAIT_LIST);
  EXPECT_EQ(clEnqueueMarkerWithWaitList(queue(), 0, gate_.address(), nullptr), CL_INVALID_EVENT_WAIT_LIST);
  EXPECT_EQ(clEnqueueMarkerWithWaitList(Session().queue(), 1, gate_.address(), nullptr), CL_INVALID_CONTEXT);
  EXPECT_EQ(error_code(clCreateCommandQueue, context(), device(), 1 << 20), CL_INVALID_VALUE);
}

}  // namespace
}  // namespace weft::test
