#include "god_rays/host.h"

#include <algorithm>
#include <cmath>

namespace samples {
namespace {

Light source(Light light, float threshold) {
  const float excess = std::max(brightness(light) - threshold, 0.0F);
  return light * (excess / (excess + 8 * threshold) / std::max(brightness(light), threshold));
}

Light sample(const Picture<Light>& picture, float x, float y) {
  x = std::clamp(x, 0.0F, static_cast<float>(picture.width - 1));
  y = std::clamp(y, 0.0F, static_cast<float>(picture.height - 1));
  const auto left = static_cast<int>(x);
  const auto top = static_cast<int>(y);
  const size_t right = std::min<size_t>(left + 1, picture.width - 1);
  const size_t bottom = std::min<size_t>(top + 1, picture.height - 1);
  return mix(mix(picture.at(left, top), picture.at(right, top), x - left),
             mix(picture.at(left, bottom), picture.at(right, bottom), x - left), y - top);
}

Picture<Light> smear(const Picture<Light>& from, Point sun, Pass pass) {
  Picture<Light> to(from.width, from.height);
  for (size_t y = 0; y < to.height; ++y) {
    for (size_t x = 0; x < to.width; ++x) {
      Point offset = {x - sun.x, y - sun.y};
      Light sum = {};
      float weights = 0;
      float weight = 1;
      for (int tap = 0; tap < kTaps; ++tap) {
        sum = sum + sample(from, sun.x + offset.x, sun.y + offset.y) * weight;
        weights += weight;
        offset = {offset.x * pass.shrink, offset.y * pass.shrink};
        weight *= pass.decay;
      }
      to.at(x, y) = sum * (1 / weights);
    }
  }
  return to;
}

uint8_t level(float light) { return static_cast<uint8_t>(std::lround(255 * std::pow(1 - std::exp(-light), 1 / 2.2F))); }

}  // namespace

Picture<Colour> add_rays_on_host(const Picture<Light>& picture, const Effect& effect) {
  Picture<Light> shafts = picture;
  for (Light& light : shafts.pixels) light = source(light, effect.threshold);
  for (const Pass& pass : effect.passes) shafts = smear(shafts, effect.sun, pass);
  Picture<Colour> display(picture.width, picture.height);
  for (size_t i = 0; i < display.pixels.size(); ++i) {
    const Light light =
        (picture.pixels[i] + shafts.pixels[i] * (effect.strength * brightness(shafts.pixels[i]))) * effect.gain;
    display.pixels[i] = {level(light.red), level(light.green), level(light.blue)};
  }
  return display;
}

}  // namespace samples
