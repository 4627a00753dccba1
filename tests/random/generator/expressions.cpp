// The generator's values and conditions. Every operation here is defined, and exact, for all operands.

#include <algorithm>

#include "tests/random/generator/generator.h"

namespace weft::random {

Scalar Generator::any_scalar() {
  if (features_.floats && dice_.percent(45)) return dice_.percent(70) ? Scalar::f32 : Scalar::f64;
  if (features_.mixed_integers && dice_.percent(65)) return static_cast<Scalar>(dice_.below(8));
  return dice_.pick({Scalar::i32, Scalar::u32});
}

Type Generator::any_type() {
  return {any_scalar(), features_.vectors && dice_.percent(45) ? dice_.pick({2, 2, 3, 3, 4, 4, 4, 8}) : 1};
}

Shape Generator::any_shape() { return dice_.percent(30) ? Shape::uniform : Shape::any; }

Expression Generator::any_constant(Type type) {
  const Scalar scalar = type.scalar;
  if (dice_.percent(65)) return constant(type, dice_.between(-3, 12));
  if (is_float(scalar)) {
    const double unusual = dice_.pick({-0.0, 0.1, 0.5, 1e-3, 3e9, -1e19, 1e30});
    return {Op::constant, type, from_real(scalar, dice_.percent(40) ? unusual : dice_.between(-999, 999) / 7.0)};
  }
  const Bits edge = (Bits{1} << dice_.pick({bits_of(scalar) - 1, dice_.below(bits_of(scalar))})) - dice_.below(2);
  return constant(type, static_cast<int64_t>(dice_.percent(50) ? edge : dice_.bits()));
}

// Makes a value of any type into one of `type`.
Expression Generator::adapt(const Expression& value, Type type) {
  const int width = value.type.width;
  if (width == 1 && type.width > 1) return {Op::compose, type, 0, {convert(value, type.scalar)}};
  if (width == 1 || (width == type.width && dice_.percent(75))) return convert(value, type.scalar);
  Bits components = 0;
  for (int i = 0; i < type.width; ++i) components = components << 4 | dice_.below(width);
  return convert({Op::swizzle, {value.type.scalar, type.width}, components, {value}}, type.scalar);
}

Expression Generator::leaf(Type type, Shape shape, int depth) {
  const int roll = dice_.below(100);
  if (roll < 50) {
    std::vector<Expression> suitable;
    for (const Slot& slot : scope_.slots) {
      if (shape == Shape::uniform && slot.shape != shape) continue;
      suitable.insert(suitable.end(), slot.variable.type == type ? 4 : 1, slot.variable);
    }
    if (!suitable.empty()) return adapt(dice_.pick(suitable), type);
  }
  if (roll < 72 && depth >= 0) {
    const auto region = find_region([&](const Region& candidate) {
      return shape == Shape::any ? candidate.access != Region::Access::accumulate
                                 : candidate.access == Region::Access::read;
    });
    if (region) return adapt(place_in(*region, shape, depth), type);
  }
  if (roll < 76 && shape == Shape::any) return adapt(query(Query::global_id, dice_.pick({0, 0, 0, 1, 2})), type);
  if (roll < 88) return adapt(simple_index(shape, index_scalar()).value, type);
  return any_constant(type);
}

Expression Generator::value(Type type, Shape shape, int depth) {
  if (depth <= 0 || dice_.percent(15)) return leaf(type, shape, depth);
  // Uniform parts of varying values.
  if (dice_.percent(8)) shape = Shape::uniform;
  const auto operand = [&](Type wanted) { return value(wanted, shape, depth - 1); };
  const int roll = dice_.below(100);
  if (roll < 10) return adapt(operand(any_type()), type);
  if (roll < 20) {
    const bool by_component = type.width > 1 && dice_.percent(60);
    return {Op::select,
            type,
            0,
            {by_component ? comparison(type, shape, depth - 1) : condition(shape, depth - 1), operand(type),
             operand(type)}};
  }
  if (roll < 32 && type.width > 1) {
    Expression vector = {Op::compose, type};
    for (int i = 0; i < type.width; ++i) vector.operands.push_back(leaf({type.scalar}, shape, type.width > 4 ? -1 : 0));
    return vector;
  }
  if (roll < 25 && features_.vectors) {
    const int width = dice_.pick({2, 3, 4, 8});
    return {Op::element, type, 0, {operand({type.scalar, width}), index_below(width, shape, depth - 1)}};
  }
  return is_float(type.scalar) ? float_operation(type, shape, depth) : integer_operation(type, shape, depth);
}

Expression Generator::integer_operation(Type type, Shape shape, int depth) {
  if (features_.overflow && dice_.percent(20)) return adapt(after_overflow(shape), type);
  const auto operand = [&] { return value(type, shape, depth - 1); };
  const int roll = dice_.below(100);
  if (roll < 13) return division(type, shape, depth);
  if (roll < 18) return convert(comparison({any_scalar(), type.width}, shape, depth - 1), type.scalar);
  if (roll < 23) return {dice_.pick({Op::complement, Op::popcount}), type, 0, {operand()}};
  const Expression left = operand();
  const Expression right = dice_.percent(25) ? any_constant(type) : operand();
  if (roll < 62) return arithmetic(dice_.pick({Op::add, Op::add, Op::subtract, Op::multiply}), left, right);
  if (roll < 88) {
    return binary(dice_.pick({Op::bit_xor, Op::bit_xor, Op::bit_and, Op::bit_or, Op::shift_left, Op::shift_right}),
                  left, right);
  }
  return binary(dice_.pick({Op::min, Op::min, Op::max, Op::max, Op::rotate, Op::mul_hi}), left, right);
}

Expression Generator::division(Type type, Shape shape, int depth) {
  const Op op = dice_.pick({Op::divide, Op::remainder});
  const Expression dividend = value(type, shape, depth - 1);
  if (dice_.percent(35)) return binary(op, dividend, dice_.pick({2, 3, 7, 8, 10, 100, -4, -5}));
  const Expression divisor = value(type, dice_.percent(30) ? Shape::uniform : shape, depth - 1);
  if (type.width > 1 || dice_.percent(40))
    return binary(op, dividend, binary(Op::add, binary(Op::bit_and, divisor, 63), 1));
  // Lanes that do not divide hold a zero.
  const Expression small = binary(Op::bit_and, divisor, dice_.pick({3, 127}));
  return select(binary(Op::not_equal, small, 0), binary(op, dividend, small), any_constant(type));
}

Expression Generator::float_operation(Type type, Shape shape, int depth) {
  const auto operand = [&] { return value(type, shape, depth - 1); };
  const int roll = dice_.below(100);
  if (roll < 15) return {dice_.pick({Op::negate, Op::fabs, Op::floor}), type, 0, {operand()}};
  if (roll < 21) return {Op::fma, type, 0, {operand(), operand(), operand()}};
  // Only the division of doubles must be correctly rounded.
  const bool divides = roll < 33 && type.scalar == Scalar::f64;
  return {divides ? Op::divide : dice_.pick({Op::add, Op::subtract, Op::multiply}), type, 0, {operand(), operand()}};
}

Expression Generator::comparison(Type type, Shape shape, int depth) {
  const Op op =
      dice_.pick({Op::less, Op::less_equal, Op::greater, Op::greater_equal, Op::less, Op::not_equal, Op::equal});
  const Expression left = value(type, shape, depth);
  return binary(op, left, leaf(type, shape, depth - 1));
}

// A test of an id or counter, such as `gid < n` or `lid == 0`.
Expression Generator::guard(Shape shape) {
  const Index index = dice_.percent(80) ? simple_index(shape, index_scalar()) : affine_index(shape, 4096);
  const Type type = index.value.type;
  switch (dice_.below(8)) {
    case 0:
      return binary(dice_.pick({Op::equal, Op::not_equal}), index.value, dice_.pick<int64_t>({0, 0, index.high}));
    case 1:
      return binary(Op::equal, binary(Op::remainder, index.value, dice_.between(2, 5)), 0);
    case 2:
      return binary(Op::not_equal, binary(Op::bit_and, index.value, dice_.pick({1, 2, 4, 7, 8, 16})), 0);
    case 3:
      // Nearly all work-items pass, or all.
      return binary(Op::less, index.value,
                    launch_constant(type, index.high + 1 - dice_.below(std::min<int64_t>(index.high, 4) + 1)));
    case 4:
      return binary(dice_.pick({Op::less, Op::greater_equal}), index.value,
                    simple_index(Shape::uniform, type.scalar).value);
    default: {
      const Op op = dice_.pick({Op::less, Op::less, Op::less_equal, Op::greater, Op::greater_equal});
      return binary(op, index.value, launch_constant(type, dice_.between(0, index.high + 1)));
    }
  }
}

Expression Generator::condition(Shape shape, int depth) {
  const int roll = dice_.below(100);
  if (roll < 15 && depth > 0) {
    const Op op = dice_.pick({Op::logical_and, Op::logical_or});
    return {op, kInt, 0, {condition(shape, depth - 1), condition(shape, depth - 1)}};
  }
  if (roll < 55) return guard(shape);
  if (roll < 75)
    return binary(Op::not_equal, binary(Op::bit_and, value(kUint, shape, depth), dice_.pick({1, 2, 3, 4})), 0);
  Expression compared = comparison(any_type(), shape, depth);
  if (compared.type.width == 1) return compared;
  return {dice_.pick({Op::any, Op::all}), kInt, 0, {compared}};
}

// A uint that depends on every bit of a scalar, but not on which NaN it is.
Expression Generator::checksum(const Expression& value) {
  Expression bits = value;
  if (is_float(value.type.scalar)) {
    const Expression number = select(binary(Op::equal, value, value), value, constant(value.type, 77));
    bits = {Op::reinterpret, {unsigned_twin(value.type.scalar)}, 0, {number}};
  }
  if (bytes_of(bits.type.scalar) == 8) bits = binary(Op::bit_xor, bits, binary(Op::shift_right, bits, 32));
  return convert(bits, Scalar::u32);
}

Statement Generator::observe(const Expression& value) {
  Expression sum = scope_.trace;
  const int width = value.type.width;
  // Repeating a long expression for each component would swell the kernel.
  const int count = value.op == Op::variable ? std::min(width, 4) : 1;
  const int first = dice_.below(width);
  for (int i = 0; i < count; ++i) {
    sum = binary(Op::add, binary(Op::multiply, sum, 33), checksum(component(value, (first + i) % width)));
  }
  return assign(scope_.trace, sum);
}

}  // namespace weft::random
