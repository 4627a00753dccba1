// Comparisons, classification and selection. A `bool` result becomes 1 in a scalar and -1 in a vector.
#include "builtins/reals.h"

namespace weft::builtins {

template <Real T>
struct Relations {
  static bool isequal(T x, T y) { return x == y; }
  static bool isnotequal(T x, T y) { return x != y; }
  static bool isgreater(T x, T y) { return x > y; }
  static bool isgreaterequal(T x, T y) { return x >= y; }
  static bool isless(T x, T y) { return x < y; }
  static bool islessequal(T x, T y) { return x <= y; }
  static bool islessgreater(T x, T y) { return x < y || x > y; }
  static bool isordered(T x, T y) { return !isunordered(x, y); }
  static bool isunordered(T x, T y) { return is_nan(x) || is_nan(y); }
  static bool isfinite(T x) { return real::abs(x) < kInfinity<T>; }
  static bool isinf(T x) { return real::abs(x) == kInfinity<T>; }
  static bool isnan(T x) { return is_nan(x); }
  static bool isnormal(T x) { return isfinite(x) && real::abs(x) >= kSmallestNormal<T>; }
  static bool signbit(T x) { return is_negative(x); }
};

WEFT_FLOAT_AND_DOUBLE(WEFT_INSTANTIATE, Relations);
template struct Relations<half>;

template <class T>
struct Selection {
  static T bitselect(T a, T b, T mask) {
    return as<T>(Unsigned<T>((bits_of(a) & ~bits_of(mask)) | (bits_of(b) & bits_of(mask))));
  }

  static T select(T a, T b, Signed<T> condition) { return condition != 0 ? b : a; }
  static T select(T a, T b, Unsigned<T> condition) { return condition != 0 ? b : a; }
  static T select_element(T a, T b, Signed<T> condition) { return condition < 0 ? b : a; }
  static T select_element(T a, T b, Unsigned<T> condition) { return Signed<T>(condition) < 0 ? b : a; }
};

WEFT_SCALARS(WEFT_INSTANTIATE, Selection);

template <Integer T, int N>
struct VectorSigns {
  static bool any(Vector<T, N> x) {
    T merged = 0;
#pragma unroll
    for (int i = 0; i < N; ++i) merged |= x[i];
    return merged < 0;
  }

  static bool all(Vector<T, N> x) { return !any(~x); }
};

#define WEFT_SIGNS(T)             \
  bool any(T x) { return x < 0; } \
  bool all(T x) { return x < 0; } \
  WEFT_INSTANTIATE_WIDTHS(VectorSigns, T)

WEFT_SIGNS(char);
WEFT_SIGNS(short);
WEFT_SIGNS(int);
WEFT_SIGNS(long);

}  // namespace weft::builtins
