// Circular and hyperbolic functions. Sine and cosine are inline, but for huge angles.
#include "builtins/host_routines.h"
#include "builtins/sine.h"

namespace weft::builtins {
namespace {

using real::fma;

template <Real T>
bool is_reducible(T x) {
  return real::abs(x) < T(Same<T, float> ? 0x1p16 : 0x1p40);
}

// x - turns * pi. Needs has_fma().
template <Real T>
T reduce(T x, T turns) {
  return fma(turns, -kPiThird<T>, fma(turns, -kPiSecond<T>, fma(turns, -T(kPi), x)));
}

// Rounding could carry the polynomial just past 1.
template <Real T>
T bounded_sine(T r, T rounded) {
  const T sine = sine_after_half_turns(r, rounded);
  return lesser<T>(greater<T>(sine, -1), 1);
}

// Exactly |x|, less whole turns. An infinity gives a NaN, whose sign would depend on whether it was folded.
template <Real T>
T within_one_turn(T x) {
  return real::abs(x - 2 * real::trunc(x / 2));
}

}  // namespace

template <Real T>
struct Trigonometry {
  static T sin(T x) {
    if (!has_fma()) return host::sin(x);
    const T rounded = fma(real::abs(x), T(1 / kPi), kRounder<T>);
    const T sine = bounded_sine(reduce(real::abs(x), rounded - kRounder<T>), rounded);
    return usual_or(is_reducible(x), flip_sign(sine, bits_of(x)), [&] { return host::sin(x); });
  }

  static T cos(T x) {
    if (!has_fma()) return host::cos(x);
    const T rounded = fma(real::abs(x), T(1 / kPi), T(0.5)) + kRounder<T>;
    const T cosine = bounded_sine(reduce(real::abs(x), rounded - kRounder<T> - T(0.5)), rounded);
    return usual_or(is_reducible(x), cosine, [&] { return host::cos(x); });
  }

  static T sincos(T x, T* cosine) {
    *cosine = cos(x);
    return sin(x);
  }

  static T tan(T x) { return host::tan(x); }

  // In these two, adding zero turns -0 into the +0 that the specification asks for.
  static T sinpi(T x) {
    const T rounded = within_one_turn(x) + kRounder<T>;
    const T rest = within_one_turn(x) - (rounded - kRounder<T>);
    return flip_sign(bounded_sine(rest * T(kPi), rounded) + T(0), bits_of(x));
  }

  static T cospi(T x) {
    const T rounded = within_one_turn(x) + kRounder<T>;
    const T rest = within_one_turn(x) - (rounded - kRounder<T>);
    return bounded_sine((T(0.5) - real::abs(rest)) * T(kPi), rounded) + T(0);
  }

  static T tanpi(T x) { return sinpi(x) / cospi(x); }

  static T acos(T x) { return host::acos(x); }
  static T asin(T x) { return host::asin(x); }
  static T atan(T x) { return host::atan(x); }
  static T atan2(T y, T x) { return host::atan2(y, x); }
  static T acospi(T x) { return host::acos(x) / T(kPi); }
  static T asinpi(T x) { return host::asin(x) / T(kPi); }
  static T atanpi(T x) { return host::atan(x) / T(kPi); }
  static T atan2pi(T y, T x) { return host::atan2(y, x) / T(kPi); }

  static T sinh(T x) { return host::sinh(x); }
  static T cosh(T x) { return host::cosh(x); }
  static T tanh(T x) { return host::tanh(x); }
  static T asinh(T x) { return host::asinh(x); }
  static T acosh(T x) { return host::acosh(x); }
  static T atanh(T x) { return host::atanh(x); }
};

WEFT_FLOAT_AND_DOUBLE(WEFT_INSTANTIATE, Trigonometry);

half sincos(half x, half* cosine) {
  *cosine = half(Trigonometry<float>::cos(x));
  return half(Trigonometry<float>::sin(x));
}

}  // namespace weft::builtins
