// The circular functions. They are inline, but for huge angles.
#include "builtins/host_routines.h"
#include "builtins/sine.h"

namespace weft::builtins {
namespace {

using real::fma;

template <Real T>
bool is_reducible(T x) {
  return real::abs(x) < T(Same<T, float> ? 0x1p16 : 0x1p40);
}

// With z = r^2 and |r| <= pi / 4: sin(r) is r + r z near_sine(z), tan(r) is the like, and cos(r) is 1 + z
// near_cosine(z).
float near_sine(float z) { return polynomial(z, -0.16666654F, 0.008332106F, -0.00019507883F); }
double near_sine(double z) {
  return polynomial(z, -0.16666666666666627, 0.008333333333321067, -0.00019841269828696135, 2.7557313297707366e-06,
                    -2.505069532128095e-08, 1.589310351910331e-10);
}
float near_cosine(float z) { return polynomial(z, -0.5F, 0.041666646F, -0.0013887298F, 2.4430085e-05F); }
double near_cosine(double z) {
  return polynomial(z, -0.5, 0.04166666666666658, -0.0013888888888870968, 2.4801587287525735e-05,
                    -2.755731379075181e-07, 2.087564736278227e-09, -1.1355736768992664e-11);
}
float near_tangent(float z) {
  return polynomial(z, 0.3333313F, 0.13339539F, 0.053349376F, 0.02465311F, 0.002759466F, 0.009600177F);
}
double near_tangent(double z) {
  return polynomial(z, 0.33333333333332565, 0.13333333333443484, 0.05396825391301597, 0.02186948993302493,
                    0.008863214643581543, 0.003592329480092056, 0.001454514775324887, 0.0005960790000022818,
                    0.0002194136367531168, 0.00014258947166266068, -3.487255882487946e-05, 9.71981541849567e-05,
                    -4.9029962181426576e-05, 2.1855529983963586e-05);
}

// x as n pi / 2 + rest. The sine and the cosine of one angle share all but the last step. Needs has_fma().
template <Real T>
struct QuarterTurns {
  explicit QuarterTurns(T x) {
    // All three parts of pi / 2 are positive, so that -0 stays.
    constexpr T kFirst = Same<T, float> ? 0x1.921fb4p0 : 0x1.921fb54442d18p0;
    constexpr T kSecond = Same<T, float> ? 0x1.4442dp-24 : 0x1.1a62633145c06p-54;
    constexpr T kThird = Same<T, float> ? 0x1.846988p-48 : 0x1.c1cd129024e08p-107;
    const T rounded = fma(x, T(2 / kPi), kRounder<T>);
    const T n = rounded - kRounder<T>;
    count = bits_of(rounded);
    rest = fma(n, -kThird, fma(n, -kSecond, fma(n, -kFirst, x)));
  }

  // Of x, after `further` quarter turns.
  T sine(unsigned further) const {
    const T z = rest * rest;
    const T sine = fma(fma(z, near_sine(z), T(0)), rest, rest);
    const T cosine = fma(z, near_cosine(z), T(1));
    return flip_sign(count % 2 == further ? sine : cosine, (count + further) << (kBits<T> - 2));
  }

  T tangent() const {
    const T z = rest * rest;
    const T tangent = fma(rest * z, near_tangent(z), rest);
    const T inverse = -1 / tangent;
    return count % 2 == 0 ? tangent : inverse;
  }

  Unsigned<T> count;  // Only its low bits are n's.
  T rest;
};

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
    return usual_or(is_reducible(x), QuarterTurns<T>(x).sine(0), [&] { return host::sin(x); });
  }

  static T cos(T x) {
    if (!has_fma()) return host::cos(x);
    return usual_or(is_reducible(x), QuarterTurns<T>(x).sine(1), [&] { return host::cos(x); });
  }

  static T sincos(T x, T* cosine) {
    *cosine = cos(x);
    return sin(x);
  }

  static T tan(T x) {
    if (!has_fma()) return host::tan(x);
    return usual_or(is_reducible(x), QuarterTurns<T>(x).tangent(), [&] { return host::tan(x); });
  }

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
};

WEFT_FLOAT_AND_DOUBLE(WEFT_INSTANTIATE, Trigonometry);

half sincos(half x, half* cosine) {
  *cosine = half(Trigonometry<float>::cos(x));
  return half(Trigonometry<float>::sin(x));
}

}  // namespace weft::builtins
