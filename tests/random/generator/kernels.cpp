// The generator's outer part: what a kernel is about, its launch, and how it starts and ends.
//
// A kernel is either a free mix of statements, or focused: a few patterns with little around them. Many transformations
// need a whole region to have a certain form, which a free mix hardly ever gives.

#include <algorithm>
#include <utility>

#include "tests/random/generator/generate.h"
#include "tests/random/generator/generator.h"
#include "tests/random/oracle/undefined.h"

namespace weft::random {
namespace {

constexpr int64_t kMaxItems = 400;
constexpr int64_t kMaxItemsIfLarge = 2048;
// Weft does not time a launch of under ten microseconds.
constexpr int64_t kLeastStepsIfLong = 100'000;

}  // namespace

std::vector<Generator::Pattern> Generator::patterns() const {
  return {{&Generator::guarded_phase, 12, features_.barriers && scope_.whole_group},
          {&Generator::exchange, 1, features_.barriers && scope_.whole_group},
          {&Generator::conditional_barriers, 3, features_.barriers && scope_.whole_group},
          {&Generator::watched_count, 9, features_.barriers && scope_.whole_group && features_.c11},
          {&Generator::rows, 14, features_.tiles},
          {&Generator::overflow, 10, features_.overflow},
          {&Generator::element_stores, 2, !portable_},
          {&Generator::leaping_load, 1},
          {&Generator::butterfly, 4},
          {&Generator::pointer_comparisons, 5},
          {&Generator::walk, 8},
          {&Generator::row_walk, 7},
          {&Generator::ring_walk, 3},
          {&Generator::scattered_run, 4},
          {&Generator::similar_cases, 4},
          {&Generator::counting, 9},
          {&Generator::tickets, 5},
          {&Generator::aliased_updates, 1}};
}

void Generator::choose_features(bool focused) {
  features_ = {.vectors = dice_.percent(focused ? 10 : 35),
               .floats = dice_.percent(45),
               .mixed_integers = dice_.percent(focused ? 25 : 55),
               .groups = dice_.percent(45),
               .barriers = dice_.percent(focused ? 60 : 40),
               .gotos = !focused && dice_.percent(35),
               .helpers = !focused && dice_.percent(35),
               .atomics = !focused && dice_.percent(25),
               .private_memory = dice_.percent(focused ? 15 : 35),
               .tiles = dice_.percent(focused ? 35 : 25),
               .overflow = !portable_ && dice_.percent(25),
               .c11 = dice_.percent(30),
               .aliases = dice_.percent(focused ? 10 : 50)};
  if (features_.tiles && !focused) {
    features_.barriers = dice_.percent(65);
    features_.atomics = dice_.percent(45);
  }
  features_.groups |= features_.barriers;
}

void Generator::choose_launch(bool focused) {
  Launch& launch = program_.launch;
  launch.dimensions = features_.tiles ? dice_.pick({2, 2, 2, 3}) : dice_.pick({1, 1, 1, 1, 2, 2, 2, 3});
  // Most patterns are meant for long rows.
  if (focused && !features_.tiles && dice_.percent(70)) launch.dimensions = 1;
  if (features_.tiles) {
    launch.local = launch.dimensions == 2
                       ? dice_.pick<Sizes>({{8, 8, 1}, {16, 4, 1}, {16, 7, 1}, {32, 3, 1}, {19, 5, 1}, {8, 10, 1}})
                       : dice_.pick<Sizes>({{8, 4, 2}, {16, 3, 2}, {9, 5, 3}, {1, 12, 5}});
  } else if (launch.dimensions == 1) {
    launch.local[0] = dice_.percent(50) ? dice_.pick({4, 8, 16, 16, 32, 32, 64, 64, 128}) : dice_.between(1, 70);
  } else if (launch.dimensions == 2) {
    launch.local = dice_.pick<Sizes>({{1, 16, 1},
                                      {1, 37, 1},
                                      {4, 4, 1},
                                      {8, 8, 1},
                                      {16, 4, 1},
                                      {2, 9, 1},
                                      {3, 5, 1},
                                      {19, 3, 1},
                                      {32, 2, 1},
                                      {24, 1, 1}});
  } else {
    launch.local = dice_.pick<Sizes>({{4, 4, 4}, {2, 2, 2}, {3, 2, 5}, {1, 1, 18}, {1, 5, 3}, {16, 2, 2}, {9, 1, 3}});
  }
  // Lanes may run across such groups, but not if they have several rows, an odd size, or anything that they share.
  const bool has_tiny_groups = features_.groups && !features_.tiles && dice_.percent(features_.barriers ? 4 : 50);
  if (has_tiny_groups) {
    launch.local = {dice_.pick<uint64_t>({1, 1, 1, 2, 2, 3, 4, 8}), 1, 1};
    if (launch.dimensions > 1 && dice_.percent(20)) launch.local[1] = 2;
  }
  const bool has_offset = dice_.percent(30);
  for (int d = 0; d < launch.dimensions; ++d) {
    const int64_t room = std::max<int64_t>((large_ ? kMaxItemsIfLarge : kMaxItems) / volume(launch.global()), 1);
    const bool fills_room = large_ && d == launch.dimensions - 1;
    const int most_groups = has_tiny_groups && d == 0 ? 70 : dice_.pick({2, 3, 5});
    launch.groups[d] = fills_room ? room : dice_.between(1, std::min<int64_t>(room, most_groups));
    if (!has_offset) continue;
    // Ids that cross the end of a narrower type.
    const uint64_t edge = uint64_t{1} << dice_.pick({7, 8, 15, 16, 31, 32});
    launch.offset[d] = dice_.percent(35) ? edge - dice_.between(1, 20) : dice_.below(40);
  }
  launch.gives_local_size = features_.groups || dice_.percent(50);
}

// The arguments and variables that all statements may use.
void Generator::add_surroundings(bool focused) {
  results_ = new_buffer({Scalar::u32, 1, Space::global_memory});
  for (int count = dice_.between(1, 3); count > 0; --count) scope_.regions.push_back(new_input(any_type()));
  if (dice_.percent(15)) {
    const Type element = any_type();
    const Expression table = new_buffer({element.scalar, element.width, Space::constant_memory});
    scope_.regions.push_back({table, Region::Access::read, 256});
  }
  add_outputs();
  add_slots();
  if (!features_.barriers) return;
  for (int count = focused ? dice_.below(2) : dice_.between(1, 2); count > 0; --count) add_shared_region();
}

Block Generator::focus() {
  std::vector<Maker> makers;
  for (const Pattern& pattern : patterns()) {
    if (pattern.allowed) makers.insert(makers.end(), pattern.weight, pattern.maker);
  }
  Block block;
  for (int count = dice_.pick({1, 1, 2, 2, 3}); count > 0; --count) {
    append(block, (this->*dice_.pick(makers))());
    if (count > 1 && features_.barriers && dice_.percent(70)) block.push_back({Kind::barrier});
  }
  return block;
}

Block Generator::ending() {
  Block block = observe_everything();
  block.push_back(assign(load(results_, linear_id(Query::global_id, index_scalar()).value), scope_.trace));
  return block;
}

Program Generator::program() {
  const bool focused = dice_.percent(50);
  choose_features(focused);
  program_.portable = portable_;
  program_.is_version_3 = features_.c11;
  if (dice_.percent(3)) program_.build_options = "-cl-opt-disable";
  if (!focused) budget_ = dice_.percent(2) ? dice_.between(40, 90) : dice_.between(2, dice_.pick({5, 8, 16}));
  choose_launch(focused);
  scope_.is_kernel = true;
  add_surroundings(focused);

  const bool ends_guarded = features_.groups && dice_.percent(focused ? 35 : 15);
  // Without a barrier, only a guard that comes first covers its region.
  const bool is_all_guarded = focused && ends_guarded && !features_.barriers;
  Block body = focused && !is_all_guarded ? focus() : Block();
  while (budget_ > 0) append(body, statement());
  append(body, ends_guarded ? guarded_ending() : ending());
  scope_.function.body = scope_.prologue;
  append(scope_.function.body, body);
  program_.functions.push_back(scope_.function);
  return program_;
}

Case generate(uint64_t seed, bool portable) {
  for (Dice seeds(seed);;) {
    Program program = Generator(seeds.bits(), portable, false).program();
    try {
      Expectation expectation = interpret(program);
      return {std::move(program), std::move(expectation)};
    } catch (const TooLong&) {
      continue;
    }
  }
}

Case generate_long(uint64_t seed, bool portable) {
  for (Dice seeds(seed);;) {
    Program program = Generator(seeds.bits(), portable, true).program();
    try {
      int64_t steps = 0;
      Expectation expectation = interpret(program, &steps);
      if (steps >= kLeastStepsIfLong) return {std::move(program), std::move(expectation)};
    } catch (const Undefined&) {
      // With so many work-items, some patterns outgrow the interpreter's buffers.
      continue;
    }
  }
}

}  // namespace weft::random
