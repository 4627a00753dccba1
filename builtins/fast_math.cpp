// Float functions that trade accuracy for speed.
//   relaxed_*  replace the plain names under -cl-fast-relaxed-math.
//   native_*   have about 16 right bits, no branches, and take denormals for zero.
//   half_*     are the native forms, with the edge cases that the specification still requires of them.
#include "builtins/host_routines.h"
#include "builtins/sine.h"

namespace weft::builtins {
namespace {

using real::mad;

// 2^x from a polynomial for 2^r on [0, 1).
template <class... Coefficients>
float exp2_with(float x, Coefficients... coefficients) {
  // The ends give the exponent fields of zero and infinity.
  const float bounded = lesser(greater(x, -127.0F), 128.0F);
  const float n = real::floor(bounded);
  const auto scale = as<float>(bits_of(n + (kRounder<float> + kBias<float>)) << kFractionBits<float>);
  return polynomial(bounded - n, 1.0F, coefficients...) * scale;
}

// The logarithm of a positive normal number, to the base whose logarithm of 2 is `unit`.
float logarithm(float x, double unit) {
  const Centred<float> parts(x);
  const float s = (parts.mantissa - 1) / (parts.mantissa + 1);
  const float series =
      polynomial(s * s, float(2.88539052 * unit), float(0.961575031 * unit), float(0.596146345 * unit));
  return mad(s, series, parts.exponent * float(unit));
}

float minus_infinity_at_zero(float x, float logarithm) {
  return x < kSmallestNormal<float> ? -kInfinity<float> : logarithm;
}

// sin(x - turns * pi), negated if `rounded`, which is an integer plus kRounder, is odd.
float sine_after(float x, float turns, float rounded) {
  // Without fusing, the first part of pi must be short for its product to be exact.
  const float r = has_fma() ? mad(turns, float{float{kPi} - kPi}, mad(turns, -float{kPi}, x))
                            : mad(turns, float{3.140625 - kPi}, mad(turns, -3.140625F, x));
  return sine_after_half_turns(r, rounded);
}

}  // namespace

float relaxed_exp2(float x) {
  return exp2_with(x, 0.693151295F, 0.240164593F, 0.0557995178F, 0.00901747029F, 0.00186695938F);
}
float relaxed_exp(float x) { return relaxed_exp2(x * float{kLog2E}); }
float relaxed_exp10(float x) { return relaxed_exp2(x * float{kLog2Of10}); }

float relaxed_log2(float x) { return minus_infinity_at_zero(x, logarithm(x, 1)); }
float relaxed_log(float x) { return minus_infinity_at_zero(x, logarithm(x, kLn2)); }
float relaxed_log10(float x) { return minus_infinity_at_zero(x, logarithm(x, 0.30102999566398119521)); }

float relaxed_powr(float x, float y) { return y == 0 ? 1 : relaxed_exp2(y * relaxed_log2(x)); }

float relaxed_pow(float x, float y) {
  if (y == 2) return x * x;
  return flip_sign(relaxed_powr(real::abs(x), y), is_odd_integer(y) ? bits_of(x) : 0);
}

float relaxed_pown(float x, int n) { return relaxed_pow(x, float(n)); }

float relaxed_sin(float x) {
  const float rounded = mad(x, float{1 / kPi}, kRounder<float>);
  return sine_after(x, rounded - kRounder<float>, rounded);
}

float relaxed_cos(float x) {
  const float rounded = mad(x, float{1 / kPi}, 0.5F) + kRounder<float>;
  return sine_after(x, rounded - kRounder<float> - 0.5F, rounded);
}

float relaxed_sincos(float x, float* cosine) {
  *cosine = relaxed_cos(x);
  return relaxed_sin(x);
}

float relaxed_tan(float x) { return relaxed_sin(x) / relaxed_cos(x); }

float native_exp2(float x) { return exp2_with(x, 0.693044841F, 0.241280288F, 0.0522422343F, 0.013426858F); }
float native_exp(float x) { return native_exp2(x * float{kLog2E}); }
float native_exp10(float x) { return native_exp2(x * float{kLog2Of10}); }
float native_log(float x) { return relaxed_log(x); }
float native_log2(float x) { return relaxed_log2(x); }
float native_log10(float x) { return relaxed_log10(x); }
float native_powr(float x, float y) { return y == 0 ? 1 : native_exp2(y * native_log2(x)); }
float native_sin(float x) { return relaxed_sin(x); }
float native_cos(float x) { return relaxed_cos(x); }
float native_tan(float x) { return relaxed_tan(x); }

// The divider is as fast as a refined estimate, as long as it is used once.
float native_divide(float x, float y) { return x / y; }
float native_recip(float x) { return 1 / x; }
float native_sqrt(float x) { return real::sqrt(x); }

float native_rsqrt(float x) {
  const float estimate = host::rsqrt_estimate(x);
  // One step of Newton's method. Its factor is a NaN at zero and infinity, where the estimate is already right.
  return estimate * greater(0.5F, mad(x * estimate, -0.5F * estimate, 1.5F));
}

float half_exp(float x) { return native_exp(x); }
float half_exp2(float x) { return native_exp2(x); }
float half_exp10(float x) { return native_exp10(x); }
float half_divide(float x, float y) { return x / y; }
float half_recip(float x) { return 1 / x; }
float half_sqrt(float x) { return real::sqrt(x); }
float half_rsqrt(float x) { return native_rsqrt(x); }
float half_log(float x) {
  return usual_or(is_positive_normal(x), native_log(x), [&] { return host::log(x); });
}
float half_log2(float x) {
  return usual_or(is_positive_normal(x), native_log2(x), [&] { return host::log2(x); });
}
float half_log10(float x) {
  return usual_or(is_positive_normal(x), native_log10(x), [&] { return host::log10(x); });
}

float half_powr(float x, float y) {
  const bool is_usual = is_positive_normal(x) && real::abs(y) < kInfinity<float>;
  // With an exact logarithm, the formula has every edge case of powr.
  return usual_or(is_usual, native_powr(x, y), [&] {
    const float exponent = y * host::log2(x);
    return is_nan(exponent) ? kNan<float> : native_exp2(exponent);
  });
}

// Unfused, the short reduction loses too much near multiples of pi. Past 2^16 it can leave the range of a sine.
float half_sin(float x) {
  if (!has_fma()) return host::sin(x);
  return usual_or(real::abs(x) <= 0x1p16F, flip_sign(native_sin(real::abs(x)), bits_of(x)),
                  [&] { return host::sin(x); });
}
float half_cos(float x) {
  if (!has_fma()) return host::cos(x);
  return usual_or(real::abs(x) <= 0x1p16F, x == 0 ? 1 : native_cos(x), [&] { return host::cos(x); });
}
float half_tan(float x) { return half_sin(x) / half_cos(x); }

}  // namespace weft::builtins
