// cl_khr_command_buffer, and its mutable dispatch.
#include "tests/harness/command_buffer.h"

#include <gmock/gmock.h>

#include <array>
#include <chrono>
#include <thread>

#include "tests/harness/device_test.h"
#include "tests/runtime/device_queue_test.h"
#include "tests/runtime/error_code.h"
#include "tests/runtime/partition.h"
#include "tests/runtime/shared_memory.h"

namespace weft::test {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

cl_int status_of(cl_event event) { return info<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS); }

class CommandBufferTest : public DeviceTest {
 protected:
  // Appends a decimal digit to each value, so a result shows the order of the launches.
  cl_kernel append(int digit) const {
    set_arguments(append_, values_, digit);
    return append_;
  }

  std::vector<int> after_replay(const CommandBuffer& commands) const {
    check(clWaitForEvents(1, commands.replay().address()));
    return read<int>(values_);
  }

  const Memory values_ = zeros<int>(4);
  const Kernel append_ = kernel("kernel void k(global int* v, int n) { v += get_global_id(0); *v = *v * 10 + n; }");
  const Range all_{.global = {4}};
};

TEST_F(CommandBufferTest, EachReplayRunsTheCommandsInOrderWithTheArgumentsThatWereRecorded) {
  const CommandBuffer commands(queue());
  commands.launch(append(1), all_);
  commands.launch(append(2), {.global = {2}, .local = {1}, .offset = {1}});
  commands.launch(append(3), {.global = {0}});
  append(9);
  EXPECT_EQ(commands.state(), khr::State::recording);
  commands.finalize();
  EXPECT_EQ(commands.state(), khr::State::executable);
  EXPECT_THAT(read<int>(values_), Each(0));
  EXPECT_THAT(after_replay(commands), ElementsAre(1, 12, 12, 1));
  EXPECT_THAT(after_replay(commands), ElementsAre(11, 1212, 1212, 11));
}

TEST_F(CommandBufferTest, SyncPointsAndBarriersOrderTheCommandsOfAnUnorderedQueue) {
  const Queue unordered = make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const CommandBuffer commands(unordered);
  const khr::SyncPoint first = commands.launch(append(1), all_);
  const khr::SyncPoint second = commands.launch(append(2), all_, {first});
  commands.barrier({second});
  commands.launch(append(3), all_);
  commands.barrier();
  commands.launch(append(4), all_);
  commands.finalize();
  EXPECT_THAT(after_replay(commands), Each(1234));
}

TEST_F(CommandBufferTest, EveryCopyAndFillCanBeRecorded) {
  using Pixels = std::array<size_t, 3>;
  const cl_image_format format{CL_R, CL_SIGNED_INT32};
  const auto image = [&] { return create<Memory>(clCreateImage2D, context(), 0, &format, 2, 2, 0, nullptr); };
  const Memory first = image();
  const Memory second = image();
  const Memory staging = buffer<int>({1, 2, 3, 4});
  const auto shared = svm<int>(context(), 2);
  const Pixels origin{};
  const Pixels whole{2, 2, 1};
  const Pixels one{1, 1, 1};
  std::array<int, 4> pattern{5};

  const CommandBuffer commands(queue());
  commands.record(WEFT_KHR(clCommandCopyBufferToImageKHR), {}, staging, first, 0, origin.data(), whole.data());
  commands.record(WEFT_KHR(clCommandFillImageKHR), {}, first, pattern.data(), origin.data(), one.data());
  commands.record(WEFT_KHR(clCommandCopyImageKHR), {}, first, second, origin.data(), origin.data(), whole.data());
  commands.record(WEFT_KHR(clCommandCopyImageToBufferKHR), {}, second, values_, origin.data(), whole.data(), 0);
  pattern[0] = 6;
  commands.record(WEFT_KHR(clCommandFillBufferKHR), {}, staging, pattern.data(), 4, 0, 4);
  commands.record(WEFT_KHR(clCommandCopyBufferKHR), {}, staging, values_, 0, 12, 4);
  commands.record(WEFT_KHR(clCommandCopyBufferRectKHR), {}, values_, staging, origin.data(), Pixels{4, 0, 0}.data(),
                  Pixels{4, 2, 1}.data(), 8, 0, 8, 0);
  commands.record(WEFT_KHR(clCommandSVMMemFillKHR), {}, &shared[0], pattern.data(), 4, 4);
  commands.record(WEFT_KHR(clCommandSVMMemcpyKHR), {}, &shared[1], &shared[0], 4);
  pattern[0] = 7;
  commands.finalize();
  EXPECT_THAT(after_replay(commands), ElementsAre(5, 2, 3, 6));
  EXPECT_THAT(read<int>(staging), ElementsAre(6, 5, 3, 3));
  EXPECT_EQ(shared[1], 6);
}

TEST_F(CommandBufferTest, AReplayIsOneCommandOfTheQueueThatItIsGiven) {
  const Queue profiled = make_queue(CL_QUEUE_PROFILING_ENABLE);
  const CommandBuffer commands(queue());
  commands.launch(append(2), all_);
  commands.finalize();
  const auto gate = create<Event>(clCreateUserEvent, context());
  check(enqueue(profiled, append(1), all_, {gate}));
  const Event replayed = commands.replay({}, profiled);
  check(enqueue(profiled, append(3), all_));
  EXPECT_GT(status_of(replayed), CL_RUNNING);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(clFinish(profiled));

  EXPECT_THAT(read<int>(values_), Each(123));
  EXPECT_EQ(info<cl_command_type>(clGetEventInfo, replayed, CL_EVENT_COMMAND_TYPE), khr::kCommandBufferCommand);
  EXPECT_EQ(info<cl_command_queue>(clGetEventInfo, replayed, CL_EVENT_COMMAND_QUEUE), profiled.get());
  std::vector<cl_ulong> times;
  for (cl_profiling_info name = CL_PROFILING_COMMAND_QUEUED; name <= CL_PROFILING_COMMAND_COMPLETE; ++name)
    times.push_back(info<cl_ulong>(clGetEventProfilingInfo, replayed, name));
  EXPECT_NE(times.front(), 0);
  EXPECT_TRUE(std::ranges::is_sorted(times));
}

TEST_F(CommandBufferTest, AQueueThatRunsOnTheCallersThreadHasEndedTheReplayAtOnce) {
  const CommandBuffer commands(make_queue(CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL));
  commands.launch(append(1), all_);
  commands.finalize();
  EXPECT_EQ(status_of(commands.replay()), CL_COMPLETE);
  EXPECT_THAT(read<int>(values_), Each(1));
}

TEST_F(CommandBufferTest, NothingRunsAfterAFailedEvent) {
  const CommandBuffer commands(queue());
  commands.launch(append(1), all_);
  commands.finalize();
  const auto gate = create<Event>(clCreateUserEvent, context());
  const Event replayed = commands.replay({gate});
  check(clSetUserEventStatus(gate, -1));
  EXPECT_EQ(clWaitForEvents(1, replayed.address()), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_THAT(read<int>(values_), Each(0));
}

TEST_F(CommandBufferTest, AReplayOutlivesItsBufferAndAllThatWasRecorded) {
  const auto gate = create<Event>(clCreateUserEvent, context());
  {
    const CommandBuffer commands(make_queue());
    const Kernel copy = kernel("kernel void k(global int* to, global int* from) { *to = *from; }");
    const Memory source = buffer<int>({7});
    set_arguments(copy, values_, source);
    commands.launch(copy, {.global = {1}});
    commands.record(WEFT_KHR(clCommandCopyBufferKHR), {}, buffer<int>({8}), values_, 0, 4, 4);
    commands.finalize();
    commands.replay({gate}, queue());
  }
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_THAT(read<int>(values_), ElementsAre(7, 8, 0, 0));
}

TEST_F(CommandBufferTest, SeveralThreadsMayReplayOneBufferAtOnce) {
  const Kernel count = kernel("kernel void k(global int* v) { atomic_inc(v + get_global_id(0) % 4); }");
  set_arguments(count, values_);
  const CommandBuffer commands(queue(), khr::kSimultaneousUse);
  commands.launch(count, {.global = {400}});
  commands.finalize();
  const auto replay_often = [&] {
    const Queue own = make_queue();
    for (int round = 0; round < 200; ++round) check(clWaitForEvents(1, commands.replay({}, own).address()));
  };
  {
    const std::array threads{std::jthread(replay_often), std::jthread(replay_often), std::jthread(replay_often)};
  }
  EXPECT_THAT(read<int>(values_), Each(3 * 200 * 100));
}

TEST_F(CommandBufferTest, ABlockingFreeWaitsForAReplayThatUsesTheMemory) {
  void* usm = WEFT_EXTENSION(clHostMemAllocINTEL)(context(), nullptr, 4, 0, nullptr);
  const CommandBuffer commands(queue());
  commands.record(WEFT_KHR(clCommandSVMMemFillKHR), {}, usm, "", 1, 4);
  commands.finalize();
  const auto gate = create<Event>(clCreateUserEvent, context());
  const Event replayed = commands.replay({gate});
  const std::jthread opener([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    clSetUserEventStatus(gate, CL_COMPLETE);
  });
  check(WEFT_EXTENSION(clMemBlockingFreeINTEL)(context(), usm));
  EXPECT_EQ(status_of(replayed), CL_COMPLETE);
}

TEST_F(CommandBufferTest, BadCallsGetTheirCodesAndRecordNothing) {
  const CommandBuffer commands(queue());
  const auto barrier = WEFT_KHR(clCommandBarrierWithWaitListKHR);
  const auto replay = WEFT_KHR(clEnqueueCommandBufferKHR);
  const khr::SyncPoint unknown = 1;
  khr::MutableCommand handle = nullptr;
  const std::array<cl_properties, 3> properties{khr::kFlagsProperty, 4, 0};
  cl_command_queue own = queue();
  EXPECT_EQ(error_code(WEFT_KHR(clCreateCommandBufferKHR), 1, &own, properties.data()), CL_INVALID_VALUE);
  EXPECT_EQ(barrier(nullptr, nullptr, nullptr, 0, nullptr, nullptr, nullptr), khr::kInvalidCommandBuffer);
  EXPECT_EQ(barrier(commands, own, nullptr, 0, nullptr, nullptr, nullptr), CL_INVALID_COMMAND_QUEUE);
  EXPECT_EQ(barrier(commands, nullptr, properties.data(), 0, nullptr, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(barrier(commands, nullptr, nullptr, 0, nullptr, nullptr, &handle), CL_INVALID_VALUE);
  EXPECT_EQ(WEFT_KHR(clCommandCopyBufferKHR)(commands, nullptr, nullptr, values_, values_, 0, 4, 8, 0, nullptr, nullptr,
                                             nullptr),
            CL_MEM_COPY_OVERLAP);
  EXPECT_THROW(commands.launch(append_, all_), std::runtime_error);
  EXPECT_EQ(last_message(), "clCommandNDRangeKernelKHR: argument 0 (v) is not set");
  EXPECT_EQ(barrier(commands, nullptr, nullptr, 1, &unknown, nullptr, nullptr), khr::kInvalidSyncPointWaitList);
  EXPECT_EQ(replay(0, nullptr, commands, 0, nullptr, nullptr), CL_INVALID_OPERATION);

  commands.finalize();
  EXPECT_EQ(WEFT_KHR(clFinalizeCommandBufferKHR)(commands), CL_INVALID_OPERATION);
  EXPECT_EQ(barrier(commands, nullptr, nullptr, 0, nullptr, nullptr, nullptr), CL_INVALID_OPERATION);
  EXPECT_EQ(commands.update({}), CL_INVALID_OPERATION);
  EXPECT_THAT(after_replay(commands), Each(0));
}

TEST_F(CommandBufferTest, AQueueOfAnotherDeviceOrContextIsRefused) {
  const std::vector<SubDevice> singles = singles_of(device());
  const Devices both({device(), singles[0]});
  const CommandBuffer commands(both.queues[0]);
  commands.finalize();
  for (auto [other, code] : {std::pair{both.queues[1].get(), CL_INVALID_DEVICE}, {queue(), CL_INVALID_CONTEXT}})
    EXPECT_EQ(WEFT_KHR(clEnqueueCommandBufferKHR)(1, &other, commands, 0, nullptr, nullptr), code);
}

TEST_F(CommandBufferTest, AnUpdateChangesLaterReplaysButNeitherEarlierOnesNorTheKernel) {
  const CommandBuffer commands(queue(), khr::kMutable);
  const khr::MutableCommand launch = commands.mutable_launch(append(1), all_);
  commands.finalize();
  const auto gate = create<Event>(clCreateUserEvent, context());
  commands.replay({gate});
  const int digit = 2;
  const khr::KernelSetting argument{1, sizeof digit, &digit};
  const size_t offset = 1;
  const size_t size = 2;
  check(commands.update({{.command = launch, .argument_count = 1, .arguments = &argument, .offset = &offset},
                         {.command = launch, .global_size = &size, .local_size = &size}}));
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_THAT(after_replay(commands), ElementsAre(1, 12, 12, 1));
  run(append_, all_);
  EXPECT_THAT(read<int>(values_), ElementsAre(11, 121, 121, 11));

  const auto ask = WEFT_KHR(clGetMutableCommandInfoKHR);
  EXPECT_EQ(info<cl_kernel>(ask, launch, khr::kKernelQuery), append_.get());
  EXPECT_THAT(info<std::vector<size_t>>(ask, launch, khr::kOffsetQuery), ElementsAre(1));
  EXPECT_THAT(info<std::vector<size_t>>(ask, launch, khr::kLocalSizeQuery), ElementsAre(2));
}

TEST_F(CommandBufferTest, CodeThatReliesOnDisjointArgumentsIsDroppedWhenAnUpdateMakesThemOverlap) {
  const Kernel twice = kernel("kernel void k(global int* a, global int* b) { *a = 1; *b = 2; *a += 10; }");
  const auto shared = svm<int>(context(), 1);
  set_argument(twice, 1, values_);
  set_pointers(twice, &shared[0]);
  const CommandBuffer commands(queue(), khr::kMutable);
  const khr::MutableCommand launch = commands.mutable_launch(twice, {.global = {1}});
  commands.finalize();
  for (int round = 0; round < 20; ++round) after_replay(commands);
  EXPECT_EQ(shared[0], 11);
  const khr::KernelSetting pointer{1, 0, &shared[0]};
  check(commands.update({{.command = launch, .pointer_count = 1, .pointers = &pointer}}));
  after_replay(commands);
  EXPECT_EQ(shared[0], 12);
}

TEST_F(CommandBufferTest, AnUpdateThatFailsChangesNothing) {
  const CommandBuffer commands(queue(), khr::kMutable);
  const khr::MutableCommand open = commands.mutable_launch(append(1), {.global = {4}, .local = {2}});
  const khr::MutableCommand fixed = commands.mutable_launch(append(2), all_, khr::kOffsetField);
  const CommandBuffer other(queue(), khr::kMutable);
  const khr::MutableCommand foreign = other.mutable_launch(append_, all_);
  const size_t two = 2;
  const size_t three = 3;
  const size_t zero = 0;
  const khr::KernelSetting too_wide{1, sizeof two, &two};
  const khr::DispatchConfig good{.command = open, .global_size = &two};
  EXPECT_EQ(commands.update({good}), CL_INVALID_OPERATION);
  commands.finalize();
  EXPECT_EQ(commands.update({good, {.command = fixed, .global_size = &two}}), CL_INVALID_OPERATION);
  EXPECT_EQ(commands.update({good, {.command = foreign}}), khr::kInvalidMutableCommand);
  EXPECT_EQ(commands.update({good, {.command = open, .dimensions = 2}}), CL_INVALID_OPERATION);
  EXPECT_EQ(commands.update({good, {.command = open, .argument_count = 1}}), CL_INVALID_VALUE);
  EXPECT_EQ(commands.update({good, {.command = open, .argument_count = 1, .arguments = &too_wide}}),
            CL_INVALID_ARG_SIZE);
  EXPECT_EQ(commands.update({good, {.command = open, .local_size = &zero}}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(commands.update({{.command = open, .global_size = &three}}), CL_INVALID_OPERATION);
  EXPECT_THAT(last_message(), HasSubstr("divides"));
  EXPECT_THAT(after_replay(commands), Each(12));
}

TEST_F(CommandBufferTest, ArgumentsMayComeAfterTheBufferIsFinalized) {
  const CommandBuffer commands(queue(), khr::kMutable);
  const khr::MutableCommand launch = commands.mutable_launch(append_, all_);
  commands.finalize();
  const int digit = 4;
  for (const khr::KernelSetting& argument :
       {khr::KernelSetting{1, sizeof digit, &digit}, {0, sizeof(cl_mem), values_.address()}}) {
    EXPECT_EQ(commands.state(), khr::State::finalized);
    EXPECT_EQ(WEFT_KHR(clEnqueueCommandBufferKHR)(0, nullptr, commands, 0, nullptr, nullptr), CL_INVALID_OPERATION);
    check(commands.update({{.command = launch, .argument_count = 1, .arguments = &argument}}));
  }
  EXPECT_EQ(commands.state(), khr::State::executable);
  EXPECT_THAT(after_replay(commands), Each(4));
}

TEST_F(CommandBufferTest, ARecordedKernelPrintsAtEachReplay) {
  const CommandBuffer commands(queue());
  commands.launch(kernel(R"(kernel void k() { printf("again\n"); })"), {.global = {1}});
  commands.finalize();
  ::testing::internal::CaptureStdout();
  after_replay(commands);
  after_replay(commands);
  EXPECT_EQ(::testing::internal::GetCapturedStdout(), "again\nagain\n");
}

using CommandBufferFamilyTest = DeviceQueueTest;

TEST_F(CommandBufferFamilyTest, ChildrenRunAtEachReplayBeforeTheNextCommand) {
  const Memory value = zeros<int>(1);
  const Kernel doubling = parent("kernel void k(global int* v) { *v += 1; ENQUEUE(ONE, ^{ *v *= 2; }); }");
  set_arguments(doubling, value);
  const CommandBuffer commands(queue());
  commands.launch(doubling, {.global = {1}});
  commands.launch(doubling, {.global = {1}});
  commands.finalize();
  commands.replay();
  commands.replay();
  EXPECT_THAT(read<int>(value), ElementsAre(30));
}

}  // namespace
}  // namespace weft::test
