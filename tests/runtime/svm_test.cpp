// Shared virtual memory.
#include <gmock/gmock.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <numeric>
#include <thread>
#include <vector>

#include "tests/harness/device_test.h"
#include "tests/runtime/error_code.h"
#include "tests/runtime/shared_memory.h"

namespace weft::test {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

using SvmTest = DeviceTest;

constexpr const char* kTriple = "kernel void k(global int* v) { v[get_global_id(0)] *= 3; }";

cl_command_type type_of(cl_event event) { return info<cl_command_type>(clGetEventInfo, event, CL_EVENT_COMMAND_TYPE); }

TEST_F(SvmTest, EveryLevelIsOfferedAndReachesKernels) {
  EXPECT_EQ(info<cl_bitfield>(clGetDeviceInfo, device(), CL_DEVICE_SVM_CAPABILITIES), 0xf);
  const Kernel triple = kernel(kTriple);
  const Shared<int> coarse = svm<int>(context(), 4, kCoarse);
  const Shared<int> fine = svm<int>(context(), 4);
  std::array<int, 4> system{};
  for (int* values : {coarse.get(), fine.get(), system.data()}) {
    check(clEnqueueSVMMap(queue(), CL_TRUE, CL_MAP_WRITE, values, sizeof system, 0, nullptr, nullptr));
    std::iota(values, values + 4, 1);
    check(clEnqueueSVMUnmap(queue(), values, 0, nullptr, nullptr));
    set_pointers(triple, values + 1);
    check(enqueue(queue(), triple, {.global = {2}}));
    check(clEnqueueSVMMap(queue(), CL_TRUE, CL_MAP_READ, values, sizeof system, 0, nullptr, nullptr));
    EXPECT_THAT(std::vector(values, values + 4), ElementsAre(1, 6, 9, 4));
  }
}

TEST_F(SvmTest, AKernelFollowsAListThatTheHostLinked) {
  struct Node {
    const Node* next;
    cl_long value;
  };
  const Node on_stack{nullptr, 100};
  const Shared<Node> nodes = svm<Node>(context(), 2);
  nodes[0] = {&nodes[1], 1};
  nodes[1] = {&on_stack, 20};
  cl_long sum = 0;
  const Kernel walk = kernel(R"(
    struct Node { global struct Node* next; long value; };
    kernel void k(global struct Node* node, global long* sum) { for (; node; node = node->next) *sum += node->value; })",
                             "-cl-std=CL2.0");
  const void* listed = nodes.get();
  check(clSetKernelExecInfo(walk, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof listed, static_cast<const void*>(&listed)));
  set_pointers(walk, nodes.get(), &sum);
  run(walk, {.global = {1}});
  EXPECT_EQ(sum, 121);
  set_pointers(walk, static_cast<Node*>(nullptr));
  run(walk, {.global = {1}});
  EXPECT_EQ(sum, 121);
}

TEST_F(SvmTest, TheHostAndARunningKernelTalkThroughAtomics) {
  const Shared<int> words = svm<int>(context(), 2);
  const Kernel echo = kernel(R"(
    kernel void k(global atomic_int* turn, global int* message) {
      for (int round = 0; round < 3; ++round) {
        while (atomic_load_explicit(turn, memory_order_acquire, memory_scope_all_svm_devices) != 1) {}
        *message *= 2;
        atomic_store_explicit(turn, 0, memory_order_release, memory_scope_all_svm_devices);
      }
    })",
                             "-cl-std=CL2.0");
  set_pointers(echo, &words[0], &words[1]);
  check(enqueue(queue(), echo, {.global = {1}}));
  const std::atomic_ref turn(words[0]);
  for (int round = 0; round < 3; ++round) {
    words[1] += 1;
    turn = 1;
    while (turn != 0) std::this_thread::yield();
  }
  EXPECT_EQ(words[1], 14);
  check(clFinish(queue()));
}

TEST_F(SvmTest, FillsCopiesAndMigrationsAreCommands) {
  constexpr size_t kCount = 1 << 20;
  const Shared<cl_uint> values = svm<cl_uint>(context(), kCount, kCoarse);
  std::vector<cl_uint> copy(kCount);
  const cl_uint pattern = 0x01020304;
  const void* start = values.get();
  std::array<Event, 3> events;
  check(clEnqueueSVMMemFill(queue(), values.get(), &pattern, 4, 4 * kCount, 0, nullptr, events[0].out()));
  check(clEnqueueSVMMigrateMem(queue(), 1, &start, nullptr, CL_MIGRATE_MEM_OBJECT_HOST, 0, nullptr, events[1].out()));
  check(clEnqueueSVMMemcpy(queue(), CL_TRUE, copy.data(), start, 4 * kCount, 0, nullptr, events[2].out()));
  EXPECT_EQ(copy, std::vector(kCount, pattern));
  EXPECT_THAT((std::array{type_of(events[0]), type_of(events[1]), type_of(events[2])}),
              ElementsAre(CL_COMMAND_SVM_MEMFILL, CL_COMMAND_SVM_MIGRATE_MEM, CL_COMMAND_SVM_MEMCPY));
}

TEST_F(SvmTest, ABufferOnAnAllocationSharesItsBytes) {
  const Shared<int> values = svm<int>(context(), 4);
  values[3] = 5;
  const auto view = create<Memory>(clCreateBuffer, context(), CL_MEM_USE_HOST_PTR, 16, values.get());
  run(kernel(kTriple), {.global = {4}}, view);
  EXPECT_EQ(values[3], 15);
  EXPECT_EQ(info<cl_bool>(clGetMemObjectInfo, view, CL_MEM_USES_SVM_POINTER), CL_TRUE);
  EXPECT_EQ(info<cl_bool>(clGetMemObjectInfo, zeros<int>(1), CL_MEM_USES_SVM_POINTER), CL_FALSE);
  EXPECT_EQ(error_code(clCreateBuffer, context(), CL_MEM_USE_HOST_PTR, 17, values.get()), CL_INVALID_BUFFER_SIZE);
}

TEST_F(SvmTest, AnEnqueuedFreeWaitsItsTurnAndMayBeTheApplications) {
  std::array<void*, 2> pointers{clSVMAlloc(context(), 0, 8, 0), nullptr};
  const auto gate = create<Event>(clCreateUserEvent, context());
  check(clEnqueueSVMFree(queue(), 2, pointers.data(), nullptr, nullptr, 1, gate.address(), nullptr));
  std::vector<void*> seen;
  const auto note = [](cl_command_queue, cl_uint count, void** list, void* place) {
    static_cast<std::vector<void*>*>(place)->assign(list, list + count);
  };
  void* system = &seen;
  check(clEnqueueSVMFree(queue(), 1, &system, note, &seen, 0, nullptr, nullptr));
  EXPECT_THAT(seen, ElementsAre());
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(clFinish(queue()));
  EXPECT_THAT(seen, ElementsAre(system));
  clSVMFree(context(), pointers[0]);
  EXPECT_THAT(last_message(), HasSubstr("not the start of a live SVM allocation"));
}

TEST_F(SvmTest, AnAllocationKeepsItsContextUntilItIsFreed) {
  cl_device_id only = device();
  cl_context made = clCreateContext(nullptr, 1, &only, nullptr, nullptr, nullptr);
  bool destroyed = false;
  check(clSetContextDestructorCallback(
      made, [](cl_context, void* flag) { *static_cast<bool*>(flag) = true; }, &destroyed));
  void* pointer = clSVMAlloc(made, 0, 8, 128);
  EXPECT_EQ(reinterpret_cast<uintptr_t>(pointer) % 128, 0);
  check(clReleaseContext(made));
  clSVMFree(context(), pointer);
  EXPECT_THAT(last_message(), HasSubstr("another context"));
  EXPECT_FALSE(destroyed);
  clSVMFree(made, pointer);
  EXPECT_TRUE(destroyed);
}

TEST_F(SvmTest, BadAllocationsGiveNull) {
  const auto limit = info<cl_ulong>(clGetDeviceInfo, device(), CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  EXPECT_THAT(
      (std::array{clSVMAlloc(context(), 0, 0, 0), clSVMAlloc(context(), 0, limit + 1, 0),
                  clSVMAlloc(context(), 0, 8, 3), clSVMAlloc(context(), CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 8, 0),
                  clSVMAlloc(context(), CL_MEM_USE_HOST_PTR, 8, 0), clSVMAlloc(context(), CL_MEM_SVM_ATOMICS, 8, 0)}),
      Each(nullptr));
  EXPECT_THAT(last_message(), HasSubstr("needs CL_MEM_SVM_FINE_GRAIN_BUFFER"));
}

TEST_F(SvmTest, BadCommandsAreRefused) {
  const Shared<char> owner = svm<char>(context(), 64);
  char* bytes = owner.get();
  std::array<char, 128> host{};
  const auto copy = [&](void* target, const void* source, size_t size) {
    return clEnqueueSVMMemcpy(queue(), CL_TRUE, target, source, size, 0, nullptr, nullptr);
  };
  const auto fill = [&](void* target, size_t pattern_bytes, size_t size) {
    return clEnqueueSVMMemFill(queue(), target, host.data(), pattern_bytes, size, 0, nullptr, nullptr);
  };
  const auto map = [&](cl_map_flags flags, void* pointer, size_t size) {
    return clEnqueueSVMMap(queue(), CL_TRUE, flags, pointer, size, 0, nullptr, nullptr);
  };
  const auto migrate = [&](const void* pointer, size_t size, cl_mem_migration_flags flags) {
    return clEnqueueSVMMigrateMem(queue(), 1, &pointer, &size, flags, 0, nullptr, nullptr);
  };
  void* inside = bytes + 1;
  EXPECT_THAT(
      (std::array{copy(nullptr, bytes, 1), copy(bytes, nullptr, 1), copy(bytes + 1, host.data(), 64),
                  copy(host.data(), bytes, 65), fill(nullptr, 4, 4), fill(bytes + 2, 4, 4), fill(bytes, 3, 6),
                  fill(bytes, 4, 6), fill(bytes, 4, 68), fill(host.data(), 1, SIZE_MAX / 2),
                  map(CL_MAP_READ, nullptr, 1), map(CL_MAP_READ, bytes, 0),
                  map(CL_MAP_READ | CL_MAP_WRITE_INVALIDATE_REGION, bytes, 1), migrate(nullptr, 0, 0),
                  migrate(bytes, 65, 0), migrate(bytes, 1, 8), clEnqueueSVMUnmap(queue(), nullptr, 0, nullptr, nullptr),
                  clEnqueueSVMFree(queue(), 1, nullptr, nullptr, nullptr, 0, nullptr, nullptr),
                  clEnqueueSVMFree(queue(), 1, &inside, nullptr, nullptr, 0, nullptr, nullptr)}),
      Each(CL_INVALID_VALUE));
  EXPECT_EQ(copy(bytes, bytes + 7, 8), CL_MEM_COPY_OVERLAP);
  EXPECT_EQ(copy(bytes, bytes + 8, 8), CL_SUCCESS);
  EXPECT_EQ(copy(bytes, bytes, 0), CL_SUCCESS);
}

TEST_F(SvmTest, OnlyAPointerArgumentTakesAPointer) {
  const Kernel target = kernel("kernel void k(constant int* a, local int* b, ulong c) {}");
  int value = 0;
  EXPECT_EQ(clSetKernelArgSVMPointer(target, 0, &value), CL_SUCCESS);
  EXPECT_EQ(clSetKernelArgSVMPointer(target, 1, &value), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(clSetKernelArgSVMPointer(target, 2, &value), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(clSetKernelArgSVMPointer(target, 3, &value), CL_INVALID_ARG_INDEX);
  EXPECT_EQ(clSetKernelExecInfo(target, CL_KERNEL_EXEC_INFO_SVM_PTRS, 0, nullptr), CL_SUCCESS);
  EXPECT_EQ(clSetKernelExecInfo(target, CL_KERNEL_EXEC_INFO_SVM_PTRS, 4, &value), CL_INVALID_VALUE);
  EXPECT_EQ(clSetKernelExecInfo(target, CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, 4, &value), CL_SUCCESS);
  EXPECT_EQ(clSetKernelExecInfo(target, CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, 4, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clSetKernelExecInfo(target, 0, 4, &value), CL_INVALID_VALUE);
}

}  // namespace
}  // namespace weft::test
