// A child that is forked at any moment can use Weft.
#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <functional>
#include <future>
#include <thread>

#include "tests/harness/device_test.h"

namespace weft::test {
namespace {

constexpr size_t kItems = 1 << 18;
constexpr unsigned kSecondsUntilHung = 120;

using Fork = DeviceTest;

bool holds_in_fork(const std::function<bool()>& holds) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(kSecondsUntilHung);
    try {
      _exit(holds() ? 0 : 1);
    } catch (const std::exception&) {
      _exit(2);
    }
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

std::string source_that_writes(int number) {
  return "kernel void k(global int* v) { v[get_global_id(0)] = " + std::to_string(number) +
         " + (int)sin((float)v[get_global_id(0)]); }";
}

// Neither flushes nor waits, so the timer, a runner and the callback thread must all be there.
bool runs_unattended(cl_command_queue queue, cl_kernel kernel, const Session& session, int number) {
  const Memory values = session.zeros<int>(kItems);
  set_arguments(kernel, values);
  cl_event event = nullptr;
  check(enqueue(queue, kernel, {.global = {kItems}}, {}, &event));
  const Event owner(event);
  std::atomic<bool> has_ended = false;
  const auto note = [](cl_event, cl_int, void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; };
  check(clSetEventCallback(event, CL_COMPLETE, note, &has_ended));
  while (!has_ended) usleep(100);
  return session.read<int>(values) == std::vector(kItems, number);
}

bool runs_in_own_context(int number) {
  const Session session;
  return runs_unattended(session.queue(), session.kernel(source_that_writes(number)), session, number);
}

TEST_F(Fork, ChildAndGrandchildEachMakeAContextAndTheParentGoesOn) {
  ASSERT_TRUE(runs_in_own_context(1));
  EXPECT_TRUE(
      holds_in_fork([] { return runs_in_own_context(2) && holds_in_fork([] { return runs_in_own_context(3); }); }));
  EXPECT_TRUE(runs_in_own_context(4));
}

TEST_F(Fork, AChildGoesOnWithAnIdleQueueAndItsKernels) {
  const Kernel inherited = kernel(source_that_writes(5));
  ASSERT_TRUE(runs_unattended(queue(), inherited, *this, 5));
  EXPECT_TRUE(holds_in_fork([&] { return runs_unattended(queue(), inherited, *this, 5); }));
}

TEST_F(Fork, AQueueWithUnfinishedCommandsStaysTheParents) {
  const auto gate = create<Event>(clCreateUserEvent, context());
  const Kernel compiling = kernel(source_that_writes(6));
  const Memory values = zeros<int>(kItems);
  set_arguments(compiling, values);
  const Queue busy = make_queue();
  check(enqueue(busy, compiling, {.global = {kItems}}, {gate}));
  EXPECT_TRUE(holds_in_fork([&] {
    return clFinish(busy) == CL_OUT_OF_RESOURCES && last_message().find("forked") != std::string::npos &&
           clSetUserEventStatus(gate, CL_COMPLETE) == CL_OUT_OF_RESOURCES &&
           runs_unattended(queue(), compiling, *this, 6);
  }));
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(clFinish(busy));
  EXPECT_EQ(read<int>(values), std::vector(kItems, 6));
}

TEST(FirstBuild, MayBeUnderWayAtAFork) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto forks_amid_it = [](useconds_t delay) {
    const Session session;
    std::future<Kernel> built = std::async(std::launch::async, [&] { return session.kernel(source_that_writes(7)); });
    usleep(delay);
    std::exit(holds_in_fork([] { return runs_in_own_context(8); }) && built.get() != nullptr ? 0 : 1);
  };
  for (const useconds_t delay : {1000, 3000, 6000, 12000})
    EXPECT_EXIT(forks_amid_it(delay), ::testing::ExitedWithCode(0), "");
}

TEST_F(Fork, AnotherThreadMayBeCompilingAndRunning) {
  std::atomic<bool> goes_on = true;
  std::future<bool> other = std::async(std::launch::async, [&] {
    bool is_right = true;
    for (int number = 100; goes_on; ++number) is_right &= runs_in_own_context(number);
    return is_right;
  });
  for (int round = 0; round < 12; ++round) {
    usleep(round * 3000);
    EXPECT_TRUE(holds_in_fork([&] { return runs_in_own_context(round); })) << round;
  }
  goes_on = false;
  EXPECT_TRUE(other.get());
}

}  // namespace
}  // namespace weft::test
