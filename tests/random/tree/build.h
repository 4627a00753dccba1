// Short ways to write trees. They work out result types, and leave out steps that do nothing.
#pragma once

#include "tests/random/tree/tree.h"

namespace weft::random {

Expression constant(Type type, int64_t number);
Expression query(Query what, int dimension);
Expression binary(Op op, const Expression& left, const Expression& right);
Expression binary(Op op, const Expression& left, int64_t right);
Expression select(const Expression& condition, const Expression& yes, const Expression& no);
Expression load(const Expression& pointer, const Expression& index);
Expression load(const Expression& pointer, int64_t index);
Expression offset(const Expression& pointer, int64_t index);
Expression component(const Expression& vector, int which);

// Defined for every value: integers wrap, and floats saturate.
Expression convert(const Expression& value, Scalar scalar);

// Adds, subtracts or multiplies in a type that cannot overflow.
Expression wrapping(Op op, const Expression& left, const Expression& right);

Statement assign(const Expression& place, const Expression& value);
// Adds to an integer or a pointer.
Statement advance(const Expression& variable, const Expression& step);
Statement advance(const Expression& variable, int64_t step);
Statement update(Update how, std::vector<Expression> operands, Spelling spelling = {});
Statement for_loop(const Expression& goes_on, Block body, Block steps);
// for (counter = 0; counter < limit; ++counter)
Block count_to(const Expression& counter, const Expression& limit, Block body);
Statement when(const Expression& condition, Block body);
void append(Block& block, Block more);

}  // namespace weft::random
