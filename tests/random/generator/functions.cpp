// The generator's arguments, variables and helper functions.

#include <algorithm>
#include <utility>

#include "tests/random/generator/generator.h"
#include "tests/random/oracle/storage.h"

namespace weft::random {
namespace {

using Access = Region::Access;

constexpr size_t kMaxBuffers = 24;

Type pointer_type(Type element, Space space) { return {element.scalar, element.width, space}; }

}  // namespace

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

// A second parameter for the same buffer. Neither may be `restrict`.
Expression Generator::alias_of(const Expression& buffer) {
  return declare(Variable(scope_.function.variables[buffer.immediate]));
}

// The work-item's element of a buffer that serves nothing else.
Expression Generator::new_output(Type element) {
  const Expression buffer = new_buffer(pointer_type(element, Space::global_memory));
  return load(buffer, linear_id(Query::global_id, index_scalar()).value);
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
    append(scope_.prologue, count_to(counter, constant(kInt, length), {fill}));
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
    const bool twice = features_.aliases && dice_.percent(40);
    Region output = {new_buffer(pointer_type(element, Space::global_memory), !twice), Access::own};
    output.ownership = {dice_.percent(70) ? Ownership::Order::straight : static_cast<Ownership::Order>(dice_.below(4)),
                        dice_.pick({1, 1, 1, 2, 3, 4, 8}), dice_.percent(30)};
    output.may_be_restrict = !twice;
    scope_.regions.push_back(output);
    if (!twice) continue;
    output.pointer = alias_of(output.pointer);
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

// It knows nothing of work-items, so it stays a call. Lanes return from it at different times.
Helper Generator::new_plain_helper() {
  Helper helper = {.needs_whole_group = false};
  helper.index_limit = 8;
  Scope caller = std::exchange(scope_, {});
  scope_.function.result = kInt;
  scope_.function.noinline = true;
  const Expression count = declare({.type = kInt, .is_parameter = true});
  helper.regions.push_back(caller.regions.front());
  const Expression input = declare({.type = caller.regions.front().pointer.type, .is_parameter = true});
  const Expression sum = declare({.type = kInt, .is_parameter = true});
  helper.values.push_back({sum, Shape::any});

  const Expression k = declare({kInt});
  const Statement leave = {Kind::leave, {sum}};
  const Expression term = adapt(load(input, dice_.percent(50) ? k : count), kInt);
  Block& body = scope_.function.body;
  body = count_to(k, count,
                  {assign(sum, wrapping(Op::add, sum, term)),
                   when(binary(Op::equal, binary(Op::bit_and, sum, dice_.pick({3, 15})), 1), {leave})});
  body.push_back(leave);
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
    callable = {dice_.percent(25) ? new_plain_helper() : new_helper()};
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

}  // namespace weft::random
