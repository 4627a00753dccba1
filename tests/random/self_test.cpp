// Tests of the generator, interpreter and shrinker themselves. They need no device.

#include <gtest/gtest.h>

#include <algorithm>
#include <utility>

#include "tests/random/generator/generate.h"
#include "tests/random/generator/stages.h"
#include "tests/random/oracle/undefined.h"
#include "tests/random/runner/shrinker.h"
#include "tests/random/runner/tally.h"
#include "tests/random/runner/variant_log.h"
#include "tests/random/tree/build.h"
#include "tests/random/tree/printer.h"

namespace weft::random {
namespace {

const Type kPointer = {Scalar::i32, 1, Space::global_memory};
const Expression kOut = {Op::variable, kPointer, 0};
const Expression kTicket = {Op::variable, kInt, 1};
const Expression kId = convert(query(Query::global_id, 0), Scalar::i32);
const Statement kBarrier = {Kind::barrier};

// Runs `body` in groups of four work-items, and returns the one buffer, which starts as zeros.
std::vector<Bits> result_of(Block body, uint64_t groups = 1, bool portable = true) {
  Program program;
  program.portable = portable;
  program.functions.push_back({kInt, false, {{.type = kPointer, .is_parameter = true}, {kInt}}, std::move(body)});
  program.buffers.push_back({.type = kPointer, .fill = 0});
  program.launch.local[0] = 4;
  program.launch.groups[0] = groups;
  return interpret(program)[0].after;
}

const Statement kWriteOwn = assign(load(kOut, kId), kId);
const Statement kCopyMirrored =
    assign(load(kOut, binary(Op::add, kId, 4)), load(kOut, binary(Op::subtract, constant(kInt, 3), kId)));

TEST(Interpreter, ABarrierOrdersWorkItems) {
  EXPECT_EQ(result_of({kWriteOwn, kBarrier, kCopyMirrored}), (std::vector<Bits>{0, 1, 2, 3, 3, 2, 1, 0}));
}

TEST(Interpreter, RefusesARaceWithinAGroup) { EXPECT_THROW(result_of({kWriteOwn, kCopyMirrored}), Undefined); }

TEST(Interpreter, RefusesARaceBetweenGroups) {
  const Statement write_by_local_id = assign(load(kOut, query(Query::local_id, 0)), kId);
  EXPECT_NO_THROW(result_of({write_by_local_id}, 1));
  EXPECT_THROW(result_of({write_by_local_id}, 2), Undefined);
}

TEST(Interpreter, RefusesADivergentBarrier) {
  EXPECT_THROW(result_of({when(binary(Op::less, kId, 2), {kBarrier}), kBarrier}), Undefined);
}

TEST(Interpreter, RefusesUndefinedArithmetic) {
  EXPECT_THROW(result_of({assign(load(kOut, kId), binary(Op::add, kId, INT32_MAX))}), Undefined);
  EXPECT_THROW(result_of({assign(load(kOut, kId), binary(Op::divide, kId, kId))}), Undefined);
}

TEST(Interpreter, SignedIntegersWrapUnlessTheProgramIsPortable) {
  const Statement write_sign = assign(load(kOut, kId), binary(Op::less, binary(Op::add, kId, INT32_MAX - 1), 0));
  EXPECT_EQ(result_of({write_sign}, 1, false), (std::vector<Bits>{0, 0, 1, 1}));
}

TEST(Interpreter, APointerMayLeaveItsArrayUnlessTheProgramIsPortable) {
  const Expression before_own = binary(Op::offset, kOut, binary(Op::subtract, kId, 1));
  const Statement compare = assign(load(kOut, kId), binary(Op::greater_equal, before_own, kOut));
  EXPECT_EQ(result_of({compare}, 1, false), (std::vector<Bits>{0, 1, 1, 1}));
  EXPECT_THROW(result_of({compare}), Undefined);
}

TEST(Interpreter, WorkItemsMayShareAVectorUnlessTheProgramIsPortable) {
  const Expression vector = load({Op::variable, {Scalar::i32, 4, Space::global_memory}, 0}, 0);
  const Statement write_element = assign({Op::element, kInt, 0, {vector, kId}}, kId);
  EXPECT_EQ(result_of({write_element}, 1, false), (std::vector<Bits>{0, 1, 2, 3}));
  EXPECT_THROW(result_of({write_element}), Undefined);
}

const Statement kMarkTicket = assign(load(kOut, binary(Op::add, kTicket, 2)), kTicket);

TEST(Interpreter, RefusesAResultThatShowsWhoDrewWhichTicket) {
  const Statement draw = update(Update::increment, {load(kOut, 1), kId, kTicket});
  EXPECT_EQ(result_of({draw, kMarkTicket}), (std::vector<Bits>{0, 4, 0, 1, 2, 3}));
  EXPECT_THROW(result_of({draw, assign(load(kOut, binary(Op::add, kId, 2)), kTicket)}), Undefined);
}

TEST(Interpreter, OnlyTheSameLockOrdersWorkItems) {
  const Block draw = {assign(kTicket, load(kOut, 1)), assign(load(kOut, 1), binary(Op::add, kTicket, 1))};
  const auto locked = [&](const Expression& word) { return Statement{Kind::locked, {load(kOut, word)}, {draw}}; };
  EXPECT_EQ(result_of({locked(constant(kInt, 0)), kMarkTicket}), (std::vector<Bits>{0, 4, 0, 1, 2, 3}));
  EXPECT_THROW(result_of({locked(binary(Op::add, kId, 2))}), Undefined);
  EXPECT_THROW(result_of(draw), Undefined);
}

TEST(Generator, EveryKernelIsDefinedAndNearlyAllWriteSomething) {
  int idle = 0;
  for (uint64_t seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    const auto is_written = [](const Contents& buffer) { return buffer.before != buffer.after; };
    idle += std::ranges::any_of(generate(seed, seed % 2 == 0).expectation, is_written) ? 0 : 1;
  }
  EXPECT_LT(idle, 15);
}

TEST(Generator, StagesShareTheirSourceAndDifferInTheirLaunch) {
  const std::vector<Case> stages = generate_stages(1, false);
  ASSERT_GT(stages.size(), 2);
  for (size_t i = 1; i < stages.size(); ++i) {
    EXPECT_EQ(print_source(stages[i].program), print_source(stages[0].program));
    EXPECT_NE(print_launch(stages[i].program), print_launch(stages[i - 1].program));
  }
}

TEST(Generator, ASeedAlwaysGivesTheSameKernel) {
  EXPECT_EQ(print_source(generate(7, false).program), print_source(generate(7, false).program));
  EXPECT_NE(print_source(generate(7, false).program), print_source(generate(8, false).program));
}

TEST(Shrinker, KeepsLittleMoreThanWhatFails) {
  const auto has_switch = [](const Case& test) {
    return print_source(test.program).find("switch") != std::string::npos;
  };
  uint64_t seed = 0;
  while (!has_switch(generate(seed, false))) ++seed;
  const Case small = shrink(generate(seed, false), has_switch);
  EXPECT_TRUE(has_switch(small));
  EXPECT_LT(std::ranges::count(print_source(small.program), '\n'), 20) << print_source(small.program);
}

TEST(VariantHistory, CountsOnlyTheVariantsThatRan) {
  VariantHistory history;
  for (const char* line : {"weft: kernel k (avx, width 8): ready in 9 ms", "  transformations: vectors",
                           "weft: kernel k (avx, width 8): ready in 9 ms", "  transformations: vectors idle-rows",
                           "weft: kernel k (avx, width 1): ready in 9 ms", "  transformations: regions",
                           "weft: kernel k (avx, width 8): runs a launch of 64 work-items in groups of 8",
                           "weft: kernel k (avx, width 8): not chosen"}) {
    history.add_line(line);
  }
  EXPECT_EQ(history.variants_run(), std::vector<std::string>{" vectors idle-rows"});
  EXPECT_EQ(history.duels(), 1);
  EXPECT_EQ(history.wins(), 0);
}

TEST(Tally, NamesWhatNeverFired) {
  Tally tally;
  for (const std::string_view name : compiler::kTransformationNames) {
    if (name != "idle-rows") tally.add("vectors " + std::string(name));
  }
  EXPECT_FALSE(tally.has_seen_all());
  EXPECT_NE(tally.report().find("never fired: idle-rows\n"), std::string::npos);
  tally.add("idle-rows");
  EXPECT_TRUE(tally.has_seen_all());
  EXPECT_NE(tally.report().find(" vectors+idle-rows"), std::string::npos);
  EXPECT_EQ(tally.report().find(" vectors+row-blocks"), std::string::npos);
}

}  // namespace
}  // namespace weft::random
