// Exponentials, logarithms and powers. They are inline and use no tables, since a call spills every vector
// register and a table costs a gather; their rare inputs go to the host's routines.
#include "builtins/exponential.h"

namespace weft::builtins {
namespace {

using real::fma;
using real::mad;

// 2^r, for |r| <= 1/2.
float exp2_near_zero(float r) {
  return polynomial(r, 1.0F, float{kLn2}, 0.240226477F, 0.0555035844F, 0.00961849373F, 0.00133914768F, 0.00015331927F);
}
double exp2_near_zero(double r) {
  return polynomial(r, 1.0, kLn2, 0.2402265069591011, 0.05550410866482168, 0.009618129107600489, 0.001333355814655232,
                    0.00015403530450388834, 1.5252733632329305e-05, 1.3215438193377756e-06, 1.0178159371069214e-07,
                    7.073338244022871e-09, 4.4391206781953096e-10);
}

// As log_series, divided by ln(2).
float log2_series(float z) { return polynomial(z, 0.961798251F, 0.576756537F, 0.430901051F); }
double log2_series(double z) {
  return polynomial(z, 0.9617966939259854, 0.5770780163471093, 0.4121985855838655, 0.3205985561892263,
                    0.2623334105503824, 0.22093431388655144, 0.21346758295241183);
}

// 10^r is 1 + r exp10_series(r), for |r| <= log10(2) / 2.
float exp10_series(float r) {
  return polynomial(r, 2.3025851F, 2.650949F, 2.0346692F, 1.171294F, 0.5411797F, 0.20560336F);
}
double exp10_series(double r) {
  return polynomial(r, 2.302585092994046, 2.650949055239202, 2.0346785922933437, 1.1712551489094465, 0.5393829292232921,
                    0.20699584938465773, 0.06808936252135073, 0.01959762699444912, 0.00501403387843315,
                    0.0011574234100074276, 0.00024024696588085834);
}

// log10(2), in parts like those of ln(2).
template <Real T>
constexpr T kDigitsHigh = Same<T, float> ? 0x1.344p-2 : 0x1.34413509f7p-2;
template <Real T>
constexpr T kDigitsLow = Same<T, float> ? 0x1.3509f6p-18 : 0x1.3fde623e2566bp-43;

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

// Where denormals count as zero, the host's routine would take one for a number in some steps and for zero in others.
template <Real T>
T power_by_host(T x, T y) {
  return host::pow(x == 0 ? as<T>(bits_of(x) & kSignBit<T>) : x, y);
}

template <Real T>
T power(T x, T y) {
  // Up to this power of two, the logarithm's extra bits are enough and the result is normal.
  constexpr T kReach = 125;
  // People expect these to be exact, and y is often a constant. The product makes a NaN quiet.
  const bool is_plain = y == 1 || y == 2;
  const T plain = y == 1 && !is_nan(x) ? x : x * x;
  if (!has_fma()) return is_plain ? plain : power_by_host(x, y);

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
                    [&] { return power_by_host(x, y); });
  });
}

}  // namespace

template <Real T>
struct Exponentials {
  static T exp(T x) { return exponential(x); }

  static T exp2(T x) {
    const T rounded = x + kRounder<T>;
    return scale(exp2_near_zero(x - (rounded - kRounder<T>)), rounded);
  }

  // People expect whole powers to be exact.
  static T exp10(T x) {
    const T rounded = mad(x, T(kLog2Of10), kRounder<T>);
    const T n = rounded - kRounder<T>;
    const T r = mad(n, -kDigitsLow<T>, mad(n, -kDigitsHigh<T>, x));
    const bool is_usual = real::abs(n) < kBias<T> - 1 && real::rint(x) != x;
    return usual_or(is_usual, add_to_exponent(mad(r, exp10_series(r), T(1)), rounded), [&] { return host::exp10(x); });
  }

  static T expm1(T x) {
    const T result = real::copysign(exponential_less_one(greater(x, -kSafeExponent<T>)), x);
    return usual_or(x < kSafeExponent<T>, result, [&] { return host::expm1(x); });
  }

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

  static T log10(T x) {
    const Centred<T> parts(x);
    const T small = mad(log_of_mantissa(parts.mantissa), T(0.43429448190325182765), parts.exponent * kDigitsLow<T>);
    return usual_or(is_positive_normal(x), mad(parts.exponent, kDigitsHigh<T>, small), [&] { return host::log10(x); });
  }

  static T log1p(T x) {
    const bool is_usual = x > -1 && x < kSafeLogarithm<T>;
    return usual_or(is_usual, real::copysign(log_of_one_plus(x), x), [&] { return host::log(1 + x); });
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
    const T base = real::abs(x);
    const T exponent = 1 / T(n);
    const T rough = power(base, exponent);
    // The exponent's rounding is magnified by the logarithm of the base.
    const T rounding = fma(-exponent, T(n), T(1)) * exponent;
    const T root = base > 0 && rough > 0 && rough < kInfinity<T> ? mad(rough, rounding * log(base), rough) : rough;
    if (n % 2 != 0) return real::copysign(root, x);
    return n == 0 || x < 0 ? kNan<T> : root;
  }
};

WEFT_FLOAT_AND_DOUBLE(WEFT_INSTANTIATE, Exponentials);

}  // namespace weft::builtins
