// The generator's outer part: the launch, the kernel with its arguments and variables, and helper functions.

#include <algorithm>
#include <utility>

#include "tests/random/generator/generate.h"
#include "tests/random/generator/generator.h"
#include "tests/random/oracle/storage.h"
#include "tests/random/oracle/undefined.h"

namespace weft::random {
namespace {

using Access = Region::Access;

constexpr size_t kMaxBuffers = 24;
constexpr int64_t kMaxItems = 400;

Type pointer_type(Type element, Space space) { return {element.scalar, element.width, space}; }

}  // namespace

void Generator::choose_launch() {
  Launch& launch = program_.launch;
  launch.dimensions = features_.tiles ? 2 : dice_.pick({1, 1, 1, 1, 2, 2, 2, 3});
  if (features_.tiles) {
    launch.local = dice_.pick<Sizes>({{8, 8, 1}, {16, 4, 1}, {16, 7, 1}, {32, 3, 1}, {19, 5, 1}, {8, 10, 1}});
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
  const bool has_offset = dice_.percent(30);
  for (int d = 0; d < launch.dimensions; ++d) {
    const int64_t room = kMaxItems / volume(launch.global());
    launch.groups[d] = dice_.between(1, std::clamp<int64_t>(room, 1, dice_.pick({2, 3, 5})));
    if (!has_offset) continue;
    // Ids that cross the end of a narrower type.
    const uint64_t edge = uint64_t{1} << dice_.pick({7, 8, 15, 16, 31, 32});
    launch.offset[d] = dice_.percent(35) ? edge - dice_.between(1, 20) : dice_.below(40);
  }
  launch.gives_local_size = features_.groups || dice_.percent(50);
}

Expression Generator::declare(const Variable& variable) {
  scope_.function.variables.push_back(variable);
  return {Op::variable, variable.type, scope_.function.variables.size() - 1};
}

Expression Generator::new_buffer(Type pointer, bool may_be_restrict) {
  program_.buffers.push_back({pointer, dice_.bits(), dice_.percent(30)});
  return declare({.type = pointer,
                  .is_parameter = true,
                  .is_restrict = may_be_restrict && dice_.percent(40),
                  .argument = {program_.buffers.size() - 1}});
}

// A number that the compiler may or may not get to see.
Expression Generator::launch_constant(Type type, int64_t number) {
  Expression known = constant(type, number);
  if (!scope_.is_kernel || scope_.function.variables.size() > 60 || dice_.percent(55)) return known;
  return declare({.type = type, .is_parameter = true, .argument = {known.immediate}});
}

void Generator::add_slots() {
  for (int count = dice_.between(1, 3); count > 0; --count) {
    const Type type = any_type();
    const Shape shape = scope_.whole_group && dice_.percent(30) ? Shape::uniform : Shape::any;
    if (scope_.is_kernel && dice_.percent(25)) {
      Variable parameter = {.type = type, .is_parameter = true};
      for (Bits& bits : parameter.argument) bits = any_constant(type).immediate;
      scope_.slots.push_back({declare(parameter), shape});
      continue;
    }
    const Statement start = assign(declare({type}), value(type, shape, 1));
    scope_.prologue.push_back(start);
    scope_.slots.push_back({start.operands[0], shape});
  }
  scope_.trace = declare({kUint});
  scope_.prologue.push_back(assign(scope_.trace, constant(kUint, 1)));
  scope_.slots.push_back({scope_.trace});
  if (!features_.private_memory) return;
  if (dice_.percent(30)) add_records();
  if (dice_.percent(75)) {
    const int length = dice_.pick({1, 2, 3, 4, 4, 5, 8, 8, 16, 33, 300});
    const bool zeroed = length > 16 || dice_.percent(30);
    const Type type = pointer_type(any_type(), Space::private_memory);
    add_private_array(declare({.type = type, .length = length, .zeroed = zeroed}), length, zeroed);
  }
}

void Generator::add_records() {
  scope_.has_records = true;
  for (int members = dice_.between(2, 3); members > 0; --members) {
    const int length = dice_.pick({0, 0, 3});
    const Type type = length > 0 ? pointer_type(any_type(), Space::private_memory) : any_type();
    const std::array twins = {declare({.type = type, .length = length, .record = 0}),
                              declare({.type = type, .length = length, .record = 1})};
    for (const Expression& member : twins) {
      if (length > 0) {
        add_private_array(member, length, false);
      } else {
        scope_.prologue.push_back(assign(member, value(type, Shape::any, 0)));
        scope_.slots.push_back({member});
      }
    }
  }
}

void Generator::add_private_array(const Expression& array, int length, bool zeroed) {
  if (!zeroed) {
    const Type element = array.type.pointee();
    const Expression counter = declare({kInt});
    const Statement fill =
        assign(load(array, counter), wrapping(Op::add, value(element, Shape::any, 0), adapt(counter, element)));
    scope_.prologue.push_back(assign(counter, constant(kInt, 0)));
    scope_.prologue.push_back({Kind::for_loop,
                               {binary(Op::less, counter, length)},
                               {{fill}, {assign(counter, binary(Op::add, counter, 1))}}});
  }
  scope_.regions.push_back({array, Access::free, length});
}

Region Generator::new_input(Type element) {
  const Type pointer = {element.scalar, element.width, Space::global_memory, true};
  if (scope_.is_kernel && program_.buffers.size() < kMaxBuffers) {
    return {new_buffer(pointer), Access::read, kMaxCells / element.cells()};
  }
  return scope_.regions.front();
}

void Generator::add_outputs() {
  for (int count = dice_.between(1, 2); count > 0; --count) {
    Type element = any_type();
    // A store of three components may change the fourth.
    if (element.width == 3) element.width = 1;
    const bool twice = dice_.percent(20);
    Region output = {new_buffer(pointer_type(element, Space::global_memory), !twice), Access::own};
    output.ownership = {dice_.percent(70) ? Ownership::Order::straight : static_cast<Ownership::Order>(dice_.below(4)),
                        dice_.pick({1, 1, 1, 2, 3, 4, 8}), dice_.percent(30)};
    output.may_be_restrict = !twice;
    scope_.regions.push_back(output);
    if (!twice) continue;
    output.pointer = declare(Variable(scope_.function.variables[output.pointer.immediate]));
    scope_.regions.push_back(output);
  }
  if (!features_.atomics) return;
  const Type counter = {dice_.pick({Scalar::i32, Scalar::u32})};
  Region sums = {new_buffer(pointer_type(counter, Space::global_memory)), Access::accumulate, dice_.pick({1, 4, 50})};
  sums.update =
      dice_.percent(20) ? Update::ticket : static_cast<Update>(dice_.below(static_cast<int>(Update::exchange)));
  scope_.regions.push_back(sums);
}

void Generator::add_shared_region() {
  Region region = {.pointer = {}, .access = Access::own, .shared = true, .may_be_restrict = !portable_};
  region.ownership = {Ownership::Order::straight, dice_.pick({1, 1, 1, 2}), dice_.percent(50)};
  region.length = volume(program_.launch.local) * region.ownership.per_item;
  const Type element = features_.atomics ? Type{dice_.pick({Scalar::i32, Scalar::u32})} : any_type();
  const Type local = pointer_type(element, Space::local_memory);
  if (element.width != 3 && dice_.percent(20)) {
    region.pointer = new_buffer(pointer_type(element, Space::global_memory), !portable_);
  } else if (dice_.percent(35)) {
    region.pointer = declare({.type = local,
                              .is_parameter = true,
                              .is_restrict = !portable_ && dice_.percent(40),
                              .argument = {static_cast<Bits>(region.length)}});
  } else {
    region.pointer = declare({.type = local, .length = static_cast<int>(region.length)});
  }
  const Expression first = owner(region);
  for (int i = 0; i < region.ownership.per_item; ++i) {
    scope_.prologue.push_back(assign(own_element(region, first, i), value(element, Shape::any, 1)));
  }
  scope_.prologue.push_back({Kind::barrier});
  region.access = Access::read;
  scope_.regions.push_back(region);
}

Block Generator::observe_everything() {
  Block block;
  for (const Slot& slot : scope_.slots) {
    if (slot.variable != scope_.trace && dice_.percent(85)) block.push_back(observe(slot.variable));
  }
  for (const Region& region : std::vector(scope_.regions)) {
    const bool is_scratch = region.access == Access::free || (region.shared && region.access == Access::read);
    if (is_scratch) block.push_back(observe(place_in(region, Shape::any, 0)));
  }
  return block;
}

// Its parameters are an index, some of the caller's regions, and values.
Helper Generator::new_helper() {
  Helper helper = {.needs_whole_group = features_.barriers && scope_.whole_group && dice_.percent(70)};
  helper.index_limit = dice_.pick({4, 64, 500});
  Scope caller = std::exchange(scope_, {});
  scope_.whole_group = helper.needs_whole_group;
  scope_.function.result = any_type();
  scope_.function.noinline = dice_.percent(50);
  scope_.indices.push_back({declare({.type = kInt, .is_parameter = true}), helper.index_limit - 1});
  for (Region region : caller.regions) {
    // The first region is an input that every function has.
    if (!helper.regions.empty() && dice_.percent(region.shared ? 20 : 55)) continue;
    helper.regions.push_back(region);
    region.pointer = declare({.type = region.pointer.type,
                              .is_parameter = true,
                              .is_restrict = region.may_be_restrict && dice_.percent(30)});
    scope_.regions.push_back(region);
  }
  for (int count = dice_.below(3); count > 0; --count) {
    const Shape shape = scope_.whole_group ? any_shape() : Shape::any;
    helper.values.push_back({declare({.type = any_type(), .is_parameter = true}), shape});
  }
  scope_.slots = helper.values;
  add_slots();

  const Type result = scope_.function.result;
  const Statement leave = {Kind::leave, {wrapping(Op::add, adapt(scope_.trace, result), leaf(result, Shape::any, 0))}};
  Block body = nested(scope_.whole_group ? Shape::uniform : Shape::any,
                      {{leave, scope_.whole_group ? Shape::uniform : Shape::any}});
  append(body, observe_everything());
  body.push_back(leave);
  scope_.function.body = scope_.prologue;
  append(scope_.function.body, body);
  helper.function = static_cast<int>(program_.functions.size());
  program_.functions.push_back(scope_.function);
  scope_ = std::move(caller);
  return helper;
}

Block Generator::call() {
  std::vector<Helper> callable;
  for (const Helper& helper : scope_.helpers) {
    const auto stands = [&](const Region& region) { return std::ranges::count(scope_.regions, region) > 0; };
    if ((scope_.whole_group || !helper.needs_whole_group) && std::ranges::all_of(helper.regions, stands)) {
      callable.push_back(helper);
    }
  }
  if (callable.empty() || dice_.percent(30)) {
    callable = {new_helper()};
    scope_.helpers.push_back(callable[0]);
  }
  const Helper helper = dice_.pick(callable);
  const Expression result = declare({program_.functions[helper.function].result});
  Statement node = {Kind::call, {result}, {}, helper.function};
  node.operands.push_back(convert(index_below(helper.index_limit, any_shape()), Scalar::i32));
  for (const Region& region : helper.regions) node.operands.push_back(region.pointer);
  for (const Slot& slot : helper.values) {
    node.operands.push_back(value(slot.variable.type, slot.shape == Shape::any ? any_shape() : slot.shape, 1));
  }
  Block block = {node};
  append(block, consume(result));
  return block;
}

Program Generator::program() {
  features_ = {.vectors = dice_.percent(35),
               .floats = dice_.percent(45),
               .mixed_integers = dice_.percent(55),
               .groups = dice_.percent(45),
               .barriers = dice_.percent(40),
               .gotos = dice_.percent(35),
               .helpers = dice_.percent(35),
               .atomics = dice_.percent(25),
               .private_memory = dice_.percent(35),
               .tiles = dice_.percent(25)};
  if (features_.tiles) {
    features_.barriers = dice_.percent(65);
    features_.atomics = dice_.percent(45);
  }
  features_.groups |= features_.barriers;
  program_.may_retire = !portable_;
  if (dice_.percent(3)) program_.build_options = "-cl-opt-disable";
  budget_ = dice_.percent(2) ? dice_.between(40, 90) : dice_.between(2, dice_.pick({5, 8, 16}));
  choose_launch();

  scope_.is_kernel = true;
  results_ = new_buffer(pointer_type(kUint, Space::global_memory));
  for (int count = dice_.between(1, 3); count > 0; --count) scope_.regions.push_back(new_input(any_type()));
  if (dice_.percent(15)) {
    scope_.regions.push_back({new_buffer(pointer_type(any_type(), Space::constant_memory)), Access::read, 256});
  }
  add_outputs();
  add_slots();
  for (int count = features_.barriers ? dice_.between(1, 2) : 0; count > 0; --count) add_shared_region();

  Block body;
  while (budget_ > 0) append(body, statement());
  append(body, observe_everything());
  body.push_back(assign(load(results_, linear_id(Query::global_id, index_scalar()).value), scope_.trace));
  scope_.function.body = scope_.prologue;
  append(scope_.function.body, body);
  program_.functions.push_back(scope_.function);
  return program_;
}

Case generate(uint64_t seed, bool portable) {
  for (Dice seeds(seed);;) {
    Program program = Generator(seeds.bits(), portable).program();
    try {
      Expectation expectation = interpret(program);
      return {std::move(program), std::move(expectation)};
    } catch (const TooLong&) {
      continue;
    }
  }
}

}  // namespace weft::random
