// The inverse circular functions.
#include "builtins/reals.h"

namespace weft::builtins {
namespace {

using real::mad;

// With z = r^2, asin(r) is r + r z asin_series(z) for |r| <= 1/2, and atan(r) is the like for |r| <= 1.
float asin_series(float z) { return polynomial(z, 0.16666752F, 0.074953094F, 0.045469157F, 0.02418471F, 0.042158462F); }
double asin_series(double z) {
  return polynomial(z, 0.16666666666665408, 0.07500000000337129, 0.04464285682822866, 0.030381959141372955,
                    0.022371757938081546, 0.017359706542599884, 0.013885217221791072, 0.012169334895564222,
                    0.006527430175223226, 0.019529784078424636, -0.0162266722665272, 0.0319139496606871);
}
float atan_series(float z) {
  return polynomial(z, -0.33333153F, 0.19993767F, -0.14211F, 0.106657654F, -0.07551673F, 0.043205246F, -0.016363781F,
                    0.0029196448F);
}
double atan_series(double z) {
  return polynomial(z, -0.3333333333333307, 0.1999999999995174, -0.14285714282587264, 0.11111111007313394,
                    -0.0909090700724359, 0.07692279882049805, -0.06666404365024214, 0.05880529451329396,
                    -0.05253525159774879, 0.047223427710148515, -0.04219228746689081, 0.03664285496088297,
                    -0.02990525983461912, 0.021986473779343173, -0.013902003164555171, 0.0071974730969738675,
                    -0.002885394043609805, 0.0008314823175407855, -0.00015219416185611404, 1.3228277276875897e-05);
}

// For |x| up to 1/2, its arc sine. Above, half of its arc cosine.
template <Real T>
T small_angle(T x) {
  const T a = real::abs(x);
  const T z = lesser(a * a, mad(a, T(-0.5), T(0.5)));
  const T root = real::sqrt(z);
  const T r = a > T(0.5) ? root : a;
  return mad(r * z, asin_series(z), r);
}

// Of the point (x, y), where neither is negative and one is positive and finite.
template <Real T>
T angle_in_quadrant(T y, T x) {
  const T r = lesser(x, y) / greater(x, y);
  const T z = r * r;
  const T angle = mad(r * z, atan_series(z), r);
  const T off_diagonal = y > x ? T(kPi / 2) - angle : angle;
  return x == y ? T(kPi / 4) : off_diagonal;
}

// A division keeps the multiples of pi / 4 exact.
template <Real T>
T in_half_turns(T angle) {
  return is_nan(angle) ? kNan<T> : angle / T(kPi);
}

}  // namespace

template <Real T>
struct InverseTrigonometry {
  static T asin(T x) {
    const T angle = small_angle(x);
    const T result = real::abs(x) > T(0.5) ? mad(angle, T(-2), T(kPi / 2)) : angle;
    return real::abs(x) <= 1 ? real::copysign(result, x) : kNan<T>;
  }

  static T acos(T x) {
    const T angle = real::copysign(small_angle(x), x);
    const T at_end = mad(angle, T(2), x < 0 ? T(kPi) : T(0));
    const T result = real::abs(x) > T(0.5) ? at_end : T(kPi / 2) - angle;
    return real::abs(x) <= 1 ? result : kNan<T>;
  }

  static T atan(T x) { return is_nan(x) ? kNan<T> : real::copysign(angle_in_quadrant(real::abs(x), T(1)), x); }

  static T atan2(T y, T x) {
    const T acute = y == 0 ? 0 : angle_in_quadrant(real::abs(y), real::abs(x));
    const T angle = is_negative(x) ? T(kPi) - acute : acute;
    return __builtin_isunordered(x, y) ? kNan<T> : real::copysign(angle, y);
  }

  static T acospi(T x) { return in_half_turns(acos(x)); }
  static T asinpi(T x) { return in_half_turns(asin(x)); }
  static T atanpi(T x) { return in_half_turns(atan(x)); }
  static T atan2pi(T y, T x) { return in_half_turns(atan2(y, x)); }
};
WEFT_FLOAT_AND_DOUBLE(WEFT_INSTANTIATE, InverseTrigonometry);

}  // namespace weft::builtins
