// Tests of the generator, interpreter and shrinker themselves. They need no device.

#include <gtest/gtest.h>

#include <algorithm>
#include <utility>

#include "tests/random/generator/generate.h"
#include "tests/random/oracle/undefined.h"
#include "tests/random/runner/shrinker.h"
#include "tests/random/tree/build.h"
#include "tests/random/tree/printer.h"

namespace weft::random {
namespace {

const Type kPointer = {Scalar::i32, 1, Space::global_memory};
const Expression kOut = {Op::variable, kPointer, 0};
const Expression kId = convert(query(Query::global_id, 0), Scalar::i32);
const Statement kBarrier = {Kind::barrier};

// Runs `body` in groups of four work-items, and returns the one buffer.
std::vector<Bits> result_of(Block body, uint64_t groups = 1) {
  Program program;
  program.functions.push_back({kInt, false, {{.type = kPointer, .is_parameter = true}}, std::move(body)});
  program.buffers.push_back({kPointer});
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

TEST(Generator, EveryKernelIsDefinedAndWritesSomething) {
  for (uint64_t seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    const Case test = generate(seed, seed % 2 == 0);
    const auto is_written = [](const Contents& buffer) { return buffer.before != buffer.after; };
    const bool may_return_at_once = print_source(test.program).find("return;") != std::string::npos;
    EXPECT_TRUE(std::ranges::any_of(test.expectation, is_written) || may_return_at_once);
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

}  // namespace
}  // namespace weft::random
