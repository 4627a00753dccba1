#include "runtime/launch/tuner.h"

#include <gtest/gtest.h>

#include <functional>
#include <future>
#include <map>
#include <thread>

#include "runtime/base/error.h"
#include "runtime/launch/budget.h"
#include "runtime/launch/code_store.h"
#include "runtime/launch/kernel_launch.h"

namespace weft::launch {
namespace {

using compiler::Variant;

constexpr uint64_t kMillisecond = 1'000'000;

// Has one kernel, of one `int`, and gives code that is `entry`. Left to choose, it takes 8 lanes. It is its own
// cache.
class PretendProgram final : public compiler::Program {
 public:
  explicit PretendProgram(bool observes_group = true) {
    kernel_.arguments.push_back({.name = "n", .type_name = "int", .base_type = "int", .size = 4});
    kernel_.observes_group = observes_group;
  }

  compiler::ProgramType type() const override { return compiler::ProgramType::executable; }
  std::span<const compiler::KernelInfo> kernels() const override { return {&kernel_, 1}; }
  uint64_t global_variable_bytes() const override { return 0; }
  std::span<std::byte> variable(const std::string& /*name*/) const override { return {}; }
  std::span<const std::byte> binary() const override { return {}; }

  compiler::KernelResult compile_kernel(size_t /*index*/, const Variant& variant,
                                        const compiler::Effort& effort) const override {
    if (effort.can_wait && background_may_end.valid()) background_may_end.wait();
    const std::scoped_lock lock(mutex_);
    const bool is_baseline = is_long && effort.work_items != 0;
    std::shared_ptr<compiler::KernelCode>& code = codes[{variant, is_baseline}];
    if (code || effort.only_cached || fails) return {code, "no code"};
    ++compiles;
    code = std::make_shared<compiler::KernelCode>();
    const uint32_t width = code->layout.width = is_baseline ? 1 : std::max(variant.choices.width, 8U);
    code->relies_on = variant.facts;
    code->entry = entry;
    code->is_baseline = is_baseline;
    code->compile_nanoseconds = compile_nanoseconds;
    if (width < compiler::kMaxWidth) code->alternatives.widths = {width * 2};
    code->alternatives.arguments = {{.index = 0, .worth = compiler::Worth::much}};
    return {code, ""};
  }

  std::string recall(size_t /*index*/, const std::string& /*key*/) const override {
    const std::scoped_lock lock(mutex_);
    return history;
  }
  void remember(size_t /*index*/, const std::string& /*key*/, const std::string& bytes) const override {
    const std::scoped_lock lock(mutex_);
    history = bytes;
  }

  void expect(size_t /*index*/, const Variant& /*variant*/) const override {}
  void preload(size_t /*index*/) const override {}

  abi::KernelEntry entry = nullptr;
  bool is_long = false;
  bool fails = false;
  uint64_t compile_nanoseconds = 20 * kMillisecond;
  std::shared_future<void> background_may_end;
  mutable std::atomic<int> compiles = 0;
  mutable std::map<std::pair<Variant, bool>, std::shared_ptr<compiler::KernelCode>> codes;
  mutable std::string history;

 private:
  compiler::KernelInfo kernel_;
  mutable std::mutex mutex_;
};

uint64_t best_at_width_32(const Code& code) {
  const auto width = static_cast<int>(code.kernel->layout.width);
  return (10 + std::abs(width - 32)) * kMillisecond / (code.variant.facts.values.empty() ? 1 : 2);
}

class TunerTest : public testing::Test {
 protected:
  using Cost = std::function<uint64_t(const Code&)>;

  ~TunerTest() override { wait_for_background(); }

  static void wait_for_background() {
    while (!has_room_in_background(Priority::normal) || !has_room_in_background(Priority::idle))
      std::this_thread::yield();
  }

  // A launch that takes as long as `cost` says.
  Tuner::Turn start_launch(int n, const Cost& cost, uint64_t local_size = 64) const {
    const Arguments arguments(std::as_bytes(std::span(&n, 1)));
    const Range range{.global_size = {local_size * 8, 1, 1}, .local_size = {local_size, 1, 1}};
    const LaunchView view{program_->kernels()[0], arguments, range, true, 2};
    if (tuner_->find_routine(view) == nullptr) tuner_->prepare(view);
    const Tuner::Turn turn = tuner_->choose(view);
    EXPECT_TRUE(hold(turn.code->variant.facts, view, range.local_size));
    if (turn.wants_time) tuner_->record(view, turn, {.nanoseconds = cost(*turn.code), .items = local_size * 8});
    return turn;
  }

  // No time passes while a compile runs.
  Tuner::Turn launch(int n, const Cost& cost = best_at_width_32, uint64_t local_size = 64) const {
    const Tuner::Turn turn = start_launch(n, cost, local_size);
    wait_for_background();
    return turn;
  }

  // The code that the tuner keeps to once it has stopped trying.
  const Code& settle(int n, const Cost& cost = best_at_width_32) const {
    for (int round = 0; round < 10'000 && launch(n, cost).wants_time; ++round) continue;
    const Tuner::Turn turn = launch(n, cost);
    EXPECT_FALSE(turn.wants_time);
    return *turn.code;
  }

  void start_new_process() {
    tuner_->save_if_changed();
    tuner_ = std::make_shared<Tuner>(KernelSource{program_, 0}, Variant());
    program_->compiles = 0;
  }

  const std::shared_ptr<PretendProgram> program_ = std::make_shared<PretendProgram>();
  std::shared_ptr<Tuner> tuner_ = std::make_shared<Tuner>(KernelSource{program_, 0}, Variant());
};

TEST_F(TunerTest, TheFirstVariantKnowsTheGroupsAndBuffersButNoArgument) {
  const compiler::Facts& facts = launch(7).code->variant.facts;
  EXPECT_TRUE(facts.disjoint_buffers);
  EXPECT_EQ(facts.local_size, (abi::Extent{64, 1, 1}));
  EXPECT_TRUE(facts.values.empty());
}

TEST_F(TunerTest, AHotKernelClimbsToItsFastestWidthWithItsArgumentKnown) {
  const Code& code = settle(7);
  EXPECT_EQ(code.kernel->layout.width, 32);
  EXPECT_EQ(code.variant.facts.values, (compiler::ArgumentFacts{{.index = 0, .value = 7}}));
}

TEST_F(TunerTest, ALaunchThatIsOnlyReplayedGetsCodeThatKnowsItsArgument) {
  program_->compile_nanoseconds = kMillisecond;
  program_->entry = [](const abi::Launch*, std::byte*, std::byte*, abi::Chunks*) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  };
  Processor processor(*target::best_for_host(settings().last_target), scheduler::allowed_cpus(), 1);
  Executable executable(program_);
  const int n = 7;
  KernelLaunch recorded(processor, executable.code_store(0), Arguments(std::as_bytes(std::span(&n, 1))),
                        {.global_size = {64, 1, 1}, .local_size = {64, 1, 1}});
  const auto knows_argument = [&] { return !recorded.wait_for_code().relies_on.values.empty(); };
  EXPECT_FALSE(knows_argument());
  for (int round = 0; round < 5000 && !knows_argument(); ++round) {
    recorded.replay();
    wait_for_background();
  }
  EXPECT_TRUE(knows_argument());
}

TEST_F(TunerTest, TheNextProcessStartsOnTheWinnerAndCompilesNothing) {
  const Variant winner = settle(7).variant;
  start_new_process();
  for (int round = 0; round < 1000; ++round) ASSERT_EQ(launch(7).code->variant, winner);
  EXPECT_EQ(program_->compiles, 0);
}

TEST_F(TunerTest, ShortProcessesAddUpToATunedKernel) {
  for (int process = 0; process < 200; ++process) {
    start_new_process();
    for (int round = 0; round < 6; ++round) launch(7);
  }
  EXPECT_EQ(launch(7).code->kernel->layout.width, 32);
  EXPECT_EQ(program_->compiles, 0);
}

TEST_F(TunerTest, AHistoryThatIsCutShortOrNamesLostCodeCostsOnlyTime) {
  settle(7);
  start_new_process();
  const std::string whole = program_->history;
  for (size_t size = 0; size <= whole.size(); size += 8) {
    tuner_ = nullptr;
    program_->history = whole.substr(0, size);
    program_->codes.clear();
    tuner_ = std::make_shared<Tuner>(KernelSource{program_, 0}, Variant());
    launch(7);
  }
  EXPECT_EQ(settle(7).kernel->layout.width, 32);
}

TEST_F(TunerTest, AnArgumentThatChangesWaitsForNoCompile) {
  settle(7);
  const Tuner::Turn turn = launch(8);
  EXPECT_FALSE(turn.has_waited);
  EXPECT_TRUE(turn.code->variant.facts.values.empty());
}

TEST_F(TunerTest, ValuesThatAlternateEachKeepTheirOwnCode) {
  for (int round = 0; round < 3000; ++round) launch(round % 3);
  for (const int n : {0, 1, 2})
    EXPECT_EQ(launch(n).code->variant.facts.values, (compiler::ArgumentFacts{{0, static_cast<uint64_t>(n)}}));
}

TEST_F(TunerTest, AValueThatNeverRepeatsIsNeverCompiledIn) {
  const auto cost = [](const Code& code) { return best_at_width_32(code) / 20; };
  for (int round = 0; round < 3000; ++round) ASSERT_TRUE(launch(round, cost).code->variant.facts.values.empty());
  EXPECT_LE(program_->compiles, 4);
}

TEST_F(TunerTest, TinyLaunchesAreNotWorthCompilingFor) {
  for (int round = 0; round < 100'000; ++round) launch(7, [](const Code&) { return 2'000; });
  EXPECT_EQ(program_->compiles, 1);
}

TEST_F(TunerTest, AKernelThatWasShortInOneProcessIsStillTunedInTheNext) {
  program_->is_long = true;
  launch(7, [](const Code&) { return 2'000; });
  start_new_process();
  for (int round = 0; round < 3; ++round) launch(7);
  EXPECT_EQ(program_->compiles, 1);
}

TEST_F(TunerTest, ACompileIsNotStartedUntilItCanPayForItself) {
  program_->compile_nanoseconds = 3'000 * kMillisecond;
  for (int round = 0; round < 100; ++round) launch(7);
  EXPECT_EQ(program_->compiles, 1);
  EXPECT_FALSE(settle(7).variant.facts.values.empty());
}

TEST_F(TunerTest, GroupsOfEverySizeCostOneMoreCompile) {
  for (const uint64_t size : {64, 8, 32, 4, 1, 2, 64}) launch(7, [](const Code&) { return 2'000; }, size);
  EXPECT_EQ(program_->compiles, 2);
}

TEST_F(TunerTest, BaselineCodeKeepsRunningWhileItsReplacementIsCompiled) {
  std::promise<void> may_end;
  program_->is_long = true;
  program_->background_may_end = may_end.get_future().share();
  start_launch(7, best_at_width_32);
  for (int round = 0; round < 100; ++round) {
    const Tuner::Turn turn = start_launch(7, best_at_width_32);
    EXPECT_TRUE(turn.code->kernel->is_baseline && !turn.has_waited);
  }
  may_end.set_value();
  EXPECT_FALSE(settle(7).kernel->is_baseline);
}

TEST_F(TunerTest, AReplacementThatAProcessDroppedWaitsUntilTheKernelHasEarnedItAgain) {
  program_->is_long = true;
  program_->compile_nanoseconds = 200 * kMillisecond;
  launch(7);
  std::promise<void> may_end;
  program_->background_may_end = may_end.get_future().share();
  for (int round = 0; round < 100; ++round) start_launch(7, best_at_width_32);
  tuner_->save_if_changed();
  const History at_exit = read_history(program_->history, program_->kernels()[0]);
  may_end.set_value();
  wait_for_background();
  EXPECT_EQ(read_history(program_->history, program_->kernels()[0]).spent_nanoseconds, 0);

  const Candidate again{.facts = {},
                        .choices = {},
                        .gain = 1,
                        .compile_nanoseconds = 200 * kMillisecond,
                        .replaces_baseline = true,
                        .purpose = ""};
  const auto after = [&](uint64_t run) {
    History history = at_exit;
    history.run_nanoseconds = run;
    return affordable(again, history, {.of_class = run, .in_earlier = run, .expected = 0}, 2);
  };
  EXPECT_EQ(after(300 * kMillisecond), std::nullopt);
  EXPECT_EQ(after(400 * kMillisecond), Priority::urgent);
}

TEST_F(TunerTest, AReplacementThatProvesSlowerIsDropped) {
  program_->is_long = true;
  const auto cost = [](const Code& code) { return (code.kernel->is_baseline ? 10 : 40) * kMillisecond; };
  EXPECT_TRUE(settle(7, cost).kernel->is_baseline);
  start_new_process();
  EXPECT_TRUE(launch(7, cost).code->kernel->is_baseline);
}

TEST_F(TunerTest, ACloseDuelIsHeldAgainLater) {
  int launches = 0;
  const auto cost = [&](const Code& code) {
    const bool is_early = ++launches < 60;
    return (code.variant.facts.values.empty() || code.kernel->layout.width != 8 ? 10 : (is_early ? 11 : 8)) *
           kMillisecond;
  };
  EXPECT_FALSE(settle(7, cost).variant.facts.values.empty());
}

TEST_F(TunerTest, ALaunchThatGrowsLongAfterManyShortOnesIsTuned) {
  for (int round = 0; round < 1000; ++round) launch(7, [](const Code&) { return 2'000; });
  for (int round = 0; round < 100; ++round) launch(7);
  EXPECT_EQ(settle(7).kernel->layout.width, 32);
}

TEST_F(TunerTest, ShortLaunchesThatRepeatAreComparedWholeAndLongOnesInSlices) {
  for (const uint64_t factor : {1, 100}) {
    program_->history.clear();
    tuner_ = std::make_shared<Tuner>(KernelSource{program_, 0}, Variant());
    const auto cost = [&](const Code& code) { return best_at_width_32(code) / 4 * factor; };
    Tuner::Turn turn;
    for (int round = 0; round < 10'000 && !turn.is_duel; ++round) turn = launch(7, cost);
    EXPECT_TRUE(turn.is_duel);
    EXPECT_EQ(turn.is_whole, factor == 1);
    tuner_ = nullptr;
  }
}

TEST_F(TunerTest, AFailedCompileFailsItsLaunchAndIsTriedAgainForTheNext) {
  program_->fails = true;
  EXPECT_THROW(launch(7), Error);
  wait_for_background();
  program_->fails = false;
  EXPECT_EQ(launch(7).code->kernel->layout.width, 8);
}

struct Verdict {
  double ratio;
  int turns;
};

Verdict hold_duel(const std::function<uint64_t(Duel::Side, int)>& cost) {
  Duel duel;
  for (int turn = 0;; ++turn) {
    const Duel::Side side = duel.next();
    if (const auto ratio = duel.record(side, cost(side, turn) * kMillisecond, 1)) return {*ratio, turn + 1};
  }
}

TEST(Duel, OneDisturbedRoundDecidesNothing) {
  EXPECT_GT(
      hold_duel([](Duel::Side side, int turn) { return side == Duel::kChallenger ? 11 : (turn < 4 ? 99 : 10); }).ratio,
      1);
}

TEST(Duel, HopelessCodeIsTimedOnlyTwice) {
  EXPECT_EQ(hold_duel([](Duel::Side side, int) { return side == Duel::kChallenger ? 50 : 10; }).turns, 4);
}

TEST(Duel, LaunchesThatAreLightAndHeavyInTurnDoNotMakeSlowerCodeWin) {
  for (const int light : {0, 1}) {
    const auto cost = [&](Duel::Side side, int turn) {
      return (turn % 2 == light ? 1 : 3) * (side == Duel::kChallenger ? 12 : 10);
    };
    EXPECT_NEAR(hold_duel(cost).ratio, 1.2, 0.01);
  }
}

TEST(CodeStore, OnlyATinyLaunchOfAKernelThatCannotTellBorrowsTheGeneralTuner) {
  const Variant general{.target = &target::oldest()};
  const Variant linear{.target = &target::oldest(), .choices = {.lane_axis = compiler::LaneAxis::linear}};
  for (const bool observes_group : {false, true}) {
    CodeStore store({std::make_shared<PretendProgram>(observes_group), 0});
    const Tuner* first = &store.tuner_for(general, 4096);
    EXPECT_EQ(&store.tuner_for(linear, 16) == first, !observes_group);
    EXPECT_NE(&store.tuner_for(linear, 4096), first);
  }
}

}  // namespace
}  // namespace weft::launch
