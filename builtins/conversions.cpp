// convert_<type>[_sat][_<rounding>], from every scalar type.
#include "builtins/conversions.h"

namespace weft::builtins {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are template names and types.
#define WEFT_CONVERSION(To, function, name, suffix, mode) \
  static To name##suffix(From x) { return function<To, mode>(x); }
// NOLINTEND(bugprone-macro-parentheses)
#define WEFT_TO_REAL(To) WEFT_ROUNDINGS(WEFT_CONVERSION, To, convert, convert_##To)
#define WEFT_TO_INTEGER(To)                                  \
  WEFT_ROUNDINGS(WEFT_CONVERSION, To, convert, convert_##To) \
  WEFT_ROUNDINGS(WEFT_CONVERSION, To, saturate, convert_##To##_sat)

template <class From>
struct Conversions {
  WEFT_INTEGERS(WEFT_TO_INTEGER);
  WEFT_FLOAT_AND_DOUBLE(WEFT_TO_REAL);
  WEFT_TO_REAL(half);
};

WEFT_SCALARS(WEFT_INSTANTIATE, Conversions);

}  // namespace weft::builtins
