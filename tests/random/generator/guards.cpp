// Guards such as `if (lid < n)` that cover a whole region. A row may end at the first work-item that fails one only if
// the bound is the same along the row, and the other side rises. Here both are often untrue.

#include <algorithm>
#include <utility>
#include <vector>

#include "tests/random/generator/generator.h"

namespace weft::random {

// The side of the comparison that follows from an id. It may lie outside its Index's range, which is that of
// the bounds that are worth trying.
Index Generator::guarded_place() {
  const Launch& launch = program_.launch;
  int along = 0;
  while (along < launch.dimensions - 1 && launch.local[along] == 1) ++along;
  if (dice_.percent(8)) along = dice_.below(launch.dimensions);
  const Expression id = position(Query::local_id, along, index_scalar());
  const auto high = static_cast<int64_t>(launch.local[along]) - 1;
  switch (dice_.below(20)) {
    case 0:
    case 1:
    case 2: {
      const int factor = dice_.between(2, 4);
      return {binary(Op::add, binary(Op::multiply, id, factor), dice_.below(2)), factor * high};
    }
    case 3:
      return {binary(Op::subtract, id, dice_.between(1, 5)), high};
    case 4:
      return {binary(Op::add, binary(Op::multiply, id, dice_.pick({-1, -2})), high), high};
    case 5:
      return {convert(binary(Op::add, convert(id, Scalar::u8), 255 - dice_.below(high + 1)), id.type.scalar), high};
    case 6:
    case 7: {
      // Rises, but wraps within the row.
      const Bits top = Bits{1} << (bits_of(id.type.scalar) - (is_signed(id.type.scalar) ? 1 : 2));
      if (dice_.percent(50)) return {arithmetic(Op::multiply, id, constant(id.type, top / dice_.pick({2, 4}))), high};
      return {arithmetic(Op::add, id, constant(id.type, top - 1 - dice_.below(high + 1))), high};
    }
    case 8:
      return linear_id(Query::local_id, id.type.scalar);
    case 9:
    case 10:
    case 11:
      return {position(Query::global_id, along, id.type.scalar), static_cast<int64_t>(launch.global()[along]) - 1};
    default:
      return {id, high};
  }
}

Prepared Generator::guard_bound(const Index& place) {
  const Type type = place.value.type;
  const int roll = dice_.below(100);
  if (roll < 22) return {{}, launch_constant(type, dice_.between(0, place.high + 1))};

  const auto word = [&](const Expression& index) {
    return load(new_buffer({Scalar::u32, 1, Space::global_memory}), index);
  };
  const Expression own = linear_id(Query::global_id, index_scalar()).value;
  const auto array = find_region([](const Region& region) { return region.access == Region::Access::free; });
  Block setup;
  Expression source;
  if (roll < 34) {
    source = word(linear_id(Query::group_id, index_scalar()).value);
  } else if (roll < 46) {
    source = dice_.percent(70) ? word(row_number()) : convert(row_number(), Scalar::u32);
  } else if (array && dice_.percent(70)) {
    source = adapt(place_in(*array, any_shape(), 0), kUint);
  } else if (roll < 68) {
    source = word(own);
  } else if (roll < 80) {
    source = word(dice_.pick({own, own, row_number(), constant(kInt, 0)}));
    source.op = features_.c11 ? Op::atomic_load : Op::volatile_load;
  } else if (roll < 88) {
    source = declare({kUint});
    setup.push_back(update(any_count(), {word(own), any_constant(kUint), source}, atomic_spelling()));
  } else {
    source = value(kUint, Shape::any, 1);
  }
  const Expression bound = declare({type});
  const Expression in_range = convert(binary(Op::remainder, source, place.high + 2), type.scalar);
  setup.push_back(assign(bound, binary(Op::subtract, in_range, dice_.pick({0, 0, 0, 0, 2}))));
  return {setup, bound};
}

Expression Generator::guard_test(const Index& place, const Expression& bound) {
  // As in `if (x < n && y < m)`. The other test may or may not be the same along a row.
  if (dice_.percent(25)) {
    std::vector<Expression> tests{guard_test(place, bound), guard(any_shape())};
    if (dice_.percent(50)) std::swap(tests[0], tests[1]);
    return {dice_.percent(75) ? Op::logical_and : Op::logical_or, kInt, 0, tests};
  }
  if (dice_.percent(20)) return binary(dice_.pick({Op::greater, Op::greater_equal, Op::equal}), bound, place.value);
  if (dice_.percent(10)) return binary(dice_.pick({Op::greater, Op::greater_equal, Op::not_equal}), place.value, bound);
  return binary(dice_.pick({Op::less, Op::less, Op::less_equal, Op::equal}), place.value, bound);
}

// barrier(); if (lid < n) ...; barrier();
Block Generator::guarded_phase() {
  const Index place = guarded_place();
  auto [block, bound] = guard_bound(place);
  const Expression output = new_output({any_scalar()});
  const auto add = [&] { return assign(output, arithmetic(Op::add, output, value(output.type, Shape::any, 1))); };
  Block guarded = dice_.percent(25) ? nested(Shape::any) : Block();
  guarded.push_back(add());
  append(block, {{Kind::barrier}, when(guard_test(place, bound), guarded)});
  // Those that fail still have something to do.
  if (dice_.percent(12)) block.push_back(dice_.percent(50) ? add() : observe(constant(kUint, 5)));
  block.push_back({Kind::barrier});
  return block;
}

// The guard covers the rest of the kernel, as a branch or by a return.
Block Generator::guarded_ending() {
  const Index place = guarded_place();
  auto [block, bound] = guard_bound(place);
  if (features_.barriers) {
    append(block, ending());
    block.push_back({Kind::barrier});
  }
  const Expression passes = guard_test(place, bound);
  scope_.whole_group = false;
  Block rest = dice_.percent(40) ? nested(Shape::any) : Block{observe(bound)};
  append(rest, ending());
  if (dice_.percent(60)) {
    block.push_back(when(passes, rest));
  } else {
    block.push_back(when(binary(Op::equal, passes, 0), {{Kind::leave}}));
    append(block, rest);
  }
  return block;
}

}  // namespace weft::random
