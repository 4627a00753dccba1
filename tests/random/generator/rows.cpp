// Work on matrices, with enough loads that several rows are worth running together; and what makes that harder: rows
// that branch or loop differently, and rows that store to one address.

#include "tests/random/generator/generator.h"

namespace weft::random {

// An int that is the same along a row of the launch, and different for each row.
Expression Generator::row_number() {
  const Launch& launch = program_.launch;
  Expression row = position(Query::global_id, 1, Scalar::i32);
  if (launch.dimensions < 3) return row;
  const Expression height = launch_constant(kInt, static_cast<int64_t>(launch.global()[1]));
  return binary(Op::add, binary(Op::multiply, position(Query::global_id, 2, Scalar::i32), height), row);
}

Expression Generator::row_condition() {
  const Expression row = row_number();
  if (dice_.percent(25)) return binary(Op::greater, adapt(load(new_input(kInt).pointer, row), kInt), 0);
  if (dice_.percent(25)) return binary(Op::not_equal, binary(Op::bit_and, row, dice_.pick({1, 4, 7})), 0);
  const Expression bound = launch_constant(kInt, dice_.below(static_cast<int64_t>(program_.launch.global()[1])));
  return binary(dice_.pick({Op::less, Op::not_equal, Op::greater_equal}), row, bound);
}

// for (k = 0; k < n; ++k) sum += a[row * n + k] * b[k * width + column];
Prepared Generator::row_product(Type type) {
  const int length = dice_.pick({5, 9, 18});
  const Expression k = declare({kInt});
  const Expression sum = declare({type});
  const Expression row = row_number();
  const auto factor = [&](const Expression& major, int64_t pitch, const Expression& minor) {
    const Expression index = binary(Op::add, binary(Op::multiply, major, launch_constant(kInt, pitch)), minor);
    const auto tile = find_region([](const Region& r) { return r.shared && r.access == Region::Access::read; });
    if (!tile || dice_.percent(30)) return adapt(load(new_input(type).pointer, index), type);
    return adapt(load(tile->pointer, within_group(*tile, binary(Op::remainder, index, tile->length))), type);
  };
  const Expression left = factor(row, length, k);
  const Expression right = factor(k, program_.launch.global()[0], position(Query::global_id, 0, Scalar::i32));
  Block body = {assign(sum, arithmetic(Op::add, sum, arithmetic(Op::multiply, left, right)))};
  if (dice_.percent(20)) append(body, row_effect(sum));
  const Expression trips = dice_.percent(15) ? binary(Op::remainder, row, length) : launch_constant(kInt, length);
  Block block = {assign(sum, constant(type, 0))};
  append(block, count_to(k, trips, body));
  return {block, sum};
}

// Sums a 3 x 3 window, which overlaps those of the next rows. Sometimes dimension 0 picks the row in memory.
Prepared Generator::stencil(Type type) {
  const Expression input = new_input(type).pointer;
  const Expression pitch = launch_constant(kInt, static_cast<int64_t>(program_.launch.global()[0]) + 2);
  Expression row = row_number();
  Expression column = position(Query::global_id, 0, Scalar::i32);
  if (dice_.percent(40)) std::swap(row, column);
  const Expression sum = declare({type});
  Block block = {assign(sum, constant(type, 0))};
  for (int i = 0; i < 9; ++i) {
    const Expression start = binary(Op::multiply, binary(Op::add, row, i / 3), pitch);
    const Expression term = load(input, binary(Op::add, start, binary(Op::add, column, i % 3)));
    block.push_back(assign(sum, arithmetic(i % 2 == 0 ? Op::add : Op::subtract, sum, adapt(term, type))));
  }
  return {block, sum};
}

// A store that must happen once for each row, or for the right row.
Block Generator::row_effect(const Expression& sum) {
  const int roll = dice_.below(100);
  if (roll < 65) {
    const Expression output = new_output(sum.type);
    const Statement add = assign(output, roll < 40 ? arithmetic(Op::add, output, sum) : sum);
    return {dice_.percent(25) ? when(row_condition(), {add}) : add};
  }
  const Expression column = position(Query::global_id, 0, index_scalar());
  const Expression line = load(new_buffer({sum.type.scalar, 1, Space::global_memory}), column);
  if (roll < 85) return {update(Update::agree, {line, adapt(load(new_input(sum.type).pointer, column), sum.type)})};
  return {when(binary(Op::equal, row_number(), launch_constant(kInt, dice_.below(3))), {assign(line, sum)})};
}

Block Generator::rows() {
  const Type type = {any_scalar()};
  auto [work, sum] = dice_.percent(55) ? row_product(type) : stencil(type);
  Block block = dice_.percent(20) ? row_effect(value(type, Shape::any, 0)) : Block();
  append(work, dice_.percent(70) ? row_effect(sum) : Block());
  work.push_back(observe(sum));
  append(block, dice_.percent(30) ? Block{when(row_condition(), work)} : work);
  return block;
}

}  // namespace weft::random
