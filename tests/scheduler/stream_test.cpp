#include "scheduler/stream.h"

#include <gtest/gtest.h>

#include <future>
#include <latch>
#include <numeric>
#include <random>
#include <thread>
#include <utility>

namespace weft::scheduler {
namespace {

using CommandList = std::vector<std::shared_ptr<Command>>;

constexpr SubmitOptions kInOrder{.follows_all = true, .precedes_all = true};

class Call final : public Work {
 public:
  Call(std::function<void()> body, bool blocking) : body_(std::move(body)), blocking_(blocking) {}

  Outcome run() noexcept override {
    body_();
    return kSucceeded;
  }
  bool may_block() const override { return blocking_; }

 private:
  std::function<void()> body_;
  bool blocking_;
};

std::unique_ptr<Work> call(std::function<void()> body, bool blocking = false) {
  return std::make_unique<Call>(std::move(body), blocking);
}

std::shared_ptr<Stream> make_stream() {
  static const auto kRunners = Runners::make(allowed_cpus(), 2, Runners::Waiters::help);
  return std::make_shared<Stream>(kRunners);
}

class StreamTest : public ::testing::Test {
 protected:
  void open_gate(Outcome outcome = kSucceeded) { gate_[0]->stream().open_gate(*gate_[0], outcome); }

  const std::shared_ptr<Stream> stream_ = make_stream();
  const CommandList gate_{make_stream()->add_gate()};
};

TEST_F(StreamTest, AWaiterRunsItsOwnCommand) {
  std::thread::id runner;
  const auto command = stream_->submit(call([&] { runner = std::this_thread::get_id(); }), {}, {.attended = true});
  EXPECT_EQ(command->phase(), Phase::ready);
  stream_->wait(*command);
  EXPECT_EQ(runner, std::this_thread::get_id());
}

TEST_F(StreamTest, AWaiterLeavesUnrelatedCommandsToOthers) {
  std::latch waited(1);
  std::thread::id runner;
  const auto unrelated = [&] {
    runner = std::this_thread::get_id();
    waited.wait();
  };
  stream_->submit(call(unrelated), {}, {});
  stream_->wait(*stream_->submit(nullptr, {}, {}));
  waited.count_down();
  stream_->finish();
  EXPECT_NE(runner, std::this_thread::get_id());
}

TEST_F(StreamTest, ACommandRunsWithNeitherFlushNorWaiter) {
  for (int round = 0; round < 5; ++round) {
    std::promise<std::thread::id> ran;
    stream_->submit(call([&] { ran.set_value(std::this_thread::get_id()); }), {}, kInOrder);
    EXPECT_NE(ran.get_future().get(), std::this_thread::get_id());
    stream_->finish();
  }
}

TEST_F(StreamTest, AnEndlessBurstDoesNotKeepCommandsFromRunning) {
  const auto first = stream_->submit(nullptr, {}, kInOrder);
  while (first->phase() != Phase::ended) stream_->submit(nullptr, {}, kInOrder);
  EXPECT_EQ(first->outcome(), kSucceeded);
  stream_->finish();
}

TEST_F(StreamTest, OrderedCommandsRunInOrder) {
  std::vector<int> order;
  std::vector<int> expected(5000);
  std::iota(expected.begin(), expected.end(), 0);
  for (const int index : expected) {
    stream_->submit(call([&order, index] { order.push_back(index); }), {}, kInOrder);
    if (index % 700 == 0) stream_->flush();
  }
  stream_->finish();
  EXPECT_EQ(order, expected);
}

TEST_F(StreamTest, FailureFollowsDependenciesButNotOrder) {
  int runs = 0;
  const CommandList direct{stream_->submit(call([&] { runs += 1; }), gate_, kInOrder)};
  const auto indirect = stream_->submit(call([&] { runs += 10; }), direct, kInOrder);
  const auto later = stream_->submit(call([&] { runs += 100; }), {}, kInOrder);
  open_gate(-7);
  stream_->finish();
  const auto after_the_fact = stream_->submit(call([&] { runs += 1000; }), gate_, kInOrder);
  stream_->finish();
  EXPECT_EQ(gate_[0]->outcome(), -7);
  EXPECT_EQ(indirect->outcome(), kDependencyFailed);
  EXPECT_EQ(after_the_fact->outcome(), kDependencyFailed);
  EXPECT_EQ(later->outcome(), kSucceeded);
  EXPECT_EQ(runs, 100);
}

TEST_F(StreamTest, ALongChainEndsAndIsFreed) {
  CommandList last = gate_;
  std::weak_ptr<Command> first;
  for (int link = 0; link < 200'000; ++link) {
    last[0] = stream_->submit(nullptr, last, {.follows_all = true});
    if (link == 0) first = last[0];
  }
  open_gate();
  stream_->wait(*last[0]);
  EXPECT_TRUE(first.expired());
}

TEST_F(StreamTest, BlockedCommandsDoNotUseUpTheRunners) {
  constexpr int kBlocked = 12;
  std::latch together(kBlocked + 1);
  std::atomic<int> passed = 0;
  const auto meet = [&] {
    together.arrive_and_wait();
    ++passed;
  };
  for (int index = 0; index < kBlocked; ++index) stream_->submit(call(meet, true), {}, {});
  stream_->submit(call([&] { together.count_down(); }), {}, {});
  stream_->finish();
  EXPECT_EQ(passed, kBlocked);
}

TEST_F(StreamTest, WorkIsDestroyedBeforeItsCommandEnds) {
  auto held = std::make_shared<int>();
  const auto command = stream_->submit(call([held] {}), {}, {});
  stream_->flush();
  while (command->phase() != Phase::ended) std::this_thread::yield();
  EXPECT_EQ(held.use_count(), 1);
}

TEST_F(StreamTest, ObserversHearOfPhasesInOrderOnAnotherThread) {
  const auto command = stream_->submit(nullptr, gate_, {});
  std::vector<Phase> heard;
  std::promise<std::thread::id> last;
  for (const Phase phase : {Phase::ended, Phase::ready, Phase::running}) {
    stream_->observe(*command, phase, [&heard, phase] { heard.push_back(phase); });
  }
  stream_->observe(*command, Phase::ended, [&] { last.set_value(std::this_thread::get_id()); });
  open_gate();
  stream_->wait(*command);
  EXPECT_NE(last.get_future().get(), std::this_thread::get_id());
  EXPECT_EQ(heard, (std::vector{Phase::ready, Phase::running, Phase::ended}));
}

TEST_F(StreamTest, InARandomGraphNothingRunsBeforeItsDependencies) {
  const std::array streams{stream_, make_stream(), make_stream()};
  std::atomic<int> early = 0;
  std::atomic<int> runs = 0;
  const auto add_commands = [&](unsigned seed) {
    std::mt19937 random(seed);
    CommandList commands = gate_;
    for (int index = 0; index < 3000; ++index) {
      CommandList needed(random() % 3);
      for (auto& one : needed) one = commands[commands.size() - 1 - random() % std::min<size_t>(commands.size(), 20)];
      const auto verify = [&, needed] {
        for (const auto& one : needed) early += one->phase() == Phase::ended ? 0 : 1;
        ++runs;
      };
      Stream& stream = *streams[random() % streams.size()];
      const SubmitOptions options{.follows_all = random() % 9 == 0, .precedes_all = random() % 9 == 0};
      commands.push_back(stream.submit(call(verify, random() % 50 == 0), needed, options));
      if (index == 500) open_gate();
      if (index > 500 && random() % 100 == 0) stream.wait(*commands.back());
    }
    for (const auto& stream : streams) stream->finish();
  };
  {
    const std::jthread other(add_commands, 1);
    add_commands(2);
  }
  EXPECT_EQ(runs, 6000);
  EXPECT_EQ(early, 0);
}

}  // namespace
}  // namespace weft::scheduler
