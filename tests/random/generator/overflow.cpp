// Integers that wrap, followed by whatever a compiler would simplify if it took them not to.

#include "tests/random/generator/generator.h"

namespace weft::random {
namespace {

int64_t greatest(Scalar scalar) { return static_cast<int64_t>((Bits{1} << (bits_of(scalar) - 1)) - 1); }

// Modulo 2^64, and so modulo any smaller power of two.
int64_t inverse_of(Bits odd) {
  Bits inverse = odd;
  for (int round = 0; round < 5; ++round) inverse *= 2 - odd * inverse;
  return static_cast<int64_t>(inverse);
}

}  // namespace

// Adds, subtracts or multiplies, in the operands' own type if the kernel may overflow.
Expression Generator::arithmetic(Op op, const Expression& left, const Expression& right) const {
  return features_.overflow ? binary(op, left, right) : wrapping(op, left, right);
}

// A signed value that has overflowed in some work-items.
Expression Generator::overflowing(Scalar scalar, Shape shape) {
  const Type type = {scalar};
  const Index index = simple_index(shape, scalar);
  const Expression& i = index.value;
  const int64_t middle = dice_.between(0, index.high);
  switch (dice_.below(8)) {
    case 0:
      return binary(Op::add, i, launch_constant(type, greatest(scalar) - middle));
    case 1:
      return binary(Op::subtract, launch_constant(type, middle - greatest(scalar)), i);
    case 2:
      return {Op::negate, type, 0, {binary(Op::add, i, launch_constant(type, -greatest(scalar) - 1))}};
    case 3:
      return binary(Op::shift_left, i, launch_constant(type, bits_of(scalar) - dice_.between(2, 5)));
    case 4:
      return binary(Op::multiply, binary(Op::add, i, launch_constant(type, greatest(scalar) / 31 - middle)), 31);
    default: {
      const int64_t factor =
          scalar == Scalar::i32 ? dice_.pick({1103515245, 100000007, 1 << 28}) : greatest(scalar) / 5;
      return binary(Op::add, binary(Op::multiply, i, launch_constant(type, factor)), dice_.pick({0, 1, 12345}));
    }
  }
}

Expression Generator::after_overflow(Shape shape) {
  const Scalar scalar = dice_.pick({Scalar::i32, Scalar::i32, Scalar::i32, Scalar::i64});
  const Expression x = overflowing(scalar, shape);
  const Expression small = launch_constant(x.type, dice_.pick({2, 7, 16, 31, 1000}));
  switch (dice_.below(10)) {
    case 0:
      return binary(Op::bit_and, x, greatest(scalar));
    case 1:
    case 2:
      return binary(Op::remainder, x, small);
    case 3:
      return binary(Op::divide, x, small);
    case 4:
      return binary(Op::divide, binary(Op::multiply, x, small), small);
    case 5:
      return binary(dice_.pick({Op::less, Op::greater_equal}), x, 0);
    case 6:
      return binary(Op::greater, binary(Op::add, x, small), x);
    case 7:
      return binary(Op::shift_right, x, dice_.pick({1, 16, 31}));
    case 8:
      return binary(Op::max, x, Expression{Op::negate, x.type, 0, {x}});
    default:
      return binary(Op::add, convert(x, Scalar::i64), 100);
  }
}

// An index that leaves the range of its type on the way.
Index Generator::wrapped_index(const Index& index) {
  const Type type = {dice_.pick({Scalar::i32, Scalar::i32, Scalar::i32, Scalar::i64})};
  const Expression i = convert(index.value, type.scalar);
  const auto step = [&](Op op, const Expression& left, int64_t right) {
    return arithmetic(op, left, launch_constant(type, right));
  };
  const int roll = dice_.below(4);
  if (roll < 2) {
    const Expression mixed = step(Op::add, step(Op::multiply, i, 1103515245), 12345);
    const int count = dice_.pick({7, 16, 61});
    return {binary(Op::remainder, binary(Op::bit_and, mixed, 0x7fffffff), launch_constant(type, count)), count - 1,
            index.shape};
  }
  const int64_t far = greatest(type.scalar) - dice_.between(0, index.high);
  if (roll == 2) return {step(Op::subtract, step(Op::add, i, far), far), index.high, index.shape};
  return {step(Op::multiply, step(Op::multiply, i, far | 1), inverse_of(far | 1)), index.high, index.shape};
}

// A loop whose counter wraps, and that may end only because it does.
Block Generator::wrapping_loop(Scalar scalar) {
  const Type type = {scalar};
  const Expression i = declare({type});
  const Expression few = convert(index_below(6, any_shape()), scalar);
  const Expression start = binary(Op::subtract, launch_constant(type, greatest(scalar)), few);
  const Block body = consume(binary(dice_.pick({Op::remainder, Op::divide}), i, 7));
  const Expression is_positive = binary(Op::greater, i, 0);
  switch (dice_.below(3)) {
    case 0:
      return {assign(i, start), for_loop(is_positive, body, {advance(i, dice_.pick({1, 1, 2}))})};
    case 1:
      return {assign(i, start), for_loop(binary(Op::not_equal, i, binary(Op::add, start, 4)), body, {advance(i, 1)})};
    default:
      return {assign(i, binary(Op::shift_right, start, 5)), for_loop(is_positive, body, {advance(i, i)})};
  }
}

Block Generator::overflow() {
  Block block = dice_.percent(25) ? wrapping_loop(dice_.pick({Scalar::i32, Scalar::i32, Scalar::i64})) : Block();
  if (dice_.percent(40)) {
    const Index index = wrapped_index(simple_index(Shape::any, Scalar::i32));
    append(block, consume(load(new_input({any_scalar()}).pointer, index.value)));
  }
  for (int count = dice_.between(1, 3); count > 0; --count) block.push_back(observe(after_overflow(Shape::any)));
  return block;
}

// A load whose active lanes are all inside the buffer, although the index wraps between them or beside them.
Block Generator::leaping_load() {
  const Type type = {dice_.pick({Scalar::i32, Scalar::u32})};
  const Index index = simple_index(Shape::any, type.scalar);
  const Expression input = new_input({any_scalar()}).pointer;
  if (dice_.percent(60)) {
    // Every second, fourth or eighth lane has come all the way round.
    const int bits = dice_.between(1, 3);
    const Expression stride = launch_constant(type, (int64_t{1} << (32 - bits)) + dice_.below(3));
    return {when(binary(Op::equal, binary(Op::bit_and, index.value, (1 << bits) - 1), 0),
                 consume(load(input, arithmetic(Op::multiply, index.value, stride))))};
  }
  const Expression start = launch_constant(kInt, INT32_MAX - dice_.between(0, index.high));
  const Expression moved = arithmetic(Op::add, convert(index.value, Scalar::i32), start);
  const Expression back = binary(Op::subtract, convert(moved, Scalar::i64), INT32_MIN);
  return {when(binary(Op::less, moved, 0), consume(load(input, back)))};
}

}  // namespace weft::random
