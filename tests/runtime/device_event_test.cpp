// Events on the device, failures and limits.
#include <string>
#include <vector>

#include "tests/runtime/device_queue_test.h"

namespace weft::test {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class DeviceEventTest : public DeviceQueueTest {
 protected:
  // The status of one work-item of `k(global int*)`.
  cl_int status_of(const std::string& source, const Memory& values) const {
    const Kernel k = parent(source);
    set_arguments(k, values);
    Event event;
    check(enqueue(queue(), k, {.global = {1}}, {}, event.out()));
    check(clFinish(queue()));
    return info<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
  }
};

TEST_F(DeviceEventTest, AnEventEndsWithAllThatDescendFromItsChild) {
  EXPECT_THAT(results(R"(
    void descend(global int* v, int levels) {
      ++*v;
      clk_event_t event;
      if (levels == 0) return;
      ENQUEUE(ONE, 0, NULL, &event, ^{ descend(v, levels - 1); });
      if (levels % 3 != 0) release_event(event);
    }
    kernel void k(global int* v) {
      clk_event_t events[2], marker;
      ENQUEUE(ONE, 0, NULL, &events[0], ^{ descend(v, 99999); });
      ENQUEUE(ONE, 0, NULL, &events[1], ^(local void* unused) { descend(v + 1, 4); }, 4);
      enqueue_marker(get_default_queue(), 2, events, &marker);
      ENQUEUE(ONE, 1, &marker, NULL, ^{ v[2] = v[0] + v[1]; });
      release_event(events[0]);
      release_event(events[1]);
      release_event(marker);
    })",
                      3),
              ElementsAre(100'000, 5, 100'005));
}

TEST_F(DeviceEventTest, AChainOfEventsRunsInOrder) {
  const Memory last = zeros<int>(64);
  run(parent(R"(kernel void k(global int* v) {
        global int* own = v + get_global_id(0);
        clk_event_t gate = create_user_event(), previous = gate, next;
        retain_event(gate);
        for (int i = 0; i < 500; ++i, previous = next) {
          ENQUEUE(ONE, 1, &previous, &next, ^{ if (*own == i + 1) ++*own; });
          release_event(previous);
        }
        ENQUEUE(ONE, ^{ ENQUEUE(ONE, ^{ *own = 1; set_user_event_status(gate, CL_COMPLETE); }); });
      })"),
      {.global = {64}}, last);
  EXPECT_THAT(read<int>(last), Each(501));
}

TEST_F(DeviceEventTest, AnEventIsValidUntilItsLastRelease) {
  EXPECT_THAT(results(R"(kernel void k(global int* v) {
    const clk_event_t event = create_user_event();
    retain_event(event);
    release_event(event);
    v[0] = is_valid_event(event) && event != CLK_NULL_EVENT;
    release_event(event);
    v[1] = is_valid_event(create_user_event());
    v[2] = is_valid_event(event);
    v[3] = is_valid_event(CLK_NULL_EVENT);
  })",
                      4),
              ElementsAre(1, 1, 0, 0));
}

TEST_F(DeviceEventTest, TimesTellAKernelsOwnEndFromThatOfItsChildren) {
  const Kernel k = parent(R"(kernel void k(global ulong* times) {
    clk_event_t event;
    ENQUEUE(ONE, 0, NULL, &event, ^{ ENQUEUE(ONE, ^{ times[4] = 1; }); });
    capture_event_profiling_info(event, CLK_PROFILING_COMMAND_EXEC_TIME, times);
    ENQUEUE(ONE, 1, &event, NULL, ^{ capture_event_profiling_info(event, CLK_PROFILING_COMMAND_EXEC_TIME, times + 2); });
  })");
  const Memory captured = zeros<cl_ulong>(5);
  const Queue timed = make_queue(CL_QUEUE_PROFILING_ENABLE);
  set_arguments(k, captured);
  Event event;
  check(enqueue(timed, k, {.global = {1}}, {}, event.out()));
  check(clWaitForEvents(1, event.address()));

  const std::vector<cl_ulong> times = read<cl_ulong>(captured);
  EXPECT_GT(times[0], 0);
  EXPECT_GT(times[1], times[0]);
  EXPECT_THAT(times, ElementsAre(times[2], times[3], times[0], times[1], 1));
  const auto at = [&](cl_profiling_info name) { return info<cl_ulong>(clGetEventProfilingInfo, event, name); };
  EXPECT_GT(at(CL_PROFILING_COMMAND_END), at(CL_PROFILING_COMMAND_START));
  EXPECT_GT(at(CL_PROFILING_COMMAND_COMPLETE), at(CL_PROFILING_COMMAND_END) + times[1]);
}

TEST_F(DeviceEventTest, AFailureStopsWhatWaitsForItAndReachesTheHost) {
  const Memory values = zeros<int>(3);
  EXPECT_EQ(status_of(R"(kernel void k(global int* v) {
              clk_event_t outer;
              ENQUEUE(ONE, 0, NULL, &outer, ^{
                const clk_event_t gate = create_user_event();
                ENQUEUE(ONE, 1, &gate, NULL, ^{ v[0] = 1; });
                set_user_event_status(gate, -77);
              });
              ENQUEUE(ONE, 1, &outer, NULL, ^{ v[1] = 1; });
              ENQUEUE(ONE, ^{ v[2] = 1; });
            })",
                      values),
            -77);
  EXPECT_THAT(read<int>(values), ElementsAre(0, 0, 1));
}

TEST_F(DeviceEventTest, AChildThatCannotRunFailsItsParent) {
  EXPECT_EQ(status_of(R"(
              kernel void greedy(global int* v) { local int tile[1 << 20]; tile[*v] = 1; *v = tile[1]; }
              kernel void k(global int* v) { ENQUEUE(ONE, ^{ greedy(v); }); })",
                      zeros<int>(1)),
            CL_OUT_OF_RESOURCES);
}

TEST_F(DeviceEventTest, AnEventThatNobodySetsIsAnErrorAndNotAHang) {
  EXPECT_EQ(status_of(R"(kernel void k(global int* v) {
              const clk_event_t gate = create_user_event();
              ENQUEUE(ONE, 1, &gate, NULL, ^{ *v = 1; });
            })",
                      zeros<int>(1)),
            CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_THAT(last_message(), HasSubstr("nothing is left to complete"));
}

TEST_F(DeviceEventTest, ABadEnqueueTellsItsReasonOnlyWithDebugInformation) {
  const std::string source = R"(kernel void k(global int* v) {
    const queue_t none = CLK_NULL_QUEUE;
    clk_event_t bad = CLK_NULL_EVENT, good = create_user_event();
    void (^block)(void) = ^{ v[9] = 1; };
    v[0] = enqueue_kernel(none, CLK_ENQUEUE_FLAGS_NO_WAIT, ONE, block) == CODE(CLK_INVALID_QUEUE);
    v[1] = ENQUEUE(ndrange_1D(1 << 20, 1 << 20), block) == CODE(CLK_INVALID_NDRANGE);
    v[2] = ENQUEUE(ndrange_1D(5, 2), block) == CODE(CLK_INVALID_NDRANGE);
    v[3] = ENQUEUE(ONE, 1, NULL, NULL, block) == CODE(CLK_INVALID_EVENT_WAIT_LIST);
    v[4] = ENQUEUE(ONE, 0, &good, NULL, block) == CODE(CLK_INVALID_EVENT_WAIT_LIST);
    v[5] = ENQUEUE(ONE, 1, &bad, NULL, block) == CODE(CLK_INVALID_EVENT_WAIT_LIST);
    v[6] = enqueue_marker(get_default_queue(), 0, NULL, &bad) == CODE(CLK_INVALID_EVENT_WAIT_LIST);
    v[7] = ENQUEUE(ONE, ^(local void* p) { v[9] = 1; }, 0) == CODE(CLK_INVALID_ARG_SIZE);
    v[8] = ENQUEUE(ONE, ^(local void* p) { v[9] = 1; }, 1 << 30) == CODE(CLK_OUT_OF_RESOURCES);
  })";
  for (const std::string options : {"-g -DCODE(reason)=reason", "-DCODE(reason)=CLK_ENQUEUE_FAILURE"}) {
    EXPECT_THAT(results(source, 10, options + " -cl-uniform-work-group-size"),
                ElementsAre(1, 1, 1, 1, 1, 1, 1, 1, 1, 0));
    EXPECT_THAT(last_message(), HasSubstr("CL_QUEUE_ON_DEVICE_DEFAULT"));
  }
}

TEST_F(DeviceEventTest, AFullQueueRefusesMoreAndRunsWhatItTook) {
  const std::vector<int> found = results(R"(
    typedef struct { int words[1 << 16]; } Ballast;
    kernel void k(global int* v) {
      Ballast ballast;
      ballast.words[0] = 1;
      int result;
      while ((result = ENQUEUE(ONE, ^{ atomic_add(v + 1, ballast.words[0]); })) == CLK_SUCCESS) ++v[0];
      v[2] = result == CLK_DEVICE_QUEUE_FULL;
    })",
                                         3, "-g");
  const int fitting =
      static_cast<int>(info<cl_uint>(clGetDeviceInfo, device(), CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE) >> 18);
  EXPECT_THAT(found, ElementsAre(fitting - 1, fitting - 1, 1));
}

TEST_F(DeviceEventTest, EventsEndAtTheirLimitAndComeBackWhenReleased) {
  EXPECT_THAT(results(R"(kernel void k(global int* v) {
    clk_event_t last, event;
    for (; is_valid_event(event = create_user_event()); last = event) ++v[0];
    v[1] = ENQUEUE(ONE, 0, NULL, &event, ^{ ++v[2]; }) == CLK_EVENT_ALLOCATION_FAILURE;
    release_event(last);
    ENQUEUE(ONE, 0, NULL, &event, ^{ ++v[2]; });
  })",
                      3, "-g"),
              ElementsAre(info<cl_uint>(clGetDeviceInfo, device(), CL_DEVICE_MAX_ON_DEVICE_EVENTS), 1, 1));
}

}  // namespace
}  // namespace weft::test
