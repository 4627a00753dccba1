// Neighbouring elements of a row that one work-item owns. Its lane may move several at once, but not past an access
// that one of them depends on.

#include "tests/random/generator/generator.h"

namespace weft::random {

// `count` reads and writes among the `length` elements from `start` on.
Block Generator::run_accesses(const Expression& start, int length, int count) {
  const Scalar scalar = dice_.percent(85) ? dice_.pick({Scalar::i32, Scalar::u32, Scalar::u64}) : any_scalar();
  const Type pointer = {scalar, 1, Space::global_memory};
  const bool may_alias = dice_.percent(50);
  const Expression output = new_buffer(pointer, !may_alias);
  const Expression input = may_alias ? dice_.pick({output, alias_of(output)}) : new_buffer(pointer);
  Block block;
  for (int i = 0; i < count; ++i) {
    const auto element = [&](const Expression& buffer) {
      return load(buffer, binary(Op::add, start, dice_.percent(75) ? i % length : dice_.below(length)));
    };
    const Expression read = element(input);
    if (dice_.percent(50)) {
      append(block, consume(read));
    } else {
      const Expression written = element(output);
      block.push_back(assign(written, arithmetic(Op::add, read, value(read.type, Shape::any, 0))));
    }
  }
  return block;
}

// for (j = 0; j < n; ++j) out[gid * pitch + j + 1] = ... in[gid * pitch + j] ...
Block Generator::row_walk() {
  const Expression id = linear_id(Query::global_id, index_scalar()).value;
  const Type type = id.type;
  const int steps = dice_.between(0, 14);
  const int length = dice_.pick({1, 1, 2, 3});
  const Expression row = binary(Op::multiply, id, launch_constant(type, steps + length + dice_.pick({0, 0, 9, 20})));
  Expression trips = convert(load(new_words(false, 1, steps), 0), type.scalar);
  if (steps > 2 && dice_.percent(20))
    trips = binary(Op::subtract, trips, convert(index_below(3, any_shape()), type.scalar));
  const Expression limit = declare({type});
  const Expression step = declare({type});
  Block block = {assign(limit, trips)};
  append(block, count_to(step, limit, run_accesses(binary(Op::add, row, step), length, dice_.pick({1, 1, 2}))));
  if (dice_.percent(30)) append(block, consume(step));
  return dice_.percent(25) ? Block{when(guard(Shape::any), block)} : block;
}

// for (k = 0; k <= last; ++k) out[row + k] = in[base + (k & 7)], long enough for vectors of iterations.
Block Generator::ring_walk() {
  const Expression id = linear_id(Query::global_id, index_scalar()).value;
  const Type type = id.type;
  const int last = dice_.between(30, 70);
  const Type pointer = {dice_.pick({Scalar::i32, Scalar::u32, Scalar::u64}), 1, Space::global_memory};
  const Expression limit = declare({type});
  const Expression step = declare({type});
  Expression place = binary(Op::bit_and, step, dice_.pick({3, 7, 15, 255}));
  if (dice_.percent(50)) place = binary(Op::add, place, launch_constant(type, dice_.below(9)));
  const Expression written = load(new_buffer(pointer, true), binary(Op::add, binary(Op::multiply, id, last + 1), step));
  const Block body = {assign(written, load(new_buffer(pointer), place))};
  return {assign(limit, convert(load(new_words(false, 1, last), 0), type.scalar)),
          assign(step, constant(type, dice_.pick({0, 0, 1}))),
          {Kind::for_loop, {binary(dice_.pick({Op::less, Op::less_equal}), step, limit)}, {body, {advance(step, 1)}}}};
}

// a[k], a[k + 1] and so on, where no stride leads from one work-item's k to the next one's.
Block Generator::scattered_run() {
  const Expression id = linear_id(Query::global_id, index_scalar()).value;
  const int length = dice_.between(2, 6);
  const Expression shift = convert(index_below(3, Shape::any), id.type.scalar);
  const Expression start = declare({id.type});
  Block block = {assign(start, binary(Op::add, binary(Op::multiply, id, length + dice_.pick({2, 2, 15})), shift))};
  append(block, run_accesses(start, length, length + dice_.below(3)));
  return dice_.percent(25) ? Block{when(guard(Shape::any), block)} : block;
}

}  // namespace weft::random
