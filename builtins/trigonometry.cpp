// Circular and hyperbolic functions. Sine and cosine are inline, but for huge angles.
#include "builtins/host_routines.h"
#include "builtins/reals.h"

namespace weft::builtins {
namespace {

using real::fma;
using real::mad;

// With z = r^2 and |r| <= pi / 4, sin(r) is r + r z sin_series(z), and cos(r) is cos_series(z).
float sin_series(float z) { return polynomial(z, -0.166666538F, 0.00833210628F, -0.000195077737F); }
double sin_series(double z) {
  return polynomial(z, -0.16666666666666627, 0.008333333333321043, -0.0001984126982865446, 2.7557313276029337e-06,
                    -2.505069091804255e-08, 1.5892796872459543e-10);
}
float cos_series(float z) { return polynomial(z, 1.0F, -0.5F, 0.0416666456F, -0.0013887299F, 2.44302028e-05F); }
double cos_series(double z) {
  return polynomial(z, 1.0, -0.5, 0.04166666666666659, -0.0013888888888872073, 2.4801587288163195e-05,
                    -2.7557313961249633e-07, 2.0875668882128135e-09, -1.1356774102235432e-11);
}

// quarters * pi / 2 + rest. Only the low two bits of `quarters` count.
template <Real T>
struct Angle {
  [[nodiscard]] T sine() const {
    const T z = rest * rest;
    const T sin_rest = mad(rest * z, sin_series(z), rest);
    const T cos_rest = cos_series(z);
    return flip_sign((quarters & 1) != 0 ? cos_rest : sin_rest, quarters << (kBits<T> - 2));
  }
  [[nodiscard]] T cosine() const { return Angle{quarters + 1, rest}.sine(); }

  Unsigned<T> quarters;
  T rest;
};

template <Real T>
bool is_reducible(T x) {
  return has_fma() && real::abs(x) < T(Same<T, float> ? 0x1p17 : 0x1p40);
}

// Needs is_reducible(x).
template <Real T>
Angle<T> from_radians(T x) {
  // pi / 2 as a sum of three.
  constexpr T kFirst = kPi / 2;
  constexpr T kSecond = Same<T, float> ? -0x1.777a5cp-25 : 0x1.1a62633145c07p-54;
  constexpr T kThird = Same<T, float> ? -0x1.ee59dap-50 : -0x1.f1976b7ed8fbcp-110;
  const T rounded = fma(x, T(2 / kPi), kRounder<T>);
  const T n = rounded - kRounder<T>;
  return {bits_of(rounded), fma(n, -kThird, fma(n, -kSecond, fma(n, -kFirst, x)))};
}

template <Real T>
Angle<T> from_half_turns(T x) {
  const T within_turn = x - 2 * real::trunc(x / 2);
  const T rounded = 2 * within_turn + kRounder<T>;
  return {bits_of(rounded), mad(rounded - kRounder<T>, T(-0.5), within_turn) * T(kPi)};
}

}  // namespace

template <Real T>
struct Trigonometry {
  static T sin(T x) {
    if (!is_reducible(x)) [[unlikely]] {
      return host::sin(x);
    }
    return flip_sign(from_radians(real::abs(x)).sine(), bits_of(x));
  }

  static T cos(T x) {
    if (!is_reducible(x)) [[unlikely]] {
      return host::cos(x);
    }
    return from_radians(real::abs(x)).cosine();
  }

  static T sincos(T x, T* cosine) {
    if (!is_reducible(x)) [[unlikely]] {
      *cosine = host::cos(x);
      return host::sin(x);
    }
    const Angle<T> angle = from_radians(real::abs(x));
    *cosine = angle.cosine();
    return flip_sign(angle.sine(), bits_of(x));
  }

  static T tan(T x) { return host::tan(x); }

  // Adding zero turns -0 into the +0 that the specification asks for.
  static T sinpi(T x) { return flip_sign(from_half_turns(real::abs(x)).sine() + T(0), bits_of(x)); }
  static T cospi(T x) { return from_half_turns(real::abs(x)).cosine() + T(0); }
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
