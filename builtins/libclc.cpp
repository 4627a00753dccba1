// The functions taken from libclc: those that are right on all inputs and need neither tables nor fused multiply-add.
#include "builtins/reals.h"

// Outside any namespace, the declaration has libclc's mangled name, and packing links its body in.
#define WEFT_FROM_LIBCLC(Result, name, parameters, arguments) \
  Result name parameters;                                     \
  namespace weft::builtins {                                  \
  Result name parameters { return ::name arguments; }         \
  }                                                           \
  static_assert(true)
#define WEFT_BINARY(name, T) WEFT_FROM_LIBCLC(T, name, (T x, T y), (x, y))

#define WEFT_EXACT_FUNCTIONS(T) \
  T logb(T x);                  \
  int ilogb(T x);               \
  WEFT_BINARY(fdim, T);         \
  WEFT_BINARY(nextafter, T);    \
  WEFT_FROM_LIBCLC(T, frexp, (T x, int* exponent), (x, exponent))

WEFT_FLOAT_AND_DOUBLE(WEFT_EXACT_FUNCTIONS);

namespace weft::builtins {

// Only the exponent of a number that is not normal takes libclc's work.
template <Real T>
struct Exponents {
  static T logb(T x) {
    const T a = real::abs(x);
    const T usual = as<T>(bits_of(a) >> kFractionBits<T> | bits_of(kRounder<T>)) - (kRounder<T> + kBias<T>);
    return usual_or(is_positive_normal(a), usual, [&] { return ::logb(x); });
  }

  static int ilogb(T x) {
    const T a = real::abs(x);
    return usual_or(is_positive_normal(a), int(bits_of(a) >> kFractionBits<T>) - kBias<T>, [&] { return ::ilogb(x); });
  }
};
WEFT_FLOAT_AND_DOUBLE(WEFT_INSTANTIATE, Exponents);

// A signalling NaN would turn quiet on its way through float, or not if LLVM drops the two conversions.
half frexp(half x, int* exponent) {
  const float fraction = frexp(float{x}, exponent);
  return is_nan(x) ? kNan<half> : half(fraction);
}

}  // namespace weft::builtins
