// What the kernels of GodRays are given, and the same effect in C++ to check them with.
#pragma once

#include <array>

#include "scaffold/picture.h"

namespace samples {

// The points that one pass of smearing reads for each pixel.
inline constexpr int kTaps = 6;

// In pixels from the top left.
struct Point {
  float x, y;
};

struct Pass {
  float shrink, decay;
};

// kernels.cl says what these mean.
struct Effect {
  Point sun;
  std::array<Pass, 3> passes;
  float threshold;
  float strength;
  float gain;
};

Picture<Colour> add_rays_on_host(const Picture<Light>& picture, const Effect& effect);

}  // namespace samples
