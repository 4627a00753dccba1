#include "tone_mapping/sunset.h"

#include <algorithm>
#include <cmath>

namespace samples {
namespace {

// Positions are in picture heights: x from the middle, y upwards from the shore.
constexpr float kShore = 0.62F;
constexpr float kSunX = 0.24F;
constexpr float kSunY = 0.2F;
constexpr int kRidges = 4;

float sun_distance(float x, float y) { return std::sqrt((x - kSunX) * (x - kSunX) + (y - kSunY) * (y - kSunY)); }

Light glow(float x, float y) {
  const float distance = sun_distance(x, y);
  return Light{9, 4.2F, 1.1F} * std::exp(-distance * 22) + Light{1.5F, 0.48F, 0.1F} * std::exp(-distance * 4.5F);
}

Light sky(float x, float y) {
  const Light clear = mix({0.015F, 0.045F, 0.17F}, {1.0F, 0.34F, 0.11F}, 1.6F * std::exp(-y * 8)) + glow(x, y);
  const Light sun = Light{60, 45, 25} * std::clamp((0.024F - sun_distance(x, y)) * 600, 0.0F, 1.0F);
  // The clouds lie on a plane, and so crowd together towards the horizon.
  const float depth = 1 / (y + 0.12F);
  const float cover = noise(x * depth * 0.9F + 7, depth * 2.6F, 6) + 0.03F;
  const Light lit = Light{0.42F, 0.13F, 0.11F} + glow(x, y) * 1.9F;
  const Light cloud = mix(lit, Light{0.045F, 0.035F, 0.075F} + glow(x, y) * 0.3F, cover * 2.2F);
  return mix(clear, cloud, cover * 4 * std::min(1.0F, y * y * 12)) + sun;
}

// Ridge 0 is the farthest.
float ridge_height(int ridge, float x) {
  const auto nearness = static_cast<float>(ridge);
  const float valley = 1 - 0.6F * std::exp(-(x - kSunX) * (x - kSunX) * 9);
  return (0.25F - 0.058F * nearness +
          (0.11F - 0.015F * nearness) * noise(x * 2.6F + 11 * nearness, 3.3F * nearness, 7)) *
         valley;
}

Light land_and_sky(float x, float y) {
  constexpr float kHighestPeak = 0.36F;
  constexpr float kSharpness = 900;
  Light light = sky(x, y);
  for (int ridge = 0; ridge < kRidges && y < kHighestPeak; ++ridge) {
    const float below_crest = ridge_height(ridge, x) - y;
    const float haze = std::pow(0.42F, static_cast<float>(ridge)) * (0.55F + 4 * std::max(below_crest, 0.0F));
    const Light slope = Light{0.003F, 0.004F, 0.007F} + (Light{0.12F, 0.075F, 0.15F} + glow(x, y) * 0.45F) * haze;
    light = mix(light, slope, below_crest * kSharpness);
  }
  return light;
}

Light lake(float x, float below_shore) {
  const float depth = 1 / (below_shore + 0.04F);
  const float ripple = noise(x * depth * 1.6F, depth * 9, 3);
  const float mirrored = std::abs(below_shore * (1 + 0.3F * ripple));
  const float glitter = std::pow(std::max(ripple - 0.1F, 0.0F), 2.0F) *
                        std::exp(-std::pow((x - kSunX) / (0.015F + 0.14F * below_shore), 2.0F));
  return land_and_sky(x + 0.04F * below_shore * ripple, mirrored) * (0.62F - 0.9F * below_shore) +
         Light{0.002F, 0.006F, 0.012F} + Light{22, 11, 3} * glitter;
}

}  // namespace

Picture<Light> make_sunset(size_t width, size_t height) {
  Picture<Light> picture(width, height);
  const float pixel = 1 / static_cast<float>(height);
  for (size_t row = 0; row < height; ++row) {
    for (size_t column = 0; column < width; ++column) {
      const float x = (static_cast<float>(column) - static_cast<float>(width) / 2) * pixel;
      const float y = kShore - static_cast<float>(row) * pixel;
      picture.at(column, row) = y >= 0 ? land_and_sky(x, y) : lake(x, -y);
    }
  }
  return picture;
}

}  // namespace samples
