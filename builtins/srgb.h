// Between linear light and the sRGB curve, both on a scale of 0 to 255.
#pragma once

#include "builtins/host_routines.h"
#include "builtins/reals.h"

namespace weft::builtins {

// base^2.4 is base^2 times (1 + x)^0.8, for x = sqrt(base) - 1. Unlike a table, that needs no gather.
inline float from_srgb(float code) {
  const float base = (code + 14.025F) / (255 + 14.025F);
  const float x = real::sqrt(base) - 1;
  const float rest = 1 + x * polynomial(x, 0.799997811F, -0.080142437F, 0.029330136F, -0.0396757593F, -0.0829613659F,
                                        -0.225995523F, -0.257744153F, -0.139620077F);
  return code <= 10 ? code / 12.92F : 255 * base * base * rest;
}

// `linear` is from 0 to 255.
inline float to_srgb(float linear) {
  const float curved = 255 * (1.055F * host::pow(linear / 255, 1 / 2.4F) - 0.055F);
  return linear < 255 * 0.0031308F ? 12.92F * linear : curved;
}

}  // namespace weft::builtins
