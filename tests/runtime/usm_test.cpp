// cl_intel_unified_shared_memory.
#include <gmock/gmock.h>

#include <array>
#include <chrono>
#include <functional>
#include <thread>
#include <vector>

#include "tests/harness/device_test.h"
#include "tests/runtime/error_code.h"
#include "tests/runtime/shared_memory.h"

namespace weft::test {
namespace {

using ::testing::ElementsAre;
using Properties = std::vector<cl_mem_properties_intel>;

class UsmTest : public DeviceTest {
 protected:
  template <class T>
  T ask(const void* pointer, cl_mem_info_intel name) const {
    return info<T>(WEFT_EXTENSION(clGetMemAllocInfoINTEL), context(), pointer, name);
  }

  int* shared(size_t count) const {
    return static_cast<int*>(shared_alloc_(context(), nullptr, nullptr, 4 * count, 0, nullptr));
  }

  // Whether a blocking free of `pointer` ends only after a command that another thread lets go a little later.
  bool free_waits(void* pointer, const std::function<cl_int(cl_event gate, cl_event* done)>& submit) const {
    const auto gate = create<Event>(clCreateUserEvent, context());
    Event done;
    check(submit(gate, done.out()));
    const std::jthread opener([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      clSetUserEventStatus(gate, CL_COMPLETE);
    });
    check(blocking_free_(context(), pointer));
    return info<cl_int>(clGetEventInfo, done, CL_EVENT_COMMAND_EXECUTION_STATUS) == CL_COMPLETE;
  }

  const clHostMemAllocINTEL_fn host_alloc_ = WEFT_EXTENSION(clHostMemAllocINTEL);
  const clDeviceMemAllocINTEL_fn device_alloc_ = WEFT_EXTENSION(clDeviceMemAllocINTEL);
  const clSharedMemAllocINTEL_fn shared_alloc_ = WEFT_EXTENSION(clSharedMemAllocINTEL);
  const clMemFreeINTEL_fn free_ = WEFT_EXTENSION(clMemFreeINTEL);
  const clMemBlockingFreeINTEL_fn blocking_free_ = WEFT_EXTENSION(clMemBlockingFreeINTEL);
  const clSetKernelArgMemPointerINTEL_fn set_pointer_ = WEFT_EXTENSION(clSetKernelArgMemPointerINTEL);
  const clEnqueueMemcpyINTEL_fn copy_ = WEFT_EXTENSION(clEnqueueMemcpyINTEL);
  const clEnqueueMemFillINTEL_fn fill_ = WEFT_EXTENSION(clEnqueueMemFillINTEL);
};

TEST_F(UsmTest, EveryTypeHasEveryCapability) {
  for (cl_device_info name = CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL;
       name <= CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL; ++name) {
    EXPECT_EQ(info<cl_bitfield>(clGetDeviceInfo, device(), name), 0xf);
  }
}

TEST_F(UsmTest, DataPassesThroughEveryTypeAndCommand) {
  void* host = host_alloc_(context(), nullptr, 16, 0, nullptr);
  void* on_device = device_alloc_(context(), device(), nullptr, 16, 64, nullptr);
  int* sums = shared(4);
  const int seven = 7;
  const std::array values{1, 2, 3, 4};
  check(copy_(queue(), CL_FALSE, on_device, values.data(), 16, 0, nullptr, nullptr));
  check(fill_(queue(), host, &seven, 4, 16, 0, nullptr, nullptr));
  check(WEFT_EXTENSION(clEnqueueMemsetINTEL)(queue(), sums, 0x1ff, 16, 0, nullptr, nullptr));
  check(WEFT_EXTENSION(clEnqueueMigrateMemINTEL)(queue(), sums, 16, 0, 0, nullptr, nullptr));
  Event advised;
  check(WEFT_EXTENSION(clEnqueueMemAdviseINTEL)(queue(), sums, 16, 0, 0, nullptr, advised.out()));
  const Kernel add = kernel(R"(
    kernel void k(global int* sums, global int* a, constant int* b) {
      size_t i = get_global_id(0);
      sums[i] += a[i] * b[i];
    })");
  check(set_pointer_(add, 0, sums));
  check(set_pointer_(add, 1, on_device));
  check(set_pointer_(add, 2, host));
  run(add, {.global = {4}});
  EXPECT_THAT(std::vector(sums, sums + 4), ElementsAre(6, 13, 20, 27));
  EXPECT_EQ(info<cl_command_type>(clGetEventInfo, advised, CL_EVENT_COMMAND_TYPE), CL_COMMAND_MEMADVISE_INTEL);
  for (void* pointer : std::vector<void*>{host, on_device, sums, nullptr})
    EXPECT_EQ(free_(context(), pointer), CL_SUCCESS);
}

TEST_F(UsmTest, AnyByteOfAnAllocationDescribesIt) {
  const Properties placed{CL_MEM_ALLOC_FLAGS_INTEL, CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL, 0};
  auto* bytes = static_cast<char*>(shared_alloc_(context(), device(), placed.data(), 100, 0, nullptr));
  EXPECT_EQ(ask<cl_uint>(bytes + 99, CL_MEM_ALLOC_TYPE_INTEL), CL_MEM_TYPE_SHARED_INTEL);
  EXPECT_EQ(ask<void*>(bytes + 99, CL_MEM_ALLOC_BASE_PTR_INTEL), bytes);
  EXPECT_EQ(ask<size_t>(bytes + 1, CL_MEM_ALLOC_SIZE_INTEL), 100);
  EXPECT_EQ(ask<cl_device_id>(bytes, CL_MEM_ALLOC_DEVICE_INTEL), device());
  EXPECT_EQ(ask<cl_bitfield>(bytes, CL_MEM_ALLOC_FLAGS_INTEL), placed[1]);
  EXPECT_EQ(ask<cl_uint>(bytes + 100, CL_MEM_ALLOC_TYPE_INTEL), CL_MEM_TYPE_UNKNOWN_INTEL);
  EXPECT_EQ(ask<size_t>(svm<int>(context(), 1).get(), CL_MEM_ALLOC_SIZE_INTEL), 0);
  EXPECT_EQ(WEFT_EXTENSION(clGetMemAllocInfoINTEL)(context(), bytes, 0, 0, nullptr, nullptr), CL_INVALID_VALUE);
  check(free_(context(), bytes));
  EXPECT_EQ(ask<void*>(bytes, CL_MEM_ALLOC_BASE_PTR_INTEL), nullptr);
}

TEST_F(UsmTest, AnyPowerOfTwoIsAnAlignment) {
  for (const cl_uint alignment : {1, 256, 4096, 1 << 16, 1 << 23}) {
    // Larger allocations start at different offsets in a page, in turn.
    for (const size_t size : {1, 100'000, 100'000, 3 << 20, 3 << 20}) {
      auto* bytes = static_cast<char*>(shared_alloc_(context(), nullptr, nullptr, size, alignment, nullptr));
      ASSERT_NE(bytes, nullptr);
      EXPECT_EQ(reinterpret_cast<uintptr_t>(bytes) % std::max(alignment, 128U), 0) << alignment << " " << size;
      bytes[0] = bytes[size - 1] = 1;
      check(free_(context(), bytes));
    }
  }
}

TEST_F(UsmTest, ABlockingFreeWaitsForEveryWayToUseTheMemory) {
  const Kernel target = kernel("kernel void k(global int* v) { if (v) *v = 1; }");
  const auto launch = [&](cl_event gate, cl_event* done) {
    return enqueue(queue(), target, {.global = {1}}, {gate}, done);
  };
  int* pointer = shared(1);
  check(set_pointer_(target, 0, pointer));
  EXPECT_TRUE(free_waits(pointer, launch));

  check(set_pointer_(target, 0, nullptr));
  pointer = shared(1);
  check(clSetKernelExecInfo(target, CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL, sizeof pointer, static_cast<void*>(&pointer)));
  EXPECT_TRUE(free_waits(pointer, launch));

  const cl_bool yes = CL_TRUE;
  check(clSetKernelExecInfo(target, CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL, 0, nullptr));
  check(clSetKernelExecInfo(target, CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL, sizeof yes, &yes));
  EXPECT_TRUE(free_waits(shared(1), launch));

  pointer = shared(1);
  EXPECT_TRUE(free_waits(
      pointer, [&](cl_event gate, cl_event* done) { return fill_(queue(), pointer, &yes, 4, 4, 1, &gate, done); }));
  pointer = shared(1);
  const Memory source = zeros<int>(1);
  EXPECT_TRUE(free_waits(pointer, [&](cl_event gate, cl_event* done) {
    return clEnqueueReadBuffer(queue(), source, CL_FALSE, 0, 4, pointer, 1, &gate, done);
  }));
  pointer = shared(1);
  EXPECT_TRUE(free_waits(pointer, [&](cl_event gate, cl_event* done) {
    return WEFT_EXTENSION(clEnqueueMigrateMemINTEL)(queue(), pointer, 4, 0, 1, &gate, done);
  }));
  pointer = shared(1);
  EXPECT_TRUE(free_waits(pointer, [&](cl_event gate, cl_event* done) {
    const auto over = create<Memory>(clCreateBuffer, context(), CL_MEM_USE_HOST_PTR, 4, pointer);
    return clEnqueueMigrateMemObjects(queue(), 1, over.address(), 0, 1, &gate, done);
  }));
}

TEST_F(UsmTest, ABlockingFreeDoesNotWaitForOtherMemory) {
  int* busy = shared(1);
  const auto gate = create<Event>(clCreateUserEvent, context());
  const int value = 3;
  check(fill_(queue(), busy, &value, 4, 4, 1, gate.address(), nullptr));
  EXPECT_EQ(blocking_free_(context(), shared(1)), CL_SUCCESS);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(blocking_free_(context(), busy));
}

TEST_F(UsmTest, BadCallsAreRefused) {
  EXPECT_EQ(error_code(host_alloc_, nullptr, nullptr, 8, 0), CL_INVALID_CONTEXT);
  EXPECT_EQ(error_code(host_alloc_, context(), nullptr, 0, 0), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(error_code(host_alloc_, context(), nullptr, SIZE_MAX, 0), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(error_code(host_alloc_, context(), nullptr, 8, 12), CL_INVALID_VALUE);
  EXPECT_EQ(error_code(device_alloc_, context(), nullptr, nullptr, 8, 0), CL_INVALID_DEVICE);
  constexpr cl_mem_properties_intel kFlags = CL_MEM_ALLOC_FLAGS_INTEL;
  for (const Properties& bad : {Properties{0x7777, 0, 0}, {kFlags, 8, 0}, {kFlags, 6, 0}, {kFlags, 1, kFlags, 1, 0}}) {
    EXPECT_EQ(error_code(shared_alloc_, context(), nullptr, bad.data(), 8, 0), CL_INVALID_PROPERTY);
  }
  const Properties placed{kFlags, CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL, 0};
  EXPECT_EQ(error_code(host_alloc_, context(), placed.data(), 8, 0), CL_INVALID_PROPERTY);

  int* pointer = shared(4);
  EXPECT_EQ(copy_(queue(), CL_TRUE, pointer, pointer + 1, 8, 0, nullptr, nullptr), CL_MEM_COPY_OVERLAP);
  EXPECT_EQ(fill_(queue(), pointer, nullptr, 4, 4, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(WEFT_EXTENSION(clEnqueueMigrateMemINTEL)(queue(), pointer, 4, 8, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(free_(context(), pointer + 1), CL_INVALID_VALUE);
  EXPECT_EQ(free_(context(), svm<int>(context(), 1).get()), CL_INVALID_VALUE);
  EXPECT_EQ(free_(context(), pointer), CL_SUCCESS);
  EXPECT_EQ(blocking_free_(context(), pointer), CL_INVALID_VALUE);
}

}  // namespace
}  // namespace weft::test
