// Square and cube roots.
#include "builtins/host_routines.h"
#include "builtins/reals.h"

namespace weft::builtins {
namespace {

using real::mad;

// Improves an estimate `y` of 1 / sqrt(x) by the series of (1 - h)^(-1/2). With n terms, its right bits grow n + 1
// times.
template <Real T, Same<T>... Terms>
T refined(T x, T y, Terms... terms) {
  const T h = real::fma(-(x * y), y, T(1));
  return real::fma(y * h, polynomial(h, terms...), y);
}

// For positive normal numbers. Multiplications are faster than the divider, which would take a root and then divide.
float inverse_root(float x) { return refined(x, host::fine_rsqrt_estimate(x), 0.5F); }

double inverse_root(double x) {
  // Halving and negating the exponent gives nearly five right bits.
  const auto rough = as<double>(0x5fe6ec85e7de30da - bits_of(x) / 2);
  const double estimate = has_fine_estimates() ? host::fine_rsqrt_estimate(x) : refined(x, rough, 0.5, 0.375, 0.3125);
  return refined(x, estimate, 0.5, 0.375, 0.3125);
}

// For positive normal numbers.
template <Real T>
T cube_root(T x) {
  const Centred<T> parts(x);
  const T rounded = mad(parts.exponent, T(1.0 / 3), kRounder<T>);
  const T spare = mad(rounded - kRounder<T>, T(-3), parts.exponent);  // -1, 0 or 1
  const Unsigned<T> thirds = bits_of(rounded) << kFractionBits<T>;
  const T small = as<T>(bits_of(x) - 3 * thirds);
  // About small^(-1/3), to 14 bits.
  T inverse = polynomial(parts.mantissa, T(1.8745184), T(-1.8618279), T(1.5613003), T(-0.7023826), T(0.1283684)) *
              polynomial(spare, T(1), T(-0.23311026), T(0.02681079));
  if (Same<T, double>) inverse = mad(inverse * T(1.0 / 3), mad(-small * inverse, inverse * inverse, T(1)), inverse);
  const T square = inverse * inverse;
  const T root = small * square;
  // A last step of Newton's method, which leaves the roots of cubes exact.
  return as<T>(bits_of(mad(mad(-root * root, root, small), square * T(1.0 / 3), root)) + thirds);
}

}  // namespace

template <Real T>
struct Roots {
  static T sqrt(T x) { return real::sqrt(x); }

  static T rsqrt(T x) {
    const auto divided = [&] { return 1 / real::sqrt(x); };
    if (Same<T, float> ? !has_fine_estimates() : !has_fma()) return divided();
    return usual_or(is_positive_normal(x), inverse_root(x), divided);
  }

  static T cbrt(T x) {
    const T a = real::abs(x);
    return usual_or(is_positive_normal(a), real::copysign(cube_root(a), x), [&] { return host::cbrt(x); });
  }

  static T hypot(T x, T y) {
    // From here on, nothing that matters of either square has underflowed.
    constexpr T kLeastSum = power_of_two<T>(2 * kFractionBits<T> - kBias<T>);
    const T sum = mad(x, x, y * y);
    const bool is_usual = (sum >= kLeastSum && sum < kInfinity<T>) || (x == 0 && y == 0);
    return usual_or(is_usual, real::sqrt(sum), [&] { return host::hypot(x, y); });
  }
};
WEFT_FLOAT_AND_DOUBLE(WEFT_INSTANTIATE, Roots);

}  // namespace weft::builtins
