// Calls from the threads that real hosts have: with tiny stacks, on fibers, short-lived or cancelled.
#include <pthread.h>
#include <sys/mman.h>
#include <ucontext.h>

#include <functional>
#include <string>
#include <thread>

#include "tests/harness/device_test.h"

namespace weft::test {
namespace {

constexpr size_t kSmallStackBytes = 32 << 10;

void* call(void* body) {
  (*static_cast<std::function<void()>*>(body))();
  return nullptr;
}

class HostThreadTest : public DeviceTest {
 protected:
  int build_and_run() const {
    const Memory value = buffer<int>({3});
    run(kernel("kernel void k(global int* v) { *v += 4; }"), {.global = {1}}, value);
    return read<int>(value)[0];
  }
};

// A stack under which nothing is mapped.
class SmallStack {
 public:
  SmallStack() { mprotect(bottom(), kSmallStackBytes, PROT_READ | PROT_WRITE); }
  SmallStack(const SmallStack&) = delete;
  SmallStack& operator=(const SmallStack&) = delete;
  ~SmallStack() { munmap(mapping_, kGuardBytes + kSmallStackBytes); }

  void* bottom() const { return static_cast<char*>(mapping_) + kGuardBytes; }

 private:
  static constexpr size_t kGuardBytes = 1 << 20;
  void* mapping_ = mmap(nullptr, kGuardBytes + kSmallStackBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
};

TEST_F(HostThreadTest, AThreadWithASmallStackBuildsAndRunsAKernel) {
  int sum = 0;
  std::function<void()> body = [&] { sum = build_and_run(); };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kSmallStackBytes);
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, &attributes, call, &body), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  EXPECT_EQ(sum, 7);
}

TEST_F(HostThreadTest, AFiberWithASmallStackBuildsAndRunsAKernel) {
  int sum = 0;
  static std::function<void()> body;
  body = [&] { sum = build_and_run(); };
  const SmallStack stack;
  ucontext_t thread;
  ucontext_t fiber;
  getcontext(&fiber);
  fiber.uc_stack.ss_sp = stack.bottom();
  fiber.uc_stack.ss_size = kSmallStackBytes;
  fiber.uc_link = &thread;
  makecontext(&fiber, [] { body(); }, 0);
  swapcontext(&thread, &fiber);
  EXPECT_EQ(sum, 7);
}

TEST_F(HostThreadTest, ACancelledThreadFinishesItsCallsAndEndsInItsOwnCode) {
  const Memory value = zeros<int>(1);
  // The time keeps the cache from answering.
  const std::string source = R"(kernel void k(global int* v) { *v = sizeof __TIME__; printf("\n"); })";
  std::function<void()> body = [&] {
    pthread_cancel(pthread_self());
    run(kernel(source), {.global = {1}}, value);
    pthread_testcancel();
  };
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, nullptr, call, &body), 0);
  void* result = nullptr;
  pthread_join(thread, &result);
  EXPECT_EQ(result, PTHREAD_CANCELED);
  EXPECT_EQ(read<int>(value)[0], sizeof __TIME__);
}

TEST_F(HostThreadTest, CommandsOutliveTheThreadsThatEnqueuedThem) {
  constexpr int kThreads = 200;
  const Kernel count = kernel("kernel void k(global int* n) { atomic_inc(n); }");
  const Memory total = zeros<int>(1);
  set_arguments(count, total);
  const auto gate = create<Event>(clCreateUserEvent, context());
  for (int i = 0; i < kThreads; ++i) std::jthread([&] { check(enqueue(queue(), count, {.global = {1}}, {gate})); });
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(read<int>(total)[0], kThreads);
}

}  // namespace
}  // namespace weft::test
