#include "tests/random/tree/build.h"

#include <utility>

namespace weft::random {

Expression constant(Type type, int64_t number) {
  return {Op::constant, type, is_float(type.scalar) ? from_real(type.scalar, number) : wrap(type.scalar, number)};
}

Expression query(Query what, int dimension) { return {Op::query, kSize, 4 * static_cast<Bits>(what) + dimension}; }

Expression binary(Op op, const Expression& left, const Expression& right) {
  Type type = left.type;
  if (is_comparison(op))
    type = type.is_pointer() || type.width == 1 ? kInt : Type{signed_twin(type.scalar), type.width};
  if (op == Op::difference) type = {Scalar::i64};
  return {op, type, 0, {left, right}};
}

Expression binary(Op op, const Expression& left, int64_t right) {
  if (right == 0 && (op == Op::add || op == Op::subtract)) return left;
  if (right == 1 && op == Op::multiply) return left;
  return binary(op, left, constant(left.type, right));
}

Expression select(const Expression& condition, const Expression& yes, const Expression& no) {
  return {Op::select, yes.type, 0, {condition, yes, no}};
}

Expression load(const Expression& pointer, const Expression& index) {
  return {Op::load, pointer.type.pointee(), 0, {pointer, index}};
}

Expression load(const Expression& pointer, int64_t index) { return load(pointer, constant(kInt, index)); }

Expression offset(const Expression& pointer, int64_t index) {
  return index == 0 ? pointer : binary(Op::offset, pointer, constant(kInt, index));
}

Expression component(const Expression& vector, int which) {
  if (vector.type.width == 1) return vector;
  return {Op::swizzle, {vector.type.scalar}, static_cast<Bits>(which), {vector}};
}

Expression convert(const Expression& value, Scalar scalar) {
  const Scalar from = value.type.scalar;
  if (from == scalar) return value;
  Op op = is_float(from) && !is_float(scalar) ? Op::saturate : Op::convert;
  if (value.type.width > 1 && !is_float(from) && !is_float(scalar) && bytes_of(from) == bytes_of(scalar)) {
    op = Op::reinterpret;
  }
  return {op, {scalar, value.type.width}, 0, {value}};
}

Expression wrapping(Op op, const Expression& left, const Expression& right) {
  const Scalar scalar = left.type.scalar;
  Scalar safe = is_float(scalar) ? scalar : unsigned_twin(scalar);
  // Narrow scalars are promoted to int, which only a product of ushorts can overflow.
  if (left.type.width == 1 && bytes_of(scalar) < 4) safe = scalar == Scalar::u16 ? Scalar::u32 : scalar;
  return convert(binary(op, convert(left, safe), convert(right, safe)), scalar);
}

Statement assign(const Expression& place, const Expression& value) { return {Kind::assign, {place, value}}; }

Statement advance(const Expression& variable, const Expression& step) {
  Statement node = assign(variable, binary(variable.type.is_pointer() ? Op::offset : Op::add, variable, step));
  node.spelling.compound = true;
  return node;
}

Statement advance(const Expression& variable, int64_t step) {
  return advance(variable, constant(variable.type.is_pointer() ? kInt : variable.type, step));
}

Statement update(Update how, std::vector<Expression> operands, Spelling spelling) {
  return {Kind::update, std::move(operands), {}, static_cast<int>(how), spelling};
}

Statement for_loop(const Expression& goes_on, Block body, Block steps) {
  return {Kind::for_loop, {goes_on}, {std::move(body), std::move(steps)}};
}

Block count_to(const Expression& counter, const Expression& limit, Block body) {
  return {assign(counter, constant(counter.type, 0)),
          for_loop(binary(Op::less, counter, limit), std::move(body), {advance(counter, 1)})};
}

Statement when(const Expression& condition, Block body) { return {Kind::branch, {condition}, {std::move(body), {}}}; }

void append(Block& block, Block more) {
  for (Statement& statement : more) block.push_back(std::move(statement));
}

}  // namespace weft::random
