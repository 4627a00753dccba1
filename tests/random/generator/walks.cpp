// Loops that jump far through memory, which may be run an iteration at a time for a whole group. That must not disturb
// the barriers around them, nor the work-items that leave early.

#include <algorithm>

#include "tests/random/generator/generator.h"

namespace weft::random {

// One iteration, which reads and writes at `index`.
Block Generator::walk_step(const Index& counter, const Expression& index) {
  const Expression output = load(new_buffer({any_scalar(), 1, Space::global_memory}), index);
  const Expression input = load(new_input(any_type()).pointer, index);
  scope_.indices.push_back(counter);
  loop_depth_ += 2;
  Block body = dice_.percent(30) ? loop_body(Shape::any) : Block();
  if (dice_.percent(20) && !(portable_ && features_.barriers)) {
    const Expression is_rare = binary(Op::equal, binary(Op::bit_and, checksum(component(input, 0)), 31), 3);
    body.push_back(when(is_rare, {{Kind::leave}}));
  }
  if (dice_.percent(50)) append(body, consume(input));
  body.push_back(assign(output, arithmetic(Op::add, adapt(input, output.type), value(output.type, Shape::any, 1))));
  loop_depth_ -= 2;
  scope_.indices.pop_back();
  return body;
}

// for (i = gid; i < n; i += global size) out[i] = ... in[i] ...
Block Generator::grid_stride_loop() {
  const Index id = linear_id(Query::global_id, index_scalar());
  const Type type = id.value.type;
  const int64_t items = id.high + 1;
  const int count = dice_.between(1, 4 * items);
  const Expression i = declare({type});
  const Expression stride = program_.launch.dimensions == 1 ? convert(query(Query::global_size, 0), type.scalar)
                                                            : launch_constant(type, items);
  return {assign(i, id.value), for_loop(binary(Op::less, i, launch_constant(type, count)), walk_step({i, count - 1}, i),
                                        {advance(i, stride)})};
}

// for (row = 0; row < n; ++row) out[row * pitch + gid] = ... in[row * pitch + gid] ...
Block Generator::column_walk() {
  const Index id = linear_id(Query::global_id, index_scalar());
  const Type type = id.value.type;
  // A count that the compiler knows must be large, or the loop is left alone.
  const bool is_loaded = dice_.percent(75);
  const int rows = is_loaded ? dice_.between(2, 6) : dice_.between(17, 20);
  const Expression row = declare({type});
  const Expression pitch =
      launch_constant(type, std::max<int64_t>(id.high + 1, dice_.pick({512, is_loaded ? 2048 : 600})));
  const Expression limit = declare({type});
  Expression trips = is_loaded ? convert(load(new_words(false, 1, rows), 0), type.scalar) : launch_constant(type, rows);
  if (dice_.percent(30)) trips = binary(Op::subtract, trips, convert(index_below(3, any_shape()), type.scalar));
  Block block = {assign(limit, trips)};
  append(block,
         count_to(row, limit, walk_step({row, rows}, binary(Op::add, binary(Op::multiply, row, pitch), id.value))));
  if (dice_.percent(30)) append(block, consume(row));
  return block;
}

Block Generator::walk() {
  const bool may_wait = features_.barriers && scope_.whole_group;
  Block block = may_wait && dice_.percent(30) ? Block{{Kind::barrier}} : Block();
  const Block loop = dice_.percent(60) ? column_walk() : grid_stride_loop();
  append(block, dice_.percent(20) ? Block{when(guard(Shape::any), loop)} : loop);
  if (!may_wait || dice_.percent(50)) return block;

  // Nobody may pass this barrier while a neighbour is still in the loop.
  const Index id = linear_id(Query::local_id, index_scalar());
  const Expression board =
      declare({.type = {Scalar::u32, 1, Space::local_memory}, .length = static_cast<int>(id.high + 1)});
  const Expression neighbour = binary(Op::subtract, constant(id.value.type, id.high), id.value);
  scope_.prologue.push_back(assign(load(board, id.value), constant(kUint, 0)));
  append(block, {assign(load(board, id.value), scope_.trace), {Kind::barrier}, observe(load(board, neighbour))});
  if (loop_depth_ > 0) block.push_back({Kind::barrier});
  return block;
}

}  // namespace weft::random
