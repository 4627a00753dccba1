// Recorded commands are checked as enqueued ones are.
#include "tests/check/check_test.h"
#include "tests/harness/command_buffer.h"

namespace weft::test {
namespace {

class CommandBuffers : public CheckTest {
 protected:
  CommandBuffers() {
    set_arguments(producer_, shared_, cl_mem{}, 0);
    set_arguments(consumer_, result_, shared_, 0);
  }

  std::string report_of_replay(const CommandBuffer& commands) {
    commands.finalize();
    const std::string report = printed_by([&] { return commands.replay({}, queue()); });
    EXPECT_EQ(status_ < 0, !report.empty());
    return report;
  }

  const Queue unordered_ = make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const Memory shared_ = zeros<int>(kItems);
  const Memory result_ = zeros<int>(kItems);
  const Kernel producer_ = kernel(in_kernel("out[i] = i;"));
  const Kernel consumer_ = kernel(in_kernel("out[i] = in[i];"));
};

TEST_F(CommandBuffers, ABadAccessIsReportedAndFailsTheReplay) {
  const CommandBuffer commands(queue());
  commands.launch(producer_, {.global = {kItems + 1}});
  EXPECT_THAT(report_of_replay(commands), HasSubstr("'out'"));
}

TEST_F(CommandBuffers, AMissingSyncPointIsReportedEvenInAnInOrderQueue) {
  for (const bool is_ordered : {false, true}) {
    const CommandBuffer commands(unordered_);
    const khr::SyncPoint produced = commands.launch(producer_, range_);
    commands.launch(consumer_, range_, is_ordered ? CommandBuffer::Points{produced} : CommandBuffer::Points{});
    EXPECT_EQ(report_of_replay(commands).find("no event orders them") == std::string::npos, is_ordered);
  }
}

TEST_F(CommandBuffers, ABarrierWithSyncPointsWaitsOnlyForThose) {
  for (const bool waits_for_all : {false, true}) {
    const CommandBuffer commands(unordered_);
    const khr::SyncPoint start = commands.barrier();
    commands.launch(producer_, range_);
    commands.barrier({start});
    if (waits_for_all) commands.barrier();
    commands.launch(consumer_, range_);
    EXPECT_EQ(report_of_replay(commands).empty(), waits_for_all);
  }
}

TEST_F(CommandBuffers, AReplayConflictsWithACommandOfAnotherQueue) {
  const CommandBuffer commands(queue());
  commands.launch(producer_, range_);
  commands.finalize();
  EXPECT_THAT(printed_by([&] {
                Event replayed = commands.replay();
                check(enqueue(unordered_, consumer_, range_));
                clFinish(unordered_);
                return replayed;
              }),
              HasSubstr("another queue"));
}

}  // namespace
}  // namespace weft::test
