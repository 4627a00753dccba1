// Pointers that walk through arrays, and are compared and subtracted. Unless the kernel is portable, they may stop just
// outside the array.

#include <algorithm>

#include "tests/random/generator/generator.h"

namespace weft::random {

// for (p = in + i; ...; p += stride) ... p[0] ...
Block Generator::pointer_walk() {
  constexpr int kMaxTrips = 5;
  const Region input = new_input(any_type());
  const Shape shape = control_shape();
  const int stride = dice_.pick({1, 1, 2, 3, 64, -1, -2});
  Expression base = input.pointer;
  if (dice_.percent(25)) {
    const Expression other = new_input(base.type.pointee()).pointer;
    if (other.type == base.type) base = select(condition(Shape::any), base, other);
  }
  const Expression first = binary(Op::add, index_below(2048, Shape::any), std::max(0, -stride) * kMaxTrips);
  const Expression pointer = declare({base.type});
  const Expression counter = declare({kInt});
  const Expression limit = declare({kInt});
  const Expression step = stride > 0 && dice_.percent(20) ? index_below(4, Shape::any) : launch_constant(kInt, stride);

  ++loop_depth_;
  Block body = consume(load(pointer, dice_.pick({0, 0, 1})));
  if (dice_.percent(50)) append(body, loop_body(shape));
  --loop_depth_;
  Block block = {assign(pointer, binary(Op::offset, base, first)), assign(counter, constant(kInt, 0)),
                 assign(limit, convert(index_below(kMaxTrips + 1, shape), Scalar::i32)),
                 for_loop(binary(Op::less, counter, limit), body, {advance(counter, 1), advance(pointer, step)})};
  if (dice_.percent(30)) append(block, consume(load(pointer, 0)));
  return block;
}

// A pointer to `length` elements that only this work-item uses, in private, local or global memory.
Prepared Generator::own_array(int length) {
  const Space space = dice_.pick({Space::private_memory, Space::private_memory, Space::private_memory,
                                  Space::global_memory, features_.groups ? Space::local_memory : Space::global_memory});
  const Type type = {any_scalar(), 1, space};
  Prepared array;
  if (space == Space::private_memory) {
    array.value = declare({.type = type, .length = length + dice_.pick({0, 0, 3, 90})});
  } else {
    const Index id = linear_id(space == Space::local_memory ? Query::local_id : Query::global_id, index_scalar());
    const Expression all = space == Space::global_memory
                               ? new_buffer(type)
                               : declare({.type = type, .length = static_cast<int>(id.high + 1) * length});
    array.value = declare({type});
    array.setup = {assign(array.value, binary(Op::offset, all, binary(Op::multiply, id.value, length)))};
  }
  const Expression i = declare({kInt});
  const Expression noise =
      load(new_input(type.pointee()).pointer, binary(Op::add, linear_id(Query::global_id, Scalar::i32).value, i));
  append(array.setup,
         count_to(i, launch_constant(kInt, length), {assign(load(array.value, i), adapt(noise, type.pointee()))}));
  return array;
}

// for (p = a + i - 1; p >= a && p[0] > x; --p) p[1] = p[0];
Block Generator::insertion_sort(const Expression& array, const Expression& count) {
  const int lag = !portable_ && dice_.percent(75) ? 1 : 0;
  const Expression i = declare({kInt});
  const Expression p = declare({array.type});
  const Expression moving = declare({array.type.pointee()});
  const Expression is_inside =
      binary(lag == 1 ? Op::greater_equal : dice_.pick({Op::greater, Op::not_equal}), p, array);
  const Expression goes_on = binary(Op::logical_and, is_inside, binary(Op::greater, load(p, lag - 1), moving));
  return count_to(
      i, count,
      {assign(moving, load(array, i)), assign(p, offset(binary(Op::offset, array, i), -lag)),
       for_loop(goes_on, {assign(load(p, lag), load(p, lag - 1))}, {advance(p, -1)}), assign(load(p, lag), moving)});
}

// Two pointers walk towards each other.
Block Generator::reversal(const Expression& array, const Expression& count) {
  const Expression low = declare({array.type});
  const Expression high = declare({array.type});
  const Expression held = declare({array.type.pointee()});
  const Expression apart = binary(portable_ || dice_.percent(50) ? Op::less : Op::less_equal, low, high);
  return {
      assign(low, array), assign(high, offset(binary(Op::offset, array, count), -1)),
      for_loop(apart, {assign(held, load(low, 0)), assign(load(low, 0), load(high, 0)), assign(load(high, 0), held)},
               {advance(low, 1), advance(high, -1)}),
      observe(binary(Op::difference, high, low))};
}

// Walks up or down until it finds something or leaves the array, and then looks where it stopped.
Block Generator::scan(const Expression& array, const Expression& count) {
  const bool falls = !portable_ && dice_.percent(60);
  const int step = portable_ ? 1 : dice_.pick({1, 1, 2, 3});
  const Expression p = declare({array.type});
  const Expression end = binary(Op::offset, array, count);
  Expression goes_on = falls ? binary(Op::greater_equal, p, array) : binary(Op::less, p, end);
  if (dice_.percent(25))
    goes_on = falls ? binary(Op::less, offset(array, -1), p) : binary(Op::less_equal, p, offset(end, -1));
  if (dice_.percent(15))
    goes_on = binary(Op::less, convert(binary(Op::difference, p, array), Scalar::u64), convert(count, Scalar::u64));
  Block body = {observe(load(p, 0))};
  if (dice_.percent(50)) body.push_back(when(binary(Op::less, load(p, 0), 2), {{Kind::break_out}}));
  Block block = {assign(p, falls ? offset(end, -1) : array),
                 for_loop(goes_on, body, {advance(p, falls ? -step : step)})};
  if (features_.barriers && scope_.whole_group && dice_.percent(40)) block.push_back({Kind::barrier});
  const Op relation =
      dice_.pick({Op::difference, Op::difference, Op::less, Op::less_equal, Op::greater_equal, Op::equal});
  block.push_back(observe(binary(relation, p, dice_.pick({array, end}))));
  return block;
}

Block Generator::pointer_comparisons() {
  const int length = dice_.between(2, 7);
  auto [block, array] = own_array(length);
  const Expression count = declare({kInt});
  block.push_back(assign(count, dice_.percent(50)
                                    ? launch_constant(kInt, length)
                                    : binary(Op::add, convert(index_below(length, Shape::any), Scalar::i32), 1)));
  const auto maker = dice_.pick({&Generator::insertion_sort, &Generator::insertion_sort, &Generator::reversal,
                                 &Generator::scan, &Generator::scan});
  append(block, (this->*maker)(array, count));
  for (int i = 0; i < 2; ++i) block.push_back(observe(load(array, index_below(length, any_shape(), 0))));
  return block;
}

}  // namespace weft::random
