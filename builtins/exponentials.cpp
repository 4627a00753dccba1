// Exponentials, logarithms and powers. The hottest are inline and use no tables, since a call spills every vector
// register and a table costs a gather; their rare inputs go to the host's routines.
#include "builtins/host_routines.h"
#include "builtins/reals.h"

namespace weft::builtins {
namespace {

using real::fma;
using real::mad;

// e^r, for |r| <= ln(2) / 2.
float exp_near_zero(float r) {
  return polynomial(r, 1.0F, 1.0F, 0.49999994F, 0.166665211F, 0.0416682586F, 0.00836867653F, 0.00138214184F);
}
double exp_near_zero(double r) {
  return polynomial(r, 1.0, 1.0, 0.5000000000000011, 0.16666666666666433, 0.04166666666652688, 0.008333333333482068,
                    0.0013888888944383732, 0.00019841269532701404, 2.480149239042546e-05, 2.7557563501552232e-06,
                    2.7630483054664055e-07, 2.5007196241656898e-08);
}

// 2^r, for |r| <= 1/2.
float exp2_near_zero(float r) {
  return polynomial(r, 1.0F, float{kLn2}, 0.240226477F, 0.0555035844F, 0.00961849373F, 0.00133914768F, 0.00015331927F);
}
double exp2_near_zero(double r) {
  return polynomial(r, 1.0, kLn2, 0.2402265069591011, 0.05550410866482168, 0.009618129107600489, 0.001333355814655232,
                    0.00015403530450388834, 1.5252733632329305e-05, 1.3215438193377756e-06, 1.0178159371069214e-07,
                    7.073338244022871e-09, 4.4391206781953096e-10);
}

// With s = (m - 1) / (m + 1) and z = s^2, ln(m) is 2 s + s z log_series(z).
float log_series(float z) { return polynomial(z, 0.666667759F, 0.399775833F, 0.298708141F); }
double log_series(double z) {
  return polynomial(z, 0.6666666666666734, 0.3999999999941662, 0.28571428742043414, 0.22222198602353402,
                    0.1818356304909094, 0.1531407839208738, 0.14795710933787398);
}

// The same, divided by ln(2).
float log2_series(float z) { return polynomial(z, 0.961798251F, 0.576756537F, 0.430901051F); }
double log2_series(double z) {
  return polynomial(z, 0.9617966939259854, 0.5770780163471093, 0.4121985855838655, 0.3205985561892263,
                    0.2623334105503824, 0.22093431388655144, 0.21346758295241183);
}

// Beyond this power of two, every result is zero or infinite.
template <Real T>
constexpr T kExponentLimit = kBias<T> + kFractionBits<T> + 2;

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
    const T first = mad(n, T(0.5), kRounder<T>);
    const T product = x * add_to_exponent(T(1), first) * add_to_exponent(T(1), rounded - (first - kRounder<T>));
    const T number = n > kExponentLimit<T> ? kInfinity<T> : product;
    const T result = n < -kExponentLimit<T> ? 0 : number;
    return is_nan(n) ? kNan<T> : result;
  });
}

template <Real T>
T log_of_mantissa(T mantissa) {
  const T f = mantissa - 1;
  const T s = f / (mantissa + 1);
  const T z = s * s;
  // 2 s is f - s f, which keeps the rounding of s out of the leading term.
  return mad(s, mad(z, log_series(z), -f), f);
}

template <Real T>
struct Sum {
  T high;
  T low;
};

// log2 of a positive normal number, with about six bits more than T has. Needs has_fma().
template <Real T>
Sum<T> extended_log2(T x) {
  constexpr T kSlope = 2 * kLog2E;
  constexpr T kSlopeRest = Same<T, float> ? 0x1.4ae0cp-25 : 0x1.777d0ffda0d24p-55;
  const Centred<T> parts(x);
  const T f = parts.mantissa - 1;
  const T reciprocal = 1 / (parts.mantissa + 1);
  const T s = f * reciprocal;
  const T s_rest = fma(-s, f, fma(s, T(-2), f)) * reciprocal;
  const T z = s * s;
  const T high = fma(s, kSlope, parts.exponent);
  const T rounding = fma(s, kSlope, parts.exponent - high);
  const T small_terms = fma(s_rest, fma(z, kSlope, kSlope), rounding);
  return {high, fma(s, fma(z, log2_series(z), kSlopeRest), small_terms)};
}

template <Real T>
T power(T x, T y) {
  // Up to this power of two, the logarithm's extra bits are enough and the result is normal.
  constexpr T kReach = 125;
  // People expect these to be exact, and y is often a constant. The product makes a NaN quiet.
  const bool is_plain = y == 1 || y == 2;
  const T plain = y == 1 && !is_nan(x) ? x : x * x;
  if (!has_fma()) return is_plain ? plain : host::pow(x, y);

  const T base = real::abs(x);
  const auto [high, low] = extended_log2(base);
  const T exponent = y * (high + low);
  const T rounded = exponent + kRounder<T>;
  const T rest = fma(y, low, fma(y, high, kRounder<T> - rounded));
  const T magnitude = add_to_exponent(exp2_near_zero(rest), rounded);
  const bool in_reach = real::abs(exponent) < kReach;

  return usual_or(is_positive_normal(x) && in_reach && !is_plain, magnitude, [&] {
    // Zeros and negative bases are too common for the host's routine, which takes them a lane at a time.
    const bool vanishes = base == 0 ? y > 0 : is_positive_normal(base) && exponent < -kExponentLimit<T>;
    T result = flip_sign(vanishes ? 0 : magnitude, is_odd_integer(y) ? bits_of(x) : 0);
    if (x < 0 && real::trunc(y) != y) result = kNan<T>;
    if (is_plain) result = plain;
    return usual_or(is_plain || vanishes || (is_positive_normal(base) && in_reach), result,
                    [&] { return host::pow(x, y); });
  });
}

}  // namespace

template <Real T>
struct Exponentials {
  static T exp(T x) {
    // The first part is short, so that its product with n is exact even when it is not fused.
    constexpr T kLn2High = Same<T, float> ? 0x1.62e4p-1 : 0x1.62e42fefa4p-1;
    constexpr T kLn2Low = Same<T, float> ? 1.4286068203094173e-06 : -1.7239444525614835e-13;
    const T rounded = mad(x, T(kLog2E), kRounder<T>);
    const T n = rounded - kRounder<T>;
    return scale(exp_near_zero(mad(n, -kLn2Low, mad(n, -kLn2High, x))), rounded);
  }

  static T exp2(T x) {
    const T rounded = x + kRounder<T>;
    return scale(exp2_near_zero(x - (rounded - kRounder<T>)), rounded);
  }

  static T exp10(T x) { return host::exp10(x); }
  static T expm1(T x) { return host::expm1(x); }

  static T log(T x) {
    const Centred<T> parts(x);
    const T result = mad(parts.exponent, T(kLn2), log_of_mantissa(parts.mantissa));
    return usual_or(is_positive_normal(x), result, [&] { return host::log(x); });
  }

  static T log2(T x) {
    const Centred<T> parts(x);
    const T result = mad(log_of_mantissa(parts.mantissa), T(kLog2E), parts.exponent);
    return usual_or(is_positive_normal(x), result, [&] { return host::log2(x); });
  }

  static T log10(T x) { return host::log10(x); }

  // SLEEF's overflows near the top of the range, where the 1 makes no difference.
  static T log1p(T x) {
    return usual_or(!(x > T(0x1p100)), host::log1p(x), [&] { return host::log(x); });
  }

  static T pow(T x, T y) { return power(x, y); }

  static T powr(T x, T y) {
    const T result = power(real::abs(x), y);
    const bool indeterminate = y == 0 ? x == 0 || x == kInfinity<T> : x == 1 && real::abs(y) == kInfinity<T>;
    return !(x >= 0) || is_nan(y) || indeterminate ? kNan<T> : result;
  }

  static T pown(T x, int n) {
    if (Same<T, float> && (n > 1 << 24 || n < -(1 << 24))) [[unlikely]] {
      return T(host::pow(double{x}, double(n)));
    }
    return power(x, T(n));
  }

  static T rootn(T x, int n) {
    const double base = real::abs(x);
    const double exponent = 1.0 / n;
    double root = power(base, exponent);
    if (Same<T, double> && root > 0 && root < kInfinity<double>) {
      // The exponent's rounding is magnified by the logarithm of the base.
      root = mad(root, fma(-exponent, double(n), 1.0) * exponent * host::log(base), root);
    }
    if (n % 2 != 0) return real::copysign(T(root), x);
    return n == 0 || x < 0 ? kNan<T> : T(root);
  }
};

WEFT_FLOAT_AND_DOUBLE(WEFT_INSTANTIATE, Exponentials);

}  // namespace weft::builtins
