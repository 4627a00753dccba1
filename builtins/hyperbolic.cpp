// The hyperbolic functions and their inverses.
#include "builtins/exponential.h"

namespace weft::builtins {
namespace {

using real::mad;

// With z = r^2 and |r| <= ln(2) / 2, sinh(r) is r + r z sinh_series(z), and cosh(r) is 1 + z cosh_series(z).
float sinh_series(float z) { return polynomial(z, 0.16666543F, 0.008366553F); }
double sinh_series(double z) {
  return polynomial(z, 0.16666666666666677, 0.008333333333321376, 0.00019841269886865134, 2.755724338244464e-06,
                    2.5109350880971105e-08);
}
float cosh_series(float z) { return polynomial(z, 0.5F, 0.04166646F, 0.0013935439F); }
double cosh_series(double z) {
  return polynomial(z, 0.5000000000000013, 0.041666666666510456, 0.0013888888948361245, 2.4801488499024918e-05,
                    2.763181315863273e-07);
}

// The terms of the addition formulas for x = n ln(2) + r, which need no division.
template <Real T>
struct Addition {
  explicit Addition(T x) {
    const auto [rounded, r] = Doublings<T>(x);
    const T up = add_to_exponent(T(0.5), rounded);
    const T down = as<T>(2 * bits_of(T(0.5)) - bits_of(up));
    const T z = r * r;
    sinh_whole = up - down;
    cosh_whole = up + down;
    sinh_rest = mad(r * z, sinh_series(z), r);
    cosh_rest_less_one = z * cosh_series(z);
  }

  T sinh() const { return sinh_whole + mad(cosh_whole, sinh_rest, sinh_whole * cosh_rest_less_one); }
  T cosh() const { return cosh_whole + mad(sinh_whole, sinh_rest, cosh_whole * cosh_rest_less_one); }

  T sinh_whole;
  T cosh_whole;
  T sinh_rest;
  T cosh_rest_less_one;
};

// For x from kSafeExponent on, where e^x may overflow and its half not.
template <Real T>
T half_exponential(T x) {
  const Doublings<T> parts(x);
  return scale(exp_near_zero(parts.rest), parts.rounded - 1);
}

// For x from kSafeLogarithm on.
template <Real T>
T log_of_twice(T x) {
  return is_nan(x) || x < 0 ? kNan<T> : host::log(x) + T(kLn2);
}

}  // namespace

template <Real T>
struct Hyperbolic {
  static T sinh(T x) {
    const T a = real::abs(x);
    return real::copysign(usual_or(a < kSafeExponent<T>, Addition<T>(a).sinh(), [&] { return half_exponential(a); }),
                          x);
  }

  static T cosh(T x) {
    const T a = real::abs(x);
    return usual_or(a < kSafeExponent<T>, Addition<T>(a).cosh(), [&] { return half_exponential(a); });
  }

  static T tanh(T x) {
    const T growth = exponential_less_one(2 * lesser(real::abs(x), T(20)));
    return is_nan(x) ? kNan<T> : real::copysign(growth / (growth + 2), x);
  }

  static T asinh(T x) {
    const T a = real::abs(x);
    const T result = log_of_one_plus(a + a * a / (1 + real::sqrt(mad(a, a, T(1)))));
    return real::copysign(usual_or(a < kSafeLogarithm<T>, result, [&] { return log_of_twice(a); }), x);
  }

  static T acosh(T x) {
    const T excess = x - 1;
    const T result = log_of_one_plus(excess + real::sqrt(mad(excess, excess, 2 * excess)));
    return usual_or(x >= 1 && x < kSafeLogarithm<T>, result, [&] { return x < 1 ? kNan<T> : log_of_twice(x); });
  }

  static T atanh(T x) {
    const T a = real::abs(x);
    const T result = log_of_one_plus(2 * a / (1 - a)) / 2;
    const T beyond = a == 1 ? kInfinity<T> : kNan<T>;
    return real::copysign(a < 1 ? result : beyond, x);
  }
};
WEFT_FLOAT_AND_DOUBLE(WEFT_INSTANTIATE, Hyperbolic);

}  // namespace weft::builtins
