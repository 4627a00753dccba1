#include "runtime/launch/tuner.h"

#include <gtest/gtest.h>

#include <functional>
#include <thread>

namespace weft::launch {
namespace {

using compiler::Variant;

constexpr uint64_t kMillisecond = 1'000'000;
constexpr compiler::Goal kQuick = compiler::Goal::quick_compile;
constexpr compiler::Goal kFast = compiler::Goal::fast_code;

// Has one kernel, of one `int`, and gives code that is never run. Left to choose, it takes 8 lanes, or 1 to be quick.
class PretendProgram final : public compiler::Program {
 public:
  PretendProgram() { kernel_.arguments.push_back({.name = "n", .type_name = "int", .base_type = "int", .size = 4}); }

  compiler::ProgramType type() const override { return compiler::ProgramType::executable; }
  std::span<const compiler::KernelInfo> kernels() const override { return {&kernel_, 1}; }
  uint64_t global_variable_bytes() const override { return 0; }
  std::span<const std::byte> binary() const override { return {}; }

  compiler::KernelResult compile_kernel(size_t /*index*/, const Variant& variant, compiler::Goal goal) const override {
    ++compiles;
    auto code = std::make_shared<compiler::KernelCode>();
    code->layout.width = variant.choices.width != 0 ? variant.choices.width : (goal == kQuick ? 1 : 8);
    code->alternatives.widths = {code->layout.width / 2, code->layout.width * 2};
    return {code, ""};
  }

  mutable std::atomic<int> compiles = 0;

 private:
  compiler::KernelInfo kernel_;
};

class TunerTest : public testing::Test {
 protected:
  using Cost = std::function<uint64_t(const Code&)>;

  static Variant general(uint32_t row_multiple = 64) {
    Variant variant;
    variant.facts.size_multiple[0] = row_multiple;
    return variant;
  }

  // A launch that takes as long as `cost` says.
  Tuner::Choice launch(int n, const Cost& cost) const {
    const Arguments arguments(std::as_bytes(std::span(&n, 1)));
    const abi::Extent size = {4096, 1, 1};
    const LaunchView view{program_->kernels()[0], arguments, size, size};
    Tuner::Choice choice = tuner_->choose(view, tuner_->general_code(general(), kFast));
    if (choice.wants_time) tuner_->record(view, *choice.code, cost(*choice.code));
    return choice;
  }

  // The code that the tuner keeps to once it has stopped trying.
  std::shared_ptr<Code> settle(int n, const Cost& cost) const {
    while (launch(n, cost).wants_time) std::this_thread::yield();
    return launch(n, cost).code;
  }

  const std::shared_ptr<PretendProgram> program_ = std::make_shared<PretendProgram>();
  const std::shared_ptr<Tuner> tuner_ = std::make_shared<Tuner>(KernelSource{program_, 0});
};

uint64_t best_at_width_32(const Code& code) {
  const auto width = static_cast<int>(code.kernel->layout.width);
  return (10 + std::abs(width - 32)) * kMillisecond;
}

TEST_F(TunerTest, AHotKernelClimbsToItsFastestWidthWithItsArgumentKnown) {
  const std::shared_ptr<Code> code = settle(7, best_at_width_32);
  EXPECT_EQ(code->kernel->layout.width, 32);
  EXPECT_EQ(code->variant.facts.values, (compiler::ArgumentFacts{{.index = 0, .value = 7}}));
}

TEST_F(TunerTest, ALaunchThatBreaksAFactNeverGetsCodeThatReliesOnIt) {
  settle(7, best_at_width_32);
  EXPECT_TRUE(launch(8, best_at_width_32).code->variant.facts.values.empty());
  const std::shared_ptr<Code> code = settle(7, best_at_width_32);
  EXPECT_TRUE(code->variant.facts.values.empty());
  EXPECT_EQ(code->kernel->layout.width, 32);
}

TEST_F(TunerTest, TinyLaunchesAreNotWorthCompilingFor) {
  for (int round = 0; round < 100'000; ++round) launch(7, [](const Code&) { return 2'000; });
  EXPECT_EQ(program_->compiles, 1);
}

TEST_F(TunerTest, RowsOfEveryLengthCostOneMoreCompile) {
  for (const uint32_t multiple : {64, 8, 32, 4, 1, 2, 64}) {
    const std::shared_ptr<Code> code = tuner_->general_code(general(multiple), kFast);
    EXPECT_GE(multiple, std::min<uint64_t>(code->variant.row_multiple(), code->kernel->layout.width));
  }
  EXPECT_EQ(program_->compiles, 2);
}

TEST_F(TunerTest, QuickCodeIsReplacedOnceItHasRunLong) {
  const std::shared_ptr<Code> quick = tuner_->general_code(general(), kQuick);
  EXPECT_EQ(tuner_->general_code(general(), kQuick), quick);
  quick->run_nanoseconds = 100 * (quick->compile_nanoseconds + 1);
  EXPECT_EQ(tuner_->general_code(general(), kQuick)->kernel->layout.width, 8);
}

Duel::Side winner_of(const std::function<uint64_t(Duel::Side, int)>& cost) {
  Duel duel(0.97);
  for (int turn = 0;; ++turn) {
    const Duel::Side side = duel.next();
    if (const auto winner = duel.record(side, cost(side, turn), 1)) return *winner;
  }
}

TEST(Duel, ASmallGainWinsAndATieDoesNot) {
  EXPECT_EQ(winner_of([](Duel::Side side, int) { return (side == Duel::kChallenger ? 90 : 100) * kMillisecond; }),
            Duel::kChallenger);
  EXPECT_EQ(winner_of([](Duel::Side, int) { return 100 * kMillisecond; }), Duel::kChampion);
}

TEST(Duel, LaunchesThatAreLightAndHeavyInTurnDoNotMakeSlowerCodeWin) {
  for (const int light : {0, 1}) {
    const auto cost = [&](Duel::Side side, int turn) {
      return (turn % 2 == light ? 1 : 3) * (side == Duel::kChallenger ? 12 : 10) * kMillisecond;
    };
    EXPECT_EQ(winner_of(cost), Duel::kChampion);
  }
}

}  // namespace
}  // namespace weft::launch
