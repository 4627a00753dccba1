// The polynomial that sinpi, cospi and the fast sines and cosines end in.
#pragma once

#include "builtins/reals.h"

namespace weft::builtins {

// With z = r^2, sin(r) is r + r z sine_series(z).
inline float sine_series(float z) {
  return polynomial(z, -0.166666597F, 0.00833306927F, -0.000198097317F, 2.60586603e-06F);
}
inline double sine_series(double z) {
  return polynomial(z, -0.16666666666666666, 0.008333333333333212, -0.00019841269841215222, 2.7557319212115408e-06,
                    -2.5052106958150133e-08, 1.605894380320651e-10, -7.643093528455334e-13, 2.7222050173271245e-15);
}

// sin(r + n * pi) for |r| <= pi / 2, where `rounded` is n + kRounder.
template <Real T>
T sine_after_half_turns(T r, T rounded) {
  const T z = r * r;
  return flip_sign(real::mad(r * z, sine_series(z), r), bits_of(rounded) << (kBits<T> - 1));
}

}  // namespace weft::builtins
