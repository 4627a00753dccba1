// The functions that take a floating-point number apart.
#include "builtins/reals.h"

namespace weft::builtins {
namespace {

template <Real T>
int exponent_of_normal(T x) {
  return int(bits_of(real::abs(x)) >> kFractionBits<T>) - kBias<T>;
}

// `x` as scaled * 2^-shift, where `scaled` is not denormal.
template <Real T>
struct Normalised {
  explicit Normalised(T x)
      : shift(real::abs(x) < kSmallestNormal<T> ? kFractionBits<T> : 0),
        scaled(shift != 0 ? x * power_of_two<T>(kFractionBits<T>) : x) {}

  bool has_exponent() const { return is_positive_normal(real::abs(scaled)); }
  int exponent() const { return exponent_of_normal(scaled) - shift; }

  int shift;
  T scaled;
};

}  // namespace

template <Real T>
struct Exponents {
  static T logb(T x) {
    const T a = real::abs(x);
    const T usual = as<T>(bits_of(a) >> kFractionBits<T> | bits_of(kRounder<T>)) - (kRounder<T> + kBias<T>);
    return usual_or(is_positive_normal(a), usual, [&] {
      const Normalised<T> parts(a);
      if (parts.has_exponent()) return T(parts.exponent());
      return parts.scaled == 0 ? -kInfinity<T> : a;
    });
  }

  static int ilogb(T x) {
    return usual_or(is_positive_normal(real::abs(x)), exponent_of_normal(x), [&] {
      const Normalised<T> parts(x);
      if (parts.has_exponent()) return parts.exponent();
      return parts.scaled == 0 ? kLowest<int> : kHighest<int>;
    });
  }

  static T frexp(T x, int* exponent) {
    const Normalised<T> parts(x);
    *exponent = parts.has_exponent() ? parts.exponent() + 1 : 0;
    const auto fraction = as<T>((bits_of(parts.scaled) & ~bits_of(kInfinity<T>)) | bits_of(T(0.5)));
    return parts.has_exponent() ? fraction : parts.scaled;
  }
};
WEFT_FLOAT_AND_DOUBLE(WEFT_INSTANTIATE, Exponents);

// A signalling NaN would turn quiet on its way through float, or not if LLVM drops the two conversions.
half frexp(half x, int* exponent) {
  const float fraction = Exponents<float>::frexp(x, exponent);
  return is_nan(x) ? kNan<half> : half(fraction);
}

}  // namespace weft::builtins
