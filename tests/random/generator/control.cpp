// The generator's control flow: which statement comes next, branches, loops and jumps.

#include <algorithm>
#include <utility>

#include "tests/random/generator/generator.h"

namespace weft::random {
namespace {

constexpr int kMaxDepth = 5;
constexpr int kMaxLoopDepth = 3;

}  // namespace

Block Generator::statement() {
  --budget_;
  const bool nests = depth_ < kMaxDepth && budget_ > 0;
  const bool loops = nests && loop_depth_ < kMaxLoopDepth;
  std::vector<Block (Generator::*)()> makers;
  const auto offer = [&](Block (Generator::*maker)(), size_t weight, bool allowed = true) {
    if (allowed) makers.insert(makers.end(), weight, maker);
  };
  offer(&Generator::assignment, 18);
  offer(&Generator::store, 12);
  offer(&Generator::adjacent_loads, 3);
  offer(&Generator::guarded_load, 4);
  offer(&Generator::agreeing_store, 1);
  offer(&Generator::atomic, 10, features_.atomics);
  offer(&Generator::exchange, 18, features_.barriers && scope_.whole_group);
  offer(&Generator::call, 9, features_.helpers && depth_ < kMaxDepth);
  offer(&Generator::branch, 15, nests);
  offer(&Generator::choice, 4, nests);
  offer(&Generator::labelled_block, 7, nests && features_.gotos);
  offer(&Generator::loop, features_.tiles && loop_depth_ == 0 ? 60 : 13, loops);
  offer(&Generator::pointer_walk, 2, loops);
  for (const Pattern& pattern : patterns())
    offer(pattern.maker, 1, scope_.is_kernel && loop_depth_ < 2 && pattern.allowed);
  offer(&Generator::jump, 16, !scope_.targets.empty());
  offer(&Generator::early_return, 3, scope_.is_kernel);
  return (this->*dice_.pick(makers))();
}

Block Generator::statements(int count) {
  Block block;
  for (int i = 0; i < count && (i == 0 || budget_ > 0); ++i) append(block, statement());
  return block;
}

// The body of a construct that is entered and left in the way that `shape` says.
Block Generator::nested(Shape shape, const std::vector<Target>& targets) {
  const std::vector<Target> outer_targets = scope_.targets;
  const bool outer_whole_group = scope_.whole_group;
  scope_.whole_group &= shape == Shape::uniform;
  for (const Target& target : targets) {
    const Kind kind = target.jump.kind;
    if (kind != Kind::jump) std::erase_if(scope_.targets, [&](const Target& outer) { return outer.jump.kind == kind; });
    scope_.targets.push_back({target.jump, scope_.whole_group ? Shape::uniform : Shape::any});
  }
  ++depth_;
  Block block = statements(dice_.between(1, 3));
  --depth_;
  if (dice_.percent(35)) block.push_back(observe(constant(kUint, dice_.between(1, 99))));
  scope_.targets = outer_targets;
  scope_.whole_group = outer_whole_group;
  return block;
}

Block Generator::loop_body(Shape shape) {
  return nested(shape, {{{Kind::break_out}, shape}, {{Kind::next_iteration}, shape}});
}

Shape Generator::control_shape() {
  if (features_.tiles && dice_.percent(85)) return Shape::uniform;
  return dice_.percent(features_.barriers && scope_.whole_group ? 55 : 25) ? Shape::uniform : Shape::any;
}

Block Generator::branch() {
  const Shape shape = control_shape();
  return {{Kind::branch, {condition(shape)}, {nested(shape), dice_.percent(45) ? nested(shape) : Block()}}};
}

Block Generator::loop() {
  const Shape shape = control_shape();
  const Kind kind = dice_.pick({Kind::for_loop, Kind::for_loop, Kind::for_loop, Kind::while_loop, Kind::do_loop});
  const Type type = {index_scalar()};
  const int trips = loop_depth_ == 0 ? dice_.pick({2, 3, 4, 5, 6, 9, 18}) : dice_.between(2, 4);
  // A loop with a uniform bound is still divergent if its body breaks out so.
  const Expression bound =
      dice_.percent(45) ? launch_constant(type, trips) : convert(index_below(trips + 1, shape), type.scalar);
  const Expression counter = declare({type});
  const Expression limit = declare({type});
  const Expression start = dice_.percent(20) ? convert(index_below(3, shape), type.scalar) : constant(type, 0);
  const Statement step = advance(counter, dice_.pick({1, 1, 1, 2}));
  Block block = {assign(counter, start), assign(limit, bound)};
  Expression goes_on = binary(Op::less, counter, limit);
  if (dice_.percent(20)) goes_on = binary(Op::logical_and, goes_on, condition(shape, 0));

  const bool is_uniform = shape == Shape::uniform && scope_.whole_group;
  scope_.indices.push_back({counter, trips + 2, is_uniform ? Shape::uniform : Shape::any});
  ++loop_depth_;
  Block body = kind == Kind::for_loop ? Block() : Block{step};
  append(body, loop_body(shape));
  if (features_.gotos && dice_.percent(20)) {
    // A second way in makes the loop irreducible.
    const int label = labels_++;
    block.push_back(when(condition(shape), {{Kind::jump, {}, {}, label}}));
    body.push_back({Kind::label, {}, {}, label});
    append(body, loop_body(shape));
  }
  --loop_depth_;
  scope_.indices.pop_back();

  block.push_back({kind, {goes_on}, {body}});
  if (kind == Kind::for_loop) block.back().blocks.push_back({step});
  // Each work-item sees the count at which it left.
  if (dice_.percent(35)) append(block, consume(counter));
  return block;
}

Block Generator::choice() {
  const Shape shape = control_shape();
  const int cases = dice_.between(2, 5);
  const int spacing = dice_.pick({1, 1, 1, 37});
  const Expression selector = binary(Op::multiply, index_below(cases + 1, shape), spacing);
  const int first = dice_.below(cases);
  const int default_case = dice_.below(cases + 2);
  Block body;
  for (int i = 0; i < cases; ++i) {
    body.push_back({i == default_case ? Kind::default_label : Kind::case_label, {}, {}, (first + i) % cases * spacing});
    if (dice_.percent(15)) continue;
    append(body, nested(shape, {{{Kind::break_out}, shape}}));
    if (dice_.percent(65)) body.push_back({Kind::break_out});
  }
  return {{Kind::choice, {selector}, {body}}};
}

// A switch whose cases differ in their numbers, but for a few that differ in more.
Block Generator::similar_cases() {
  const Type type = {dice_.pick({Scalar::u32, Scalar::u32, Scalar::u64})};
  const Expression x = declare({type});
  const Expression y = declare({type});
  const Expression input = new_buffer({type.scalar, 1, Space::global_memory});
  const Expression output = new_output(type);
  const Expression id = linear_id(Query::global_id, index_scalar()).value;
  const bool stores = dice_.percent(30);
  const int cases = dice_.between(7, 14);
  const int spacing = dice_.pick({1, 1, 1, 37});
  const int default_case = dice_.below(2 * cases);
  Block body;
  for (int i = 0; i < cases; ++i) {
    const auto usually = [&](const auto& usual, const auto& rare) { return dice_.percent(96) ? usual : rare; };
    const Expression scaled = binary(usually(Op::multiply, Op::divide), usually(x, y), dice_.between(2, 99));
    const Expression loaded = load(input, binary(Op::add, id, dice_.between(1, 9)));
    body.push_back({i == default_case ? Kind::default_label : Kind::case_label, {}, {}, i * spacing});
    body.push_back(
        assign(usually(x, y), usually(binary(Op::subtract, scaled, loaded), binary(Op::subtract, loaded, scaled))));
    if (stores) body.push_back(assign(output, usually(constant(type, dice_.below(5)), x)));
    if (usually(true, false)) body.push_back({Kind::break_out});
  }
  const Expression selector = binary(Op::multiply, index_below(cases + 1, any_shape()), spacing);
  return {assign(x, value(type, Shape::any, 1)),
          assign(y, value(type, any_shape(), 0)),
          {Kind::choice, {selector}, {body}},
          observe(x),
          observe(y)};
}

// Statements that may jump, from any depth, to a label after them.
Block Generator::labelled_block() {
  const Shape shape = control_shape();
  const int label = labels_++;
  const Statement go = {Kind::jump, {}, {}, label};
  Block block = dice_.percent(40) ? Block{when(condition(shape), {go})} : Block();
  append(block, nested(shape, {{go, shape}, {go, shape}}));
  block.push_back({Kind::label, {}, {}, label});
  return block;
}

Block Generator::jump() {
  const Target target = dice_.pick(scope_.targets);
  if (target.shape == Shape::uniform && !scope_.whole_group) return assignment();
  Block taken = dice_.percent(40) ? Block{observe(leaf(kUint, Shape::any, 0))} : Block();
  taken.push_back(target.jump);
  return {when(condition(target.shape == Shape::any ? any_shape() : target.shape), taken)};
}

Block Generator::early_return() {
  if (features_.barriers && portable_) return assignment();
  // Two tests, so that most work-items go on.
  const Expression leaves = {Op::logical_and, kInt, 0, {guard(Shape::any), condition(Shape::any, 0)}};
  const Index id = linear_id(Query::global_id, index_scalar());
  const Expression is_last = binary(Op::greater, id.value, launch_constant(id.value.type, id.high * 7 / 8));
  Block taken = {{Kind::leave}};
  if (dice_.percent(60)) taken.insert(taken.begin(), assign(load(results_, id.value), scope_.trace));
  return {when(dice_.percent(35) ? is_last : leaves, taken)};
}

// The paths from so many barriers meet that the compiler adds one of its own.
Block Generator::conditional_barriers() {
  Block block;
  for (int count = dice_.between(4, 5); count > 0; --count) {
    const Expression turn = launch_constant(kInt, dice_.below(3));
    const Expression group = linear_id(Query::group_id, Scalar::i32).value;
    block.push_back(when(binary(dice_.pick({Op::not_equal, Op::less_equal}), group, turn),
                         {{Kind::barrier}, observe(leaf(kUint, Shape::any, 0))}));
  }
  return block;
}

}  // namespace weft::random
