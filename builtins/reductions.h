// The operations that work-group and sub-group functions combine values with. Each works on scalars and on vectors.
#pragma once

#include "builtins/types.h"

namespace weft::builtins {

struct Add {
  template <class T>
  static constexpr T kIdentity = 0;
  template <class V>
  static V combine(V x, V y) {
    return x + y;
  }
};

struct Multiply {
  template <class T>
  static constexpr T kIdentity = 1;
  template <class V>
  static V combine(V x, V y) {
    return x * y;
  }
};

// Like fmin and fmax, these two pass over a NaN.
struct Minimum {
  template <class T>
  static constexpr T kIdentity = kHighest<T>;
  template <class V>
  static V combine(V x, V y) {
    return __builtin_elementwise_min(x, y);
  }
};

struct Maximum {
  template <class T>
  static constexpr T kIdentity = kLowest<T>;
  template <class V>
  static V combine(V x, V y) {
    return __builtin_elementwise_max(x, y);
  }
};

struct And {
  template <class T>
  static constexpr T kIdentity = T(-1);
  template <class V>
  static V combine(V x, V y) {
    return x & y;
  }
};

struct Or {
  template <class T>
  static constexpr T kIdentity = 0;
  template <class V>
  static V combine(V x, V y) {
    return x | y;
  }
};

struct Xor {
  template <class T>
  static constexpr T kIdentity = 0;
  template <class V>
  static V combine(V x, V y) {
    return x ^ y;
  }
};

}  // namespace weft::builtins
