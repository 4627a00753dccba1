// What the specification calls the common functions.
#include "builtins/reals.h"

namespace weft::builtins {

// For half too. Through float, which zero or NaN comes out would depend on what LLVM folds.
template <Real T>
struct Bounds {
  static T clamp(T x, T low, T high) { return limit(x, low, high); }
  static T max(T x, T y) { return greater(x, y); }
  static T min(T x, T y) { return lesser(x, y); }
};

WEFT_FLOAT_AND_DOUBLE(WEFT_INSTANTIATE, Bounds);
template struct Bounds<half>;

template <Real T>
struct Interpolation {
  static T degrees(T angle) { return angle * T(180 / kPi); }
  static T radians(T angle) { return angle * T(kPi / 180); }
  static T mix(T x, T y, T share) { return real::mad(y - x, share, x); }
  static T step(T edge, T x) { return x < edge ? 0 : 1; }

  static T smoothstep(T start, T end, T x) {
    const T t = limit<T>((x - start) / (end - start), 0, 1);
    return t * t * real::mad<T>(t, -2, 3);
  }

  static T sign(T x) { return is_nan(x) ? 0 : real::copysign<T>(x == 0 ? 0 : 1, x); }
};

WEFT_FLOAT_AND_DOUBLE(WEFT_INSTANTIATE, Interpolation);

}  // namespace weft::builtins
