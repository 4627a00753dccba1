// The error and gamma functions.
#include "builtins/exponential.h"
#include "builtins/sine.h"

namespace weft::builtins {
namespace {

using real::mad;

// erf(a) is 1 - e^(-a erf_rate(a)), from 0 to where it rounds to 1.
float erf_rate(float a) {
  return polynomial(a, 1.1283792F, 0.636615F, 0.10283349F, -0.019408775F, 0.0003927087F, 0.0010419147F, -0.00025511507F,
                    2.658132e-06F, 4.53032e-06F);
}
double erf_rate(double a) {
  return polynomial(a, 1.1283791670955123, 0.6366197723676679, 0.10277260329675841, -0.019128446888239555,
                    -0.0002091961106216049, 0.0016962167690833779, -0.0005901759210573124, 2.6049938793111582e-05,
                    6.406614731045842e-05, -2.892828619791731e-05, 2.263653378758928e-06, 4.119211705878297e-06,
                    -2.881257626909766e-06, 1.1425145880539006e-06, -3.1949498488329923e-07, 6.584590563642315e-08,
                    -9.927752278051146e-09, 1.0455812430722945e-09, -6.841596732575384e-11, 1.7948698537421089e-12,
                    7.070992842664527e-14, -4.831520284685746e-15);
}

// erfc(a) is e^(-a^2) erfc_factor(t) / (a + 3), with t = (a - 3) / (a + 3), from 0 to where it rounds to 0.
float erfc_factor(float t) {
  return polynomial(t, 1.0740069F, -0.8833945F, 0.5902283F, -0.31046605F, 0.119528964F, -0.026839588F, -0.0012258227F,
                    0.003080065F, -0.00048436728F, -0.0003259493F);
}
double erfc_factor(double t) {
  return polynomial(t, 1.0740069070883398, -0.8833944531698835, 0.5902283571040995, -0.31046726190057333,
                    0.11952776128743285, -0.02682723462432764, -0.0012124166305501447, 0.003034061999318808,
                    -0.0005483096519966414, -0.0002767778316571426, 0.00010756121368928644, 3.0398079291043714e-05,
                    -1.7469412187528736e-05, -4.748861836141368e-06, 2.762298852103407e-06, 9.977668146111566e-07,
                    -4.0272974161862153e-07, -2.3117026455186473e-07, 4.0695716976813686e-08, 4.74915407799637e-08,
                    1.915912235472824e-09, -6.0111282229818025e-09, -1.4122720623987018e-09);
}

// tgamma(2 + f) is 1 + f gamma_series(f), for f from 0 to 1.
float gamma_series(float f) {
  return polynomial(f, 0.422786F, 0.41179496F, 0.08199271F, 0.072443716F, 0.0039658058F, 0.0055110995F, 0.0015056734F);
}
double gamma_series(double f) {
  return polynomial(f, 0.42278433509847013, 0.4118403304260697, 0.08157691926312342, 0.0742490104005843,
                    -0.00026697742603098594, 0.011154005697865442, -0.002852406339314677, 0.0021028996696886883,
                    -0.0009162709401942561, 0.0004824370497038533, -0.00022635035890989638, 0.00010110450328745171,
                    -3.836853056520257e-05, 1.1355575341298538e-05, -2.2409570271093993e-06, 2.1686790783582163e-07);
}

// Up to here, the roundings of a product stay within the bound of tgamma.
constexpr int kLargestProduct = 22;

}  // namespace

template <Real T>
struct SpecialFunctions {
  static T erf(T x) {
    const T a = lesser(real::abs(x), T(Same<T, float> ? 4 : 6));
    return is_nan(x) ? kNan<T> : real::copysign(exponential_less_one(-a * erf_rate(a)), x);
  }

  static T erfc(T x) {
    const T a = lesser(real::abs(x), T(Same<T, float> ? 10.1 : 27.3));
    const T reciprocal = 1 / (a + 3);
    const T factor = erfc_factor((a - 3) * reciprocal) * reciprocal;
    // The exponential would magnify the rounding of a^2. The square of the leading bits is exact.
    const T leading = as<T>(bits_of(a) & ~Unsigned<T>{0} << (kFractionBits<T> / 2 + 2));
    const T lost = (leading - a) * (leading + a);
    const T correction = lost * polynomial(lost, T(1), T(0.5), T(1.0 / 6), T(1.0 / 24));
    const T tail = mad(factor, correction, factor) * exponential(-leading * leading);
    const T off_zero = x < 0 ? 2 - tail : tail;
    const T result = x == 0 ? 1 : off_zero;
    return is_nan(x) ? kNan<T> : result;
  }

  static T tgamma(T x) {
    const T a = real::abs(x);
    const bool is_in_reach = a >= kSmallestNormal<T> && a < kLargestProduct;
    const T f = a - real::floor(a);
    T product = 1;
    T factor = is_in_reach ? a : 0;
    while (factor >= 3) product *= --factor;
    const T below_two = a < 1 ? mad(a, a, a) : a;
    const T of_magnitude = mad(f, gamma_series(f), T(1)) * product / (a < 2 ? below_two : 1);
    return usual_or(is_in_reach && x > 0, of_magnitude, [&] {
      // Euler's reflection.
      const T rounded = x + kRounder<T>;
      const T sine = sine_after_half_turns((x - (rounded - kRounder<T>)) * T(kPi), rounded);
      return usual_or(is_in_reach && f != 0, T(kPi) / (a * of_magnitude * sine), [&] { return host::tgamma(x); });
    });
  }

  // SLEEF's float form overflows early.
  static T lgamma(T x) { return T(host::lgamma(double{x})); }

  static T lgamma_r(T x, int* sign) {
    const int sign_below_zero = is_odd_integer(real::floor(x)) ? -1 : 1;
    *sign = x > 0 ? 1 : int{real::floor(x) < x} * sign_below_zero;
    return lgamma(x);
  }
};
WEFT_FLOAT_AND_DOUBLE(WEFT_INSTANTIATE, SpecialFunctions);

}  // namespace weft::builtins
