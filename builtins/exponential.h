// What the exponential, hyperbolic and error functions share.
#pragma once

#include "builtins/host_routines.h"
#include "builtins/reals.h"

namespace weft::builtins {

// ln(2) in two parts. The first is short, so that its product with an exponent is exact even when it is not fused.
template <Real T>
inline constexpr T kLn2High = Same<T, float> ? 0x1.62e4p-1 : 0x1.62e42fefa4p-1;
template <Real T>
inline constexpr T kLn2Low = Same<T, float> ? 1.4286068203094173e-06 : -1.7239444525614835e-13;

// Within this, e^x and e^-x are normal numbers, and so are their halves.
template <Real T>
inline constexpr T kSafeExponent = Same<T, float> ? 86 : 707;

// e^r, for |r| <= ln(2) / 2.
inline float exp_near_zero(float r) {
  return polynomial(r, 1.0F, 1.0F, 0.49999994F, 0.166665211F, 0.0416682586F, 0.00836867653F, 0.00138214184F);
}
inline double exp_near_zero(double r) {
  return polynomial(r, 1.0, 1.0, 0.5000000000000011, 0.16666666666666433, 0.04166666666652688, 0.008333333333482068,
                    0.0013888888944383732, 0.00019841269532701404, 2.480149239042546e-05, 2.7557563501552232e-06,
                    2.7630483054664055e-07, 2.5007196241656898e-08);
}

// e^r - 1 is r + r^2 expm1_series(r), over the same range.
inline float expm1_series(float r) {
  return polynomial(r, 0.5F, 0.16666666F, 0.041666716F, 0.008333659F, 0.00139114F, 0.00019656429F);
}
inline double expm1_series(double r) {
  return polynomial(r, 0.5, 0.16666666666666677, 0.04166666666666669, 0.00833333333332188, 0.0013888888888893974,
                    0.00019841269885047589, 2.4801587271896056e-05, 2.755724546069407e-06, 2.755733929579999e-07,
                    2.5108585709716115e-08, 2.0890203394212442e-09);
}

// With s = (m - 1) / (m + 1) and z = s^2, ln(m) is 2 s + s z log_series(z).
inline float log_series(float z) { return polynomial(z, 0.666667759F, 0.399775833F, 0.298708141F); }
inline double log_series(double z) {
  return polynomial(z, 0.6666666666666734, 0.3999999999941662, 0.28571428742043414, 0.22222198602353402,
                    0.1818356304909094, 0.1531407839208738, 0.14795710933787398);
}

// Beyond this power of two, every result is zero or infinite.
template <Real T>
inline constexpr T kExponentLimit = kBias<T> + kFractionBits<T> + 2;

// x * 2^n, where `rounded` is n + kRounder and the result is normal.
template <Real T>
T add_to_exponent(T x, T rounded) {
  return as<T>(bits_of(x) + (bits_of(rounded) << kFractionBits<T>));
}

// The same for any n, and x near 1.
template <Real T>
T scale(T x, T rounded) {
  const T n = rounded - kRounder<T>;
  return usual_or(real::abs(n) < kBias<T> - 1, add_to_exponent(x, rounded), [&]() -> T {
    // In two steps, of which only the second rounds.
    const T first = real::mad(n, T(0.5), kRounder<T>);
    const T product = x * add_to_exponent(T(1), first) * add_to_exponent(T(1), rounded - (first - kRounder<T>));
    const T number = n > kExponentLimit<T> ? kInfinity<T> : product;
    const T result = n < -kExponentLimit<T> ? 0 : number;
    return is_nan(n) ? kNan<T> : result;
  });
}

// x as n ln(2) + rest.
template <Real T>
struct Doublings {
  explicit Doublings(T x) : rounded(real::mad(x, T(kLog2E), kRounder<T>)) {
    const T n = rounded - kRounder<T>;
    rest = real::mad(n, -kLn2Low<T>, real::mad(n, -kLn2High<T>, x));
  }

  T rounded;  // n + kRounder
  T rest;
};

template <Real T>
T exponential(T x) {
  const Doublings<T> parts(x);
  return scale(exp_near_zero(parts.rest), parts.rounded);
}

// e^x - 1, within kSafeExponent. Of -0 it gives +0.
template <Real T>
T exponential_less_one(T x) {
  const auto [rounded, r] = Doublings<T>(x);
  const T power = add_to_exponent(T(1), rounded);
  return real::mad(power, real::mad(r * r, expm1_series(r), r), power - 1);
}

// Below this, a square does not overflow.
template <Real T>
inline constexpr T kSafeLogarithm = 0x1p60;

// ln(1 + x), from above -1 up to twice kSafeLogarithm. Of -0 it gives +0.
template <Real T>
T log_of_one_plus(T x) {
  const T n = Centred<T>(1 + x).exponent;
  const T shrink = add_to_exponent(T(1), kRounder<T> - n);
  // The mantissa of the sum, less 1, with the bits of x that the sum has lost.
  const T f = real::mad(x, shrink, shrink - 1);
  const T s = f / (f + 2);
  const T z = s * s;
  return real::mad(n, kLn2High<T>, f) + real::mad(s, real::mad(z, log_series(z), -f), n * kLn2Low<T>);
}

}  // namespace weft::builtins
