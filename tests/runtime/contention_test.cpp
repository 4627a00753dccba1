// Many threads on the same objects, and callbacks that call back in. These mean most under ThreadSanitizer.
#include <gmock/gmock.h>

#include <atomic>
#include <barrier>
#include <functional>
#include <latch>
#include <string>
#include <thread>

#include "tests/harness/device_test.h"

namespace weft::test {
namespace {

using ::testing::AnyOf;
using ::testing::Each;

constexpr int kThreads = 6;
constexpr const char* kAdd = "kernel void add(global int* v, int n) { v[get_global_id(0)] += n; }";

void at_once(const std::function<void(int)>& body) {
  std::barrier start(kThreads);
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (int thread = 0; thread < kThreads; ++thread) {
    threads.emplace_back([&, thread] {
      start.arrive_and_wait();
      EXPECT_NO_THROW(body(thread));
    });
  }
}

using ContentionTest = DeviceTest;

TEST_F(ContentionTest, OneProgramIsBuiltAndQueriedByAll) {
  const Program shared = program(kAdd);
  at_once([&](int) {
    EXPECT_THAT(clBuildProgram(shared, 0, nullptr, "", nullptr, nullptr), AnyOf(CL_SUCCESS, CL_INVALID_OPERATION));
    EXPECT_THAT(info<cl_build_status>(clGetProgramBuildInfo, shared, device(), CL_PROGRAM_BUILD_STATUS),
                AnyOf(CL_BUILD_SUCCESS, CL_BUILD_IN_PROGRESS));
    EXPECT_EQ(build_log(shared), "");
  });
  const Memory value = zeros<int>(1);
  run(kernel(shared, "add"), {.global = {1}}, value, 2);
  EXPECT_EQ(read<int>(value)[0], 2);
}

TEST_F(ContentionTest, OneKernelIsCompiledAndTunedWhileAllLaunchIt) {
  constexpr int kLaunches = 150;
  const Program shared = build(kAdd);
  at_once([&](int thread) {
    const size_t count = size_t{1 << 16} + thread % 2;
    const Queue own = make_queue();
    const Memory values = zeros<int>(count);
    const Kernel add = kernel(shared, "add");
    set_arguments(add, values, thread);
    for (int launch = 0; launch < kLaunches; ++launch) {
      check(enqueue(own, add, {.global = {count}}));
      if (launch % 7 == 0) check(clFinish(own));
    }
    check(clFinish(own));
    EXPECT_EQ(read<int>(values), std::vector(count, thread * kLaunches));
  });
}

TEST_F(ContentionTest, OneBufferIsMappedAndDividedByAll) {
  constexpr size_t kPart = 1024;
  constexpr int kRounds = 100;
  const Memory whole = zeros<int>(kThreads * kPart);
  const Queue shared = make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE);
  at_once([&](int thread) {
    const cl_buffer_region region{thread * kPart * sizeof(int), kPart * sizeof(int)};
    for (int round = 0; round < kRounds; ++round) {
      const auto part = create<Memory>(clCreateSubBuffer, whole.get(), 0, CL_BUFFER_CREATE_TYPE_REGION, &region);
      cl_mem target = round % 2 == 0 ? part : whole;
      auto* values =
          create<int*>([](auto... all) { return static_cast<int*>(clEnqueueMapBuffer(all...)); }, shared.get(), target,
                       CL_TRUE, CL_MAP_WRITE, target == part ? 0 : region.origin, region.size, 0, nullptr, nullptr);
      std::for_each_n(values, kPart, [](int& value) { ++value; });
      Event unmapped;
      check(clEnqueueUnmapMemObject(shared, target, values, 0, nullptr, unmapped.out()));
      check(clWaitForEvents(1, unmapped.address()));
    }
  });
  EXPECT_EQ(info<cl_uint>(clGetMemObjectInfo, whole, CL_MEM_MAP_COUNT), 0);
  EXPECT_THAT(read<int>(whole), Each(kRounds));
}

TEST_F(ContentionTest, OneEventIsSetAwaitedAndWatchedByAll) {
  for (int round = 0; round < 30; ++round) {
    const auto gate = create<Event>(clCreateUserEvent, context());
    std::atomic<int> setters = 0;
    std::latch called(kThreads);
    at_once([&](int) {
      check(clSetEventCallback(
          gate, CL_COMPLETE, [](cl_event, cl_int, void* latch) { static_cast<std::latch*>(latch)->count_down(); },
          &called));
      Event marker;
      check(clEnqueueMarkerWithWaitList(make_queue(), 1, gate.address(), marker.out()));
      if (clSetUserEventStatus(gate, CL_COMPLETE) == CL_SUCCESS) ++setters;
      check(clWaitForEvents(1, marker.address()));
    });
    called.wait();
    EXPECT_EQ(setters, 1);
  }
}

TEST_F(ContentionTest, ContextsComeAndGoWithWorkInFlight) {
  at_once([&](int thread) {
    for (int round = 0; round < 10; ++round) {
      int result = 0;
      Event done;
      {
        const Session session;
        const Memory value = session.buffer<int>({round});
        const Kernel add = session.kernel(kAdd);
        set_arguments(add, value, thread);
        check(enqueue(session.queue(), add, {.global = {1}}));
        check(clEnqueueReadBuffer(session.queue(), value, CL_FALSE, 0, sizeof result, &result, 0, nullptr, done.out()));
      }
      check(clWaitForEvents(1, done.address()));
      EXPECT_EQ(result, round + thread);
    }
  });
}

// Each launch's callback releases its event and enqueues the next.
struct Relay {
  cl_command_queue queue;
  cl_kernel kernel;
  cl_event finished;
  int left;

  static void pass_on(cl_event last, cl_int /*status*/, void* self) {
    auto& relay = *static_cast<Relay*>(self);
    if (last != nullptr) check(clReleaseEvent(last));
    if (relay.left-- == 0) return check(clSetUserEventStatus(relay.finished, CL_COMPLETE));
    cl_event next = nullptr;
    check(enqueue(relay.queue, relay.kernel, {.global = {1}}, {}, &next));
    check(clSetEventCallback(next, CL_COMPLETE, pass_on, self));
  }
};

TEST_F(ContentionTest, CallbacksEnqueueALongRelay) {
  constexpr int kLaunches = 5000;
  const Kernel add = kernel(kAdd);
  const Memory value = zeros<int>(1);
  set_arguments(add, value, 1);
  const auto finished = create<Event>(clCreateUserEvent, context());
  Relay relay{.queue = queue(), .kernel = add, .finished = finished, .left = kLaunches};
  Relay::pass_on(nullptr, CL_COMPLETE, &relay);
  check(clWaitForEvents(1, finished.address()));
  EXPECT_EQ(read<int>(value)[0], kLaunches);
}

TEST_F(ContentionTest, OneCommandWaitsForThousandsOfQueues) {
  constexpr int kQueues = 3000;
  const Memory values = zeros<int>(kQueues);
  const auto gate = create<Event>(clCreateUserEvent, context());
  std::vector<Event> owners(kQueues);
  std::vector<cl_event> fills;
  const int one = 1;
  for (Event& fill : owners) {
    check(clEnqueueFillBuffer(make_queue(), values, &one, sizeof one, fills.size() * sizeof one, sizeof one, 1,
                              gate.address(), fill.out()));
    fills.push_back(fill);
  }
  check(clEnqueueBarrierWithWaitList(queue(), kQueues, fills.data(), nullptr));
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_THAT(read<int>(values), Each(1));
}

}  // namespace
}  // namespace weft::test
