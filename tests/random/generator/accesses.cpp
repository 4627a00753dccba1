// The generator's statements that move data: assignments, loads, stores, and exchanges through barriers.

#include <algorithm>
#include <bit>
#include <utility>

#include "tests/random/generator/generator.h"

namespace weft::random {
namespace {

using Access = Region::Access;

}  // namespace

std::optional<Region> Generator::find_region(const std::function<bool(const Region&)>& suits) {
  std::vector<const Region*> suitable;
  for (const Region& region : scope_.regions) {
    if (suits(region)) suitable.insert(suitable.end(), region.shared ? 3 : 1, &region);
  }
  if (suitable.empty()) return std::nullopt;
  return *dice_.pick(suitable);
}

Block Generator::assignment() {
  if (scope_.has_records && dice_.percent(20)) return {{Kind::copy_record, {}, {}, dice_.below(2)}};
  const Slot slot = dice_.pick(scope_.slots);
  if (slot.variable == scope_.trace || (slot.shape == Shape::uniform && !scope_.whole_group)) {
    return {observe(value({any_scalar()}, Shape::any, 1))};
  }
  Expression place = slot.variable;
  const Type type = place.type;
  if (type.width > 1 && dice_.percent(20)) {
    place = {Op::element, {type.scalar}, 0, {slot.variable, index_below(type.width, slot.shape)}};
  } else if (type.width > 1 && dice_.percent(30)) {
    const int first = dice_.below(type.width);
    const Bits components = first | ((first + dice_.between(1, type.width - 1)) % type.width) << 4;
    place = {Op::swizzle, {type.scalar, dice_.between(1, 2)}, components, {slot.variable}};
  }
  // A uniform value assigned under a divergent branch leaves a varying one after it.
  const Expression fresh = value(place.type, slot.shape == Shape::any ? any_shape() : slot.shape);
  return {assign(place, dice_.percent(45) ? arithmetic(Op::add, place, fresh) : fresh)};
}

// Lets a value reach the results.
Block Generator::consume(const Expression& value) {
  const Slot slot = dice_.pick(scope_.slots);
  if (slot.shape == Shape::uniform || dice_.percent(50)) return {observe(value)};
  return {assign(slot.variable, arithmetic(Op::add, slot.variable, adapt(value, slot.variable.type)))};
}

Block Generator::store() {
  const auto region = find_region([](const Region& r) { return r.access == Access::own || r.access == Access::free; });
  if (!region) return assignment();
  if (region->access == Access::own && dice_.percent(30)) return store_own_elements(*region);
  const Expression place = place_in(*region, Shape::any);
  const Expression fresh = value(place.type, any_shape());
  return {assign(place, dice_.percent(30) ? wrapping(Op::add, place, fresh) : fresh)};
}

// a[3 * i], a[3 * i + 1] and so on, in any order and perhaps with gaps.
Block Generator::store_own_elements(const Region& region) {
  const int count = region.ownership.per_item;
  const Expression number = owner(region);
  const int first = dice_.percent(70) ? 0 : dice_.below(count);
  Block block;
  for (int i = 0; i < count; ++i) {
    if (i > 0 && dice_.percent(12)) continue;
    const Expression place = own_element(region, number, (first + i) % count);
    block.push_back(assign(place, value(place.type, Shape::any, count > 2 ? 0 : 1)));
  }
  return block;
}

// In a kernel these have a buffer to themselves, which therefore ends right after the last element read.
Block Generator::adjacent_loads() {
  const Region input = new_input({any_scalar()});
  const int stride = dice_.pick({1, 2, 3, 3, 4, 5});
  const Expression first = binary(Op::multiply, simple_index(Shape::any, index_scalar()).value, stride);
  Block block;
  for (int i = 0; i < std::max(stride, 3); ++i) {
    if (block.empty() || dice_.percent(70)) append(block, consume(load(input.pointer, binary(Op::add, first, i))));
  }
  return block;
}

// A load whose address is out of bounds, or has wrapped around, in the lanes that skip it.
Block Generator::guarded_load() {
  const Region input = new_input(any_type());
  const Index index = simple_index(Shape::any, index_scalar());
  const Expression& i = index.value;
  const Expression bound = launch_constant(i.type, dice_.between(0, dice_.pick<int64_t>({5, index.high + 1})));
  Expression allowed = binary(Op::less, i, bound);
  Expression address = i;
  if (dice_.percent(40)) {
    allowed = binary(Op::greater_equal, i, bound);
    address = binary(Op::subtract, i, bound);
  } else if (dice_.percent(25)) {
    address = binary(Op::subtract, binary(Op::subtract, bound, i), 1);
  } else if (dice_.percent(25)) {
    // One unsigned comparison for both ends.
    address = binary(Op::subtract, convert(i, Scalar::u32), dice_.between(1, 5));
    allowed = binary(Op::less, address, convert(bound, Scalar::u32));
  }
  const Expression loaded = load(input.pointer, binary(Op::multiply, address, dice_.pick({1, 1, 1, 2, 3})));
  if (dice_.percent(30)) return consume(select(allowed, loaded, any_constant(loaded.type)));
  return {when(allowed, consume(loaded))};
}

Block Generator::agreeing_store() {
  if (!scope_.is_kernel) return store();
  const Scalar scalar = any_scalar();
  const Expression flags = new_buffer({scalar, 1, Space::global_memory});
  const Expression index = index_below(dice_.pick({1, 1, 5, 64}), Shape::any);
  const Expression agreed = dice_.percent(50) ? convert(index, scalar) : launch_constant({scalar}, 1);
  return {when(condition(Shape::any), {update(Update::agree, {load(flags, index), agreed})})};
}

// a[i] += b[i] in a loop, where a and b are often one buffer.
Block Generator::aliased_updates() {
  const Type pointer = {any_scalar(), 1, Space::global_memory};
  const Expression first = new_buffer(pointer, false);
  const Expression second = dice_.percent(70) ? alias_of(first) : new_buffer(pointer, false);
  const Expression id = linear_id(Query::global_id, index_scalar()).value;
  const Expression written = load(first, id);
  const Expression read = load(second, id);
  Block block = {assign(written, arithmetic(Op::add, dice_.pick({written, value(read.type, Shape::any, 0)}), read))};
  if (dice_.percent(60)) block = count_to(declare({kInt}), launch_constant(kInt, dice_.pick({2, 3, 19})), block);
  append(block, consume(read));
  return block;
}

// v[i / 4][i % 4] = x, or v[i / 2].y = x: neighbours write different elements of one vector.
Block Generator::element_stores() {
  const bool is_local = features_.barriers && scope_.whole_group && dice_.percent(40);
  const Type element = {any_scalar(), dice_.pick({2, 2, 3, 4, 4, 8})};
  const Index id = linear_id(is_local ? Query::local_id : Query::global_id, index_scalar());
  const Expression vectors = is_local ? declare({.type = {element.scalar, element.width, Space::local_memory},
                                                 .length = static_cast<int>(id.high + 1)})
                                      : new_buffer({element.scalar, element.width, Space::global_memory});
  const Expression vector = load(vectors, binary(Op::divide, id.value, element.width));
  const Expression which = binary(Op::remainder, id.value, element.width);
  const auto write = [&](const Expression& place) { return assign(place, value(place.type, Shape::any, 1)); };
  Block block;
  if (dice_.percent(50)) {
    block.push_back(write({Op::element, {element.scalar}, 0, {vector, which}}));
  } else {
    for (int i = 0; i < std::min(element.width, 3); ++i) {
      block.push_back(when(binary(Op::equal, which, i), {write(component(vector, i))}));
    }
  }
  if (!is_local) return block;
  scope_.prologue.push_back(assign(load(vectors, id.value), any_constant(element)));
  block.insert(block.begin(), {Kind::barrier});
  block.push_back({Kind::barrier});
  append(block, consume(vector));
  return block;
}

// a[i ^ distance], as in a sorting network. Lanes only swap places if their ids start at a multiple of the width.
Block Generator::butterfly() {
  const Expression id = linear_id(Query::global_id, index_scalar()).value;
  const Expression distance = dice_.percent(60) ? launch_constant(id.type, dice_.pick({1, 2, 3, 4, 7, 8, 16, 21}))
                                                : convert(index_below(20, any_shape(), 0), id.type.scalar);
  const Expression partner = binary(Op::bit_xor, binary(Op::add, id, dice_.pick({0, 0, 0, 1, 4})), distance);
  Block block = consume(load(new_input({any_scalar()}).pointer, partner));
  if (distance.op == Op::constant && dice_.percent(50)) {
    const Expression place = load(new_buffer({any_scalar(), 1, Space::global_memory}), partner);
    block.push_back(assign(place, value(place.type, Shape::any, 0)));
  }
  return dice_.percent(25) ? Block{when(guard(Shape::any), block)} : block;
}

// Opens a shared region for writing between two barriers.
Block Generator::exchange() {
  const auto found = find_region([](const Region& r) { return r.shared && r.access == Access::read; });
  if (!found || dice_.percent(15)) return {{Kind::barrier}};
  const auto number = std::ranges::find(scope_.regions, *found) - scope_.regions.begin();
  Region open = *found;
  open.access = features_.atomics && open.takes_atomics() && dice_.percent(60) ? Access::accumulate : Access::own;
  open.update = static_cast<Update>(dice_.below(static_cast<int>(Update::exchange)));
  open.ownership.order = dice_.percent(60) ? Ownership::Order::straight : static_cast<Ownership::Order>(dice_.below(4));
  scope_.regions[number] = open;
  // A jump out would miss the second barrier.
  const std::vector<Target> targets = std::exchange(scope_.targets, {});

  Block block = {{Kind::barrier}};
  const int roll = dice_.below(100);
  if (roll < 20) {
    append(block, reduction(open));
  } else if (roll < 35) {
    const Index id = linear_id(Query::local_id, index_scalar());
    const Expression place = load(open.pointer, within_group(open, index_below(open.length, Shape::uniform)));
    const Expression chosen = binary(Op::equal, id.value, dice_.pick<int64_t>({0, 0, id.high}));
    block.push_back(when(chosen, {assign(place, value(place.type, Shape::any))}));
    block.push_back({Kind::barrier});
  } else {
    append(block, open.access == Access::own ? store_own_elements(open) : atomic());
    append(block, statements(dice_.below(3)));
    block.push_back({Kind::barrier});
  }

  scope_.targets = targets;
  scope_.regions[number] = *found;
  append(block, consume(place_in(*found, Shape::any)));
  return block;
}

// for (s = n / 2; s > 0; s >>= 1) { if (lid < s) a[lid] += a[lid + s]; barrier(); }
Block Generator::reduction(const Region& region) {
  const Index id = linear_id(Query::local_id, index_scalar());
  const Type type = id.value.type;
  const uint64_t count = id.high + 1;
  const Expression span = declare({type});
  const Expression partner = binary(Op::add, id.value, span);
  Expression takes_part = binary(Op::less, id.value, span);
  if (!std::has_single_bit(count))
    takes_part = binary(Op::logical_and, takes_part, binary(Op::less_equal, partner, id.high));
  const Expression mine = load(region.pointer, within_group(region, id.value));
  const Statement add = assign(mine, wrapping(Op::add, mine, load(region.pointer, within_group(region, partner))));
  return {assign(span, launch_constant(type, static_cast<int64_t>(std::bit_ceil(count) / 2))),
          {Kind::for_loop,
           {binary(Op::greater, span, 0)},
           {{when(takes_part, {add}), {Kind::barrier}}, {assign(span, binary(Op::shift_right, span, 1))}}}};
}

}  // namespace weft::random
