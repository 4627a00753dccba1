// Atomics and locks. What a work-item gets from one depends on the order in which they run, so it is used only in ways
// whose result does not.

#include <algorithm>

#include "tests/random/generator/generator.h"

namespace weft::random {

using Access = Region::Access;

Spelling Generator::atomic_spelling() {
  using Retry = Spelling::Retry;
  return {.c11 = features_.c11 && dice_.percent(70),
          .retry = dice_.percent(15) ? dice_.pick({Retry::reads_again, Retry::takes_result}) : Retry::none};
}

// An update that gives the same in any order.
Update Generator::any_count() { return static_cast<Update>(dice_.below(static_cast<int>(Update::exchange))); }

Block Generator::atomic() {
  const auto region = find_region([&](const Region& r) {
    return r.access == Access::accumulate || (r.access == Access::own && r.takes_atomics() && dice_.percent(40));
  });
  if (!region) return store();
  const Type type = region->pointer.type.pointee();
  const Expression operand = value(type, any_shape(), 1);
  if (region->access == Access::own) {
    const Expression old = declare({type});
    const auto how = static_cast<Update>(dice_.between(0, static_cast<int>(Update::exchange)));
    Block block = {update(how, {own_element(*region, owner(*region), 0), operand, old}, atomic_spelling())};
    append(block, consume(old));
    return block;
  }
  Update how = region->update;
  if (how <= Update::decrement) how = dice_.pick({Update::add, Update::subtract, Update::increment, Update::decrement});
  const Expression index =
      binary(Op::multiply, index_below(region->length, any_shape()), how == Update::ticket ? 2 : 1);
  Spelling spelling = atomic_spelling();
  // The older loop starts with a plain read, which would race with the other atomics.
  if (!spelling.c11) spelling.retry = Spelling::Retry::none;
  return {update(how, {load(region->pointer, within_group(*region, index)), operand}, spelling)};
}

// A buffer that is only counted into, so that each thread may count in a copy; or one that nearly is.
Block Generator::counting() {
  const Type type = {dice_.pick({Scalar::i32, Scalar::u32})};
  const int roll = dice_.below(100);
  const Expression bins = new_buffer({type.scalar, 1, Space::global_memory}, roll < 70);
  const Update how = any_count();
  const auto count = [&](Update what, const Expression& index) {
    return update(what, {load(bins, index), value(type, any_shape(), 1)}, {.c11 = features_.c11 && dice_.percent(70)});
  };
  const int length = dice_.pick({1, 4, 10});
  const Expression bin = convert(index_below(length, any_shape()), Scalar::i32);
  if (roll < 10)
    return {update(how, {load(bins, bin), value(type, Shape::any, 1)}, {.retry = Spelling::Retry::takes_result})};
  if (roll < 64) return {dice_.percent(30) ? when(condition(Shape::any, 0), {count(how, bin)}) : count(how, bin)};
  if (roll < 70) return {count(how, bin), count(any_count(), binary(Op::add, bin, length))};

  // The rest look at the counts, or go on with another operation, as soon as that is no race.
  const bool by_group = features_.barriers && scope_.whole_group && dice_.percent(50);
  const Expression mine =
      by_group ? binary(Op::add, binary(Op::multiply, linear_id(Query::group_id, Scalar::i32).value, length), bin)
               : linear_id(Query::global_id, index_scalar()).value;
  const Block pause = by_group ? Block{{Kind::barrier}} : Block();
  Block block = {count(how, mine)};
  append(block, pause);
  if (roll < 78) {
    block.push_back(count(any_count(), mine));
  } else if (roll < 86) {
    const Expression old = declare({type});
    const Expression nothing = constant(type, 0);
    append(block, {update(Update::add, {load(bins, mine), nothing, old}), observe(old)});
  } else {
    block.push_back(observe(load(dice_.percent(50) ? alias_of(bins) : bins, mine)));
  }
  append(block, pause);
  return block;
}

// Ints for the launch, or for each group, that all begin as `start`.
Expression Generator::new_words(bool is_local, int count, int64_t start) {
  if (!is_local) {
    Expression words = new_buffer({Scalar::i32, 1, Space::global_memory}, false);
    program_.buffers.back().fill = start;
    return words;
  }
  Expression words = declare({.type = {Scalar::i32, 1, Space::local_memory}, .length = count});
  Block fill;
  for (int i = 0; i < count; ++i) fill.push_back(assign(load(words, i), constant(kInt, start)));
  const Expression is_first = binary(Op::equal, linear_id(Query::local_id, index_scalar()).value, 0);
  append(scope_.prologue, {when(is_first, fill), {Kind::barrier}});
  return words;
}

// The next number from one of `ways` counters.
Prepared Generator::draw_ticket(bool is_local, int ways, const Expression& way) {
  const Expression next = load(new_words(is_local, ways, 0), way);
  const Expression ticket = declare({kInt});
  if (portable_ || dice_.percent(45)) {
    const Update how = dice_.pick({Update::increment, Update::add});
    return {{update(how, {next, launch_constant(kInt, dice_.pick({1, 1, 2})), ticket}, atomic_spelling())}, ticket};
  }
  const auto lock = static_cast<Lock>(dice_.between(0, static_cast<int>(Lock::semaphore)));
  const int when_free = lock == Lock::semaphore ? 1 : lock == Lock::bit ? dice_.pick({0, 6}) : 0;
  const Statement locked = {Kind::locked,
                            {load(new_words(is_local, ways, when_free), way)},
                            {{assign(ticket, next), assign(next, binary(Op::add, ticket, 1))}},
                            static_cast<int>(lock),
                            {.c11 = features_.c11 && dice_.percent(70)}};
  return {{locked}, ticket};
}

// Uses `seen` on both sides of a barrier, so that the two uses cancel if it is still the same.
Block Generator::echo(const Expression& seen) {
  const Expression output = load(new_words(false, 1, 0), linear_id(Query::global_id, index_scalar()).value);
  if (dice_.percent(30))
    return {assign(output, seen), {Kind::barrier}, assign(output, binary(Op::bit_xor, output, seen))};
  const Index place = guarded_place();
  const Expression bound = declare({place.value.type});
  const Expression mixed = binary(Op::shift_right, binary(Op::multiply, convert(seen, Scalar::u32), 2654435761), 20);
  // The second test reads the bound from memory, or the compiler would keep the first one's result.
  const Expression kept = new_output(bound.type);
  const Expression passes = guard_test(place, bound);
  Expression passed = passes;
  std::ranges::replace(passed.operands, bound, kept);
  return {assign(bound, convert(binary(Op::remainder, mixed, place.high + 2), bound.type.scalar)),
          assign(kept, bound),
          {Kind::barrier},
          when(passes, {assign(output, binary(Op::add, output, 1))}),
          {Kind::barrier},
          assign(output, binary(Op::subtract, output, passed)),
          assign(kept, constant(kept.type, 0))};
}

// An atomic load of a count that is still going on.
Block Generator::watched_count() {
  Expression total = load(new_words(dice_.percent(30), 1, 0), 0);
  const Expression seen = declare({kInt});
  Block block = {update(Update::increment, {total, constant(kInt, 1)}, {.c11 = true})};
  total.op = Op::atomic_load;
  block.push_back(assign(seen, total));
  append(block, echo(seen));
  return block;
}

Block Generator::tickets() {
  const bool may_wait = features_.barriers && scope_.whole_group;
  const bool is_local = features_.barriers && dice_.percent(30);
  const int ways = dice_.pick({1, 1, 1, 2});
  const Expression way =
      ways == 1 ? constant(kInt, 0) : binary(Op::bit_and, linear_id(Query::global_id, Scalar::i32).value, 1);
  auto [block, ticket] = draw_ticket(is_local, ways, way);
  if (may_wait && dice_.percent(85)) append(block, dice_.percent(40) ? echo(ticket) : Block{{Kind::barrier}});

  // Whoever holds a ticket, its mark is the same.
  Expression index = ways == 1 ? ticket : binary(Op::add, binary(Op::multiply, ticket, ways), way);
  if (is_local) {
    const Index group = linear_id(Query::group_id, Scalar::i32);
    index = binary(Op::add, binary(Op::multiply, index, group.high + 1), group.value);
  }
  const Expression mark = load(new_buffer({Scalar::i32, 1, Space::global_memory}), index);
  block.push_back(dice_.percent(70) ? assign(mark, binary(Op::add, ticket, 1000))
                                    : update(Update::increment, {mark, ticket}));
  return block;
}

}  // namespace weft::random
