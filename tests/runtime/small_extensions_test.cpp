// The extensions and optional calls that need only a test or two.
#include <gmock/gmock.h>

#include <array>
#include <cstdint>
#include <thread>
#include <vector>

#include "tests/harness/device_test.h"
#include "tests/runtime/error_code.h"
#include "tests/runtime/partition.h"
#include "tests/runtime/shared_memory.h"

namespace weft::test {
namespace {

using Uuid = std::array<cl_uchar, CL_UUID_SIZE_KHR>;

using SmallExtensions = DeviceTest;

TEST_F(SmallExtensions, AUuidNamesTheDeviceAndNotItsHandle) {
  const auto uuid = [](cl_device_id target) { return info<Uuid>(clGetDeviceInfo, target, CL_DEVICE_UUID_KHR); };
  EXPECT_EQ(uuid(singles_of(device())[0]), uuid(singles_of(device())[0]));
  EXPECT_NE(uuid(singles_of(device())[0]), uuid(device()));
  EXPECT_NE(info<Uuid>(clGetDeviceInfo, device(), CL_DRIVER_UUID_KHR), uuid(device()));
  EXPECT_EQ(info<cl_bool>(clGetDeviceInfo, device(), CL_DEVICE_LUID_VALID_KHR), CL_FALSE);
}

TEST_F(SmallExtensions, TheSuggestedLocalSizeIsTheOneThatALaunchGets) {
  const auto suggest = WEFT_EXTENSION(clGetKernelSuggestedLocalWorkSizeKHR);
  const Kernel observant =
      kernel("kernel void k(global ulong* v) { v[0] = get_local_size(0); v[1] = get_local_size(1); }");
  const Memory seen = zeros<size_t>(2);
  std::vector<size_t> global{1000, 36};
  std::vector<size_t> local(2);
  EXPECT_EQ(suggest(queue(), observant, 2, nullptr, global.data(), local.data()), CL_INVALID_KERNEL_ARGS);
  run(observant, {.global = global}, seen);
  check(suggest(queue(), observant, 2, nullptr, global.data(), local.data()));
  EXPECT_EQ(read<size_t>(seen), local);

  const Kernel blind = kernel("kernel void k() {}");
  global = {10007, 3};
  check(suggest(queue(), blind, 2, nullptr, global.data(), local.data()));
  EXPECT_EQ(enqueue(queue(), blind, {.global = global, .local = local}), CL_SUCCESS);
  EXPECT_EQ(suggest(queue(), blind, 2, nullptr, nullptr, local.data()), CL_INVALID_GLOBAL_WORK_SIZE);
  EXPECT_EQ(suggest(queue(), blind, 4, nullptr, global.data(), local.data()), CL_INVALID_WORK_DIMENSION);
  EXPECT_EQ(suggest(queue(), blind, 2, nullptr, global.data(), nullptr), CL_INVALID_VALUE);
}

TEST_F(SmallExtensions, TheOlderNamesOfCoreCallsWork) {
  const auto make = WEFT_EXTENSION(clCreateCommandQueueWithPropertiesKHR);
  std::array<cl_queue_properties_khr, 3> properties{CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
  const auto made = create<Queue>(make, context(), device(), properties.data());
  EXPECT_EQ(info<cl_bitfield>(clGetCommandQueueInfo, made, CL_QUEUE_PROPERTIES), CL_QUEUE_PROFILING_ENABLE);
  properties[0] = 0x7777;
  EXPECT_EQ(error_code(make, context(), device(), properties.data()), CL_INVALID_VALUE);
  EXPECT_EQ(info<cl_version_khr>(clGetDeviceInfo, device(), CL_DEVICE_NUMERIC_VERSION_KHR),
            CL_MAKE_VERSION_KHR(3, 1, 0));
  EXPECT_EQ(info<cl_version_khr>(clGetDeviceInfo, device(), CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR),
            CL_MAKE_VERSION_KHR(3, 1, 0));
}

TEST_F(SmallExtensions, HostTimersAndProfilingReadOneClock) {
  const Queue timed = make_queue(CL_QUEUE_PROFILING_ENABLE);
  cl_ulong before = 0;
  cl_ulong host = 0;
  cl_ulong after = 0;
  Event marker;
  check(clGetDeviceAndHostTimer(device(), &before, &host));
  check(clEnqueueMarkerWithWaitList(timed, 0, nullptr, marker.out()));
  check(clFinish(timed));
  check(clGetHostTimer(device(), &after));
  EXPECT_EQ(before, host);
  EXPECT_LE(before, info<cl_ulong>(clGetEventProfilingInfo, marker, CL_PROFILING_COMMAND_QUEUED));
  EXPECT_GE(after, info<cl_ulong>(clGetEventProfilingInfo, marker, CL_PROFILING_COMMAND_END));
  EXPECT_EQ(clGetHostTimer(device(), nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clGetDeviceAndHostTimer(device(), &before, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clSetContextDestructorCallback(context(), nullptr, nullptr), CL_INVALID_VALUE);
}

TEST_F(SmallExtensions, ALocalQueuesCommandHasRunOnTheCallersThreadWhenTheEnqueueReturns) {
  const Queue local = make_queue(CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const auto gate = create<Event>(clCreateUserEvent, context());
  const auto enqueue_and_check = [&] {
    std::thread::id ran_on;
    std::thread::id* place = &ran_on;
    const auto note = [](void* argument) { **static_cast<std::thread::id**>(argument) = std::this_thread::get_id(); };
    EXPECT_EQ(clEnqueueNativeKernel(local, note, static_cast<void*>(&place), sizeof(void*), 0, nullptr, nullptr, 1,
                                    gate.address(), nullptr),
              CL_SUCCESS);
    EXPECT_EQ(ran_on, std::this_thread::get_id());
  };
  const std::jthread first(enqueue_and_check);
  const std::jthread second(enqueue_and_check);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  enqueue_and_check();
}

TEST_F(SmallExtensions, ALocalQueueSharesNoWorkWithOtherThreads) {
  const Queue local = make_queue(CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL);
  // Each thread has local memory of its own.
  const Kernel where = kernel(R"(
    kernel void k(global ulong* places) {
      local int variable;
      places[get_group_id(0)] = (ulong)&variable;
      for (volatile int i = 0; i < 20000; ++i) {}
    })");
  std::vector<uintptr_t> places(256);
  set_pointers(where, places.data());
  check(enqueue(local, where, {.global = {places.size()}, .local = {1}}));
  EXPECT_NE(places[0], 0);
  EXPECT_THAT(places, ::testing::Each(places[0]));
}

}  // namespace
}  // namespace weft::test
