// Dot and cross products, lengths and directions.
#include "builtins/reals.h"

namespace weft::builtins {
namespace {

// Whether a sum of squares neither overflowed nor lost bits to underflow.
template <Real T>
bool is_sound(T squares) {
  return squares >= power_of_two<T>(kFractionBits<T> + 1 - kBias<T>) && squares < kInfinity<T>;
}

// The power of two that gives a vector a sound sum of squares.
template <Real T>
T rescue_scale(T squares) {
  return squares < 1 ? power_of_two<T>(kBias<T> * 3 / 4) : power_of_two<T>(-kBias<T> / 2 - 3);
}

}  // namespace

template <Real T, int N>
struct Geometry {
  using Point = Vector<T, N>;

  static T dot(Point p, Point q) {
    T sum = p[0] * q[0];
#pragma unroll
    for (int i = 1; i < N; ++i) sum = real::mad<T>(p[i], q[i], sum);
    return sum;
  }

  static Point cross(Point p, Point q)
    requires(N >= 3)
  {
    Point result = 0;
    result.xyz = real::mad<Vector<T, 3>>(p.yzx, q.zxy, -(p.zxy * q.yzx));
    return result;
  }

  static T length(Point p) {
    const T squares = dot(p, p);
    return usual_or(is_sound(squares), real::sqrt(squares), [&] {
      const T scale = rescue_scale(squares);
      return real::sqrt(dot(p * scale, p * scale)) * (1 / scale);
    });
  }

  static T distance(Point p, Point q) { return length(p - q); }

  static Point normalize(Point p) {
    T squares = dot(p, p);
    if (!is_sound(squares)) [[unlikely]] {
      p *= rescue_scale(squares);
      const bool infinite = dot(p, p) == kInfinity<T>;
#pragma unroll
      for (int i = 0; i < N; ++i) {
        if (infinite) p[i] = real::copysign<T>(real::abs<T>(p[i]) == kInfinity<T> ? 1 : 0, p[i]);
      }
      squares = dot(p, p) == 0 ? 1 : dot(p, p);
    }
    return p * (1 / real::sqrt(squares));
  }

  static T fast_length(Point p) { return real::sqrt(dot(p, p)); }
  static T fast_distance(Point p, Point q) { return fast_length(p - q); }

  static Point fast_normalize(Point p) {
    const T squares = dot(p, p);
    return p * (1 / real::sqrt(squares == 0 ? 1 : squares));
  }
};

template struct Geometry<float, 2>;
template struct Geometry<float, 3>;
template struct Geometry<float, 4>;
template struct Geometry<double, 2>;
template struct Geometry<double, 3>;
template struct Geometry<double, 4>;

template <Real T>
struct ScalarGeometry {
  static T dot(T p, T q) { return p * q; }
  static T length(T p) { return real::abs(p); }
  static T distance(T p, T q) { return real::abs(p - q); }
  static T normalize(T p) { return __builtin_islessgreater(p, T(0)) ? real::copysign(T(1), p) : p; }
  static T fast_length(T p) { return length(p); }
  static T fast_distance(T p, T q) { return distance(p, q); }
  static T fast_normalize(T p) { return normalize(p); }
};

WEFT_FLOAT_AND_DOUBLE(WEFT_INSTANTIATE, ScalarGeometry);

}  // namespace weft::builtins
