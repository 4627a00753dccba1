// Commands that conflict on a buffer, and every way to order them.
#include <future>
#include <thread>

#include "tests/check/check_test.h"

namespace weft::test {
namespace {

class Commands : public CheckTest {
 protected:
  using Waits = std::vector<cl_event>;

  Commands() {
    set_arguments(producer_, shared_, cl_mem{}, 0);
    set_arguments(consumer_, result_, shared_, 0);
  }

  Event start(cl_command_queue on, cl_kernel what, const Waits& waits = {}) const {
    cl_event event = nullptr;
    check(enqueue(on, what, range_, waits, &event));
    return Event(event);
  }
  Event produce(const Waits& waits = {}) const { return start(queue(), producer_, waits); }
  Event consume(const Waits& waits = {}) const { return start(other_, consumer_, waits); }

  Event fill(cl_command_queue on, size_t offset, size_t bytes) const {
    const char zero = 0;
    cl_event event = nullptr;
    check(clEnqueueFillBuffer(on, shared_, &zero, 1, offset, bytes, 0, nullptr, &event));
    return Event(event);
  }

  static void wait(cl_event event) { clWaitForEvents(1, &event); }

  // What the commands print by the time that every queue has finished.
  std::string report_after(const std::function<void()>& enqueue_commands) const {
    ::testing::internal::CaptureStderr();
    enqueue_commands();
    for (cl_command_queue each : std::vector<cl_command_queue>{queue(), other_, unordered_}) clFinish(each);
    return ::testing::internal::GetCapturedStderr();
  }

  const Queue other_ = make_queue();
  const Queue unordered_ = make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const Memory shared_ = zeros<int>(kItems);
  const Memory result_ = zeros<int>(kItems);
  const Kernel producer_ = kernel(in_kernel("out[i] = i;"));
  const Kernel consumer_ = kernel(in_kernel("out[i] = in[i];"));
};

TEST_F(Commands, KernelsInTwoQueuesConflictHoweverTheyHappenToRun) {
  Event consumed;
  const std::string report = report_after([&] {
    const Event produced = produce();
    consumed = consume();
    wait(produced);
  });
  EXPECT_THAT(report,
              ::testing::AllOf(HasSubstr("no event orders them"), HasSubstr("kernel 'k' writes 'out' (bytes 0 to 255)"),
                               HasSubstr("kernel 'k' reads 'in'"), HasSubstr("another queue")));
}

TEST_F(Commands, AFlushIsNoOrderAndTheLaterCommandFails) {
  std::array<int, kItems> host{};
  const std::string report = report_after([&] {
    produce();
    clFlush(queue());
    // The kernel has ended when the host gets this, but the specification does not say so.
    std::promise<void> ran;
    const auto tell = [](void* promise) { (*static_cast<std::promise<void>**>(promise))->set_value(); };
    std::promise<void>* argument = &ran;
    check(clEnqueueNativeKernel(queue(), tell, &argument, sizeof argument, 0, nullptr, nullptr, 0, nullptr, nullptr));
    ran.get_future().wait();
    EXPECT_EQ(clEnqueueReadBuffer(other_, shared_, CL_TRUE, 8, 16, host.data(), 0, nullptr, nullptr),
              CL_OUT_OF_RESOURCES);
  });
  EXPECT_THAT(report, HasSubstr("a read by the host reads (bytes 8 to 23)"));
}

TEST_F(Commands, AnOutOfOrderQueueNeedsABarrier) {
  const auto both = [&](bool with_barrier) {
    return report_after([&] {
      fill(unordered_, 0, 16);
      if (with_barrier) check(clEnqueueBarrierWithWaitList(unordered_, 0, nullptr, nullptr));
      start(unordered_, consumer_);
    });
  };
  EXPECT_EQ(both(true), "");
  EXPECT_THAT(both(false), HasSubstr("the same out-of-order queue"));
}

TEST_F(Commands, ReadsAndSeparateRangesDoNotConflict) {
  const Memory second_result = zeros<int>(kItems);
  EXPECT_EQ(report_after([&] {
              consume();
              set_argument(consumer_, 0, second_result);
              start(queue(), consumer_);
            }),
            "");
  EXPECT_EQ(report_after([&] { fill(queue(), 0, 128), fill(other_, 128, 128); }), "");
  EXPECT_NE(report_after([&] { fill(queue(), 0, 129), fill(other_, 128, 128); }), "");
}

TEST_F(Commands, RectanglesSideBySideDoNotConflict) {
  const std::array<int, kItems> host{};
  const auto write_columns = [&](cl_command_queue on, size_t first) {
    const std::array<size_t, 3> origin{first, 0, 0};
    const std::array<size_t, 3> start{};
    const std::array<size_t, 3> region{16, 8, 1};
    check(clEnqueueWriteBufferRect(on, shared_, CL_FALSE, origin.data(), start.data(), region.data(), 32, 0, 0, 0,
                                   host.data(), 0, nullptr, nullptr));
  };
  EXPECT_EQ(report_after([&] { write_columns(queue(), 0), write_columns(other_, 16); }), "");
  EXPECT_NE(report_after([&] { write_columns(queue(), 0), write_columns(other_, 15); }), "");
}

TEST_F(Commands, EventsOrderThemEvenThroughOtherCommands) {
  EXPECT_EQ(report_after([&] { consume({produce()}); }), "");
  EXPECT_EQ(report_after([&] {
              produce();
              cl_event marked = nullptr;
              check(clEnqueueMarkerWithWaitList(queue(), 0, nullptr, &marked));
              const Event marker(marked);
              check(clEnqueueBarrierWithWaitList(other_, 1, &marked, nullptr));
              consume();
              wait(marker);
            }),
            "");
}

TEST_F(Commands, TheHostOrdersThemByFinishingWaitingOrPolling) {
  EXPECT_EQ(report_after([&] { produce(), clFinish(queue()), consume(); }), "");
  EXPECT_EQ(report_after([&] { wait(produce()), consume(); }), "");
  EXPECT_EQ(report_after([&] { produce(), read<int>(result_), consume(); }), "");
  EXPECT_EQ(report_after([&] {
              const Event produced = produce();
              while (info<cl_int>(clGetEventInfo, produced, CL_EVENT_COMMAND_EXECUTION_STATUS) > CL_COMPLETE) {
                std::this_thread::yield();
              }
              consume();
            }),
            "");
}

TEST_F(Commands, ACallbackThatSetsAUserEventOrdersThem) {
  EXPECT_EQ(report_after([&] {
              const auto gate = create<Event>(clCreateUserEvent, context());
              const Event consumed = consume({gate});
              const auto open = [](cl_event, cl_int, void* user) {
                clSetUserEventStatus(static_cast<cl_event>(user), CL_COMPLETE);
              };
              check(clSetEventCallback(produce(), CL_COMPLETE, open, static_cast<cl_event>(gate)));
              wait(consumed);
            }),
            "");
}

}  // namespace
}  // namespace weft::test
