// The generator's indices: the forms in which a vectorizer looks for strides, and those that only resemble them.

#include <algorithm>
#include <bit>

#include "tests/random/generator/generator.h"

namespace weft::random {
namespace {

int64_t floor_power_of_two(int64_t number) {
  return static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(number)));
}

Sizes range_of(Query what, const Launch& launch) {
  if (what == Query::global_id) return launch.global();
  return what == Query::local_id ? launch.local : launch.groups;
}

}  // namespace

Scalar Generator::index_scalar() {
  return dice_.pick(
      {Scalar::i32, Scalar::i32, Scalar::i32, Scalar::u32, Scalar::u32, Scalar::u64, Scalar::u64, Scalar::i64});
}

// An id counted from zero, whatever the global offset.
Expression Generator::position(Query what, int dimension, Scalar scalar) {
  const Expression id = query(what, dimension);
  const uint64_t offset = what == Query::global_id ? program_.launch.offset[dimension] : 0;
  if (offset == 0) return convert(id, scalar);
  // Near 2^31 only unsigned arithmetic is defined; it may wrap.
  const Scalar working = offset < (1 << 20) ? scalar : dice_.pick({Scalar::u32, Scalar::u64});
  const Expression start = dice_.percent(50) ? convert(query(Query::global_offset, dimension), working)
                                             : launch_constant({working}, static_cast<int64_t>(offset));
  return convert(binary(Op::subtract, convert(id, working), start), scalar);
}

// A number for each work-item of the launch, for each of a group, or for each group.
Index Generator::linear_id(Query what, Scalar scalar) {
  const Sizes sizes = range_of(what, program_.launch);
  if (!scope_.linear_ids.contains({what, scalar})) {
    const auto size_query = static_cast<Query>(static_cast<int>(what) + 1);
    Expression id = position(what, program_.launch.dimensions - 1, scalar);
    for (int d = program_.launch.dimensions - 2; d >= 0; --d) {
      const Expression size = dice_.percent(50) ? convert(query(size_query, d), scalar)
                                                : launch_constant({scalar}, static_cast<int64_t>(sizes[d]));
      id = binary(Op::add, binary(Op::multiply, id, size), position(what, d, scalar));
    }
    const Expression variable = declare({{scalar}});
    scope_.prologue.insert(scope_.prologue.begin(), assign(variable, id));
    scope_.linear_ids[{what, scalar}] = variable;
  }
  return {scope_.linear_ids[{what, scalar}], volume(sizes) - 1, what == Query::group_id ? Shape::uniform : Shape::any};
}

Index Generator::simple_index(Shape shape, Scalar scalar) {
  const Launch& launch = program_.launch;
  if (!scope_.indices.empty() && dice_.percent(45)) {
    const Index index = dice_.pick(scope_.indices);
    if (shape == Shape::any || index.shape == shape) return {convert(index.value, scalar), index.high, index.shape};
  }
  const int d = dice_.percent(55) ? 0 : dice_.below(launch.dimensions);
  Query what = features_.groups && dice_.percent(55) ? Query::local_id : Query::global_id;
  if (shape == Shape::uniform || dice_.percent(8)) {
    if (!features_.groups || dice_.percent(50)) {
      const int number = dice_.below(9);
      return {launch_constant({scalar}, number), number, Shape::uniform};
    }
    if (dice_.percent(30)) {
      // The group's id, in a form that looks varying.
      const Expression size = convert(query(Query::local_size, d), scalar);
      return {binary(Op::divide, position(Query::global_id, d, scalar), size),
              static_cast<int64_t>(launch.groups[d]) - 1, Shape::uniform};
    }
    what = Query::group_id;
  }
  if (dice_.percent(45)) return linear_id(what, scalar);
  return {position(what, d, scalar), static_cast<int64_t>(range_of(what, launch)[d]) - 1,
          what == Query::group_id ? Shape::uniform : Shape::any};
}

// A sum of ids and counters times strides, which tries to stay below `limit`.
Index Generator::affine_index(Shape shape, int64_t limit) {
  const Scalar scalar = index_scalar();
  std::optional<Expression> sum;
  int64_t low = 0;
  int64_t high = 0;
  for (int terms = dice_.pick({1, 1, 1, 2, 2, 3}); terms > 0; --terms) {
    const Index term = simple_index(shape, scalar);
    int64_t stride = dice_.percent(55) ? 1 : dice_.pick({-1, -1, 2, 2, 3, 4, 5, 8, -2, -3, 16, 67, 256, 1031, 0});
    if (std::abs(stride) * term.high >= limit) stride = 1;
    const bool plain = stride == 1 && dice_.percent(90);
    const Expression scaled = plain ? term.value : binary(Op::multiply, term.value, launch_constant({scalar}, stride));
    sum = sum ? binary(Op::add, *sum, scaled) : scaled;
    (stride < 0 ? low : high) += stride * term.high;
  }
  const int64_t start = (dice_.percent(60) ? 0 : dice_.below(9)) - low;
  return {start == 0 ? *sum : binary(Op::add, *sum, launch_constant({scalar}, start)), high + start, shape};
}

// Breaks an index's stride, in some lanes or in all.
Index Generator::bend(const Index& index) {
  const Expression& value = index.value;
  const Type type = value.type;
  const int64_t high = index.high;
  const int64_t middle = dice_.between(0, high);
  const int step = dice_.pick({1, 2, 3, 4, 7, 8, 16});
  const auto result = [&](const Expression& bent, int64_t new_high) { return Index{bent, new_high, index.shape}; };
  if (dice_.percent(features_.overflow ? 40 : 5)) return wrapped_index(index);
  switch (dice_.below(12)) {
    case 0: {
      const Expression moved = binary(Op::add, convert(value, Scalar::i32), dice_.between(-3, 3));
      return result({Op::clamp, kInt, 0, {moved, constant(kInt, 0), launch_constant(kInt, high)}}, high);
    }
    case 1:
      return result(binary(Op::min, value, launch_constant(type, middle)), middle);
    case 2:
      return result(binary(Op::max, binary(Op::subtract, convert(value, Scalar::i32), step), 0), high);
    case 3:
      return result(binary(Op::remainder, value, launch_constant(type, middle + 1)), middle);
    case 4:
      return result(binary(Op::divide, value, launch_constant(type, step)), high / step);
    case 5:
      return result(binary(Op::bit_and, value, dice_.pick({3, 7, 15, 31, 255, ~1, ~7})), high);
    case 6:
      return result(binary(dice_.pick({Op::bit_xor, Op::bit_or}), value, step), high + step);
    case 7:
      return result(binary(Op::shift_right, value, dice_.between(1, 4)), high / 2);
    case 8: {
      const Index other = simple_index(index.shape, type.scalar);
      return result(select(guard(index.shape), value, other.value), std::max(high, other.high));
    }
    case 9:
      return result(binary(Op::shift_left, value, 1), 2 * high);
    default: {
      // Narrow arithmetic that wraps between two neighbouring lanes.
      const Scalar narrow = dice_.pick({Scalar::u8, Scalar::u8, Scalar::i8, Scalar::u16, Scalar::i16});
      const int64_t count = int64_t{1} << bits_of(narrow);
      const int64_t bias = is_signed(narrow) ? count / 2 : 0;
      const Expression wrapped =
          binary(Op::add, convert(value, narrow), launch_constant({narrow}, count - bias - middle));
      return result(binary(Op::add, convert(wrapped, dice_.pick({Scalar::i32, Scalar::i64})), bias), count - 1);
    }
  }
}

Expression Generator::index_below(int64_t limit, Shape shape, int depth) {
  if (dice_.percent(15)) shape = Shape::uniform;
  if (limit == 1 || dice_.percent(limit < 10 ? 30 : 4))
    return constant(kInt, dice_.below(std::min<int64_t>(limit, 40)));
  if (depth > 0 && dice_.percent(20)) {
    return binary(Op::remainder, value(kUint, shape, depth - 1), std::min<int64_t>(limit, dice_.pick({16, 61, 256})));
  }
  Index index = affine_index(shape, limit);
  for (int bends = dice_.pick({0, 0, 0, 0, 1, 1, 1, 2}); bends > 0; --bends) index = bend(index);
  if (index.high < limit) return index.value;
  const Type type = index.value.type;
  if (dice_.percent(30)) return binary(Op::bit_and, index.value, floor_power_of_two(limit) - 1);
  if (dice_.percent(30)) return binary(Op::min, index.value, launch_constant(type, limit - 1));
  return binary(Op::remainder, index.value, launch_constant(type, limit));
}

// Groups that share global memory each have their own part of it.
Expression Generator::within_group(const Region& region, const Expression& index) {
  if (!region.shared || region.pointer.type.space != Space::global_memory) return index;
  const Expression group = linear_id(Query::group_id, index.type.scalar).value;
  return binary(Op::add, binary(Op::multiply, group, region.length), index);
}

// A number that no other work-item with access to the region has.
Expression Generator::owner(const Region& region) {
  const Index id = linear_id(region.shared ? Query::local_id : Query::global_id, index_scalar());
  const Type type = id.value.type;
  switch (region.ownership.order) {
    case Ownership::Order::reversed:
      return binary(Op::subtract, launch_constant(type, id.high), id.value);
    case Ownership::Order::rotated:
      return binary(Op::remainder, binary(Op::add, id.value, 3), launch_constant(type, id.high + 1));
    case Ownership::Order::swapped:
      return id.high % 2 == 1 ? binary(Op::bit_xor, id.value, 1) : id.value;
    default:
      return id.value;
  }
}

Expression Generator::own_element(const Region& region, const Expression& owner, int which) {
  const int64_t owners = volume(region.shared ? program_.launch.local : program_.launch.global());
  const Expression index = region.ownership.planar
                               ? binary(Op::add, owner, which * owners)
                               : binary(Op::add, binary(Op::multiply, owner, region.ownership.per_item), which);
  return load(region.pointer, within_group(region, index));
}

// An element, or a vload of several, that this work-item may use in the way that the region allows.
Expression Generator::place_in(const Region& region, Shape shape, int depth) {
  const Type element = region.pointer.type.pointee();
  const bool as_vector = element.width == 1 && !region.shared && dice_.percent(features_.vectors ? 60 : 10);
  const auto vector_at = [&](int width, const Expression& index) {
    return Expression{Op::vector_load, {element.scalar, width}, 0, {region.pointer, index}};
  };
  if (region.access == Region::Access::own) {
    const int count = region.ownership.per_item;
    if (as_vector && count > 1 && !region.ownership.planar) return vector_at(count, owner(region));
    const Expression number = owner(region);
    return own_element(region, number, dice_.below(count));
  }
  const int width = dice_.pick({2, 3, 4, 4, 8});
  if (as_vector && region.length >= width) return vector_at(width, index_below(region.length / width, shape, depth));
  return load(region.pointer, within_group(region, index_below(region.length, shape, depth)));
}

}  // namespace weft::random
