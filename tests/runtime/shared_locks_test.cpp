// This program stands in for pthread_mutex_lock, to see which locks a thread takes.
#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <gmock/gmock.h>
#include <pthread.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <thread>
#include <utility>
#include <vector>

#include "tests/harness/device_test.h"

namespace {

using Locks = std::set<const pthread_mutex_t*>;

thread_local Locks* taken = nullptr;

}  // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" [[gnu::visibility("default")]] int pthread_mutex_lock(pthread_mutex_t* mutex) noexcept {
  static const auto kLock = reinterpret_cast<int (*)(pthread_mutex_t*)>(dlsym(RTLD_NEXT, "pthread_mutex_lock"));
  if (taken != nullptr) taken->insert(mutex);
  return kLock(mutex);
}

namespace weft::test {
namespace {

using SharedLocksTest = DeviceTest;

// A launch that is preempted looks long, and the tuner then takes a look. So a few tries are allowed.
TEST_F(SharedLocksTest, ThreadsWithAQueueEachLaunchOneKernelWithoutALockInCommon) {
  const Program shared = build("kernel void add(global int* v, int n) { v[get_global_id(0)] += n; }");
  struct Side {
    Queue queue;
    Kernel kernel;
    Memory values;
  };
  std::vector<Side> sides;
  sides.reserve(2);
  for (int side = 0; side < 2; ++side)
    sides.push_back({make_queue(CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL), kernel(shared, "add"), zeros<int>(256)});
  const auto locks_of = [&](const Side& side) {
    Locks locks;
    std::jthread([&] {
      for (int launch = 0; launch < 400; ++launch) {
        taken = launch < 200 ? nullptr : &locks;
        set_arguments(side.kernel, side.values, launch);
        check(enqueue(side.queue, side.kernel, {.global = {256}}));
        check(clFinish(side.queue));
      }
      taken = nullptr;
    }).join();
    EXPECT_THAT(locks, testing::Not(testing::IsEmpty()));
    return locks;
  };
  std::vector<const pthread_mutex_t*> common;
  for (int tries = 0; tries == 0 || (tries < 20 && !common.empty()); ++tries) {
    common.clear();
    std::ranges::set_intersection(locks_of(sides[0]), locks_of(sides[1]), std::back_inserter(common));
  }
  EXPECT_THAT(common, testing::IsEmpty());
}

}  // namespace
}  // namespace weft::test
