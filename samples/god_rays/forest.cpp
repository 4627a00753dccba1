// The forest is painted from back to front, with nothing but round-ended strokes.

#include "god_rays/forest.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <random>
#include <utility>

namespace samples {
namespace {

// In picture heights: x from the middle, y upwards from the bottom.
using Place = std::complex<float>;

constexpr Place kSun = {0.17F, 0.76F};
constexpr float kHorizon = 0.27F;
constexpr float kUp = std::numbers::pi_v<float> / 2;
constexpr Light kBark = {0.006F, 0.0045F, 0.003F};
constexpr Light kShade = {0.003F, 0.009F, 0.005F};

float distance(Place from, Place to) { return std::sqrt(std::norm(to - from)); }

Light mist(Place place) {
  return Light{0.008F, 0.03F, 0.04F} + Light{0.55F, 0.42F, 0.14F} * std::exp(-distance(place, kSun) * 3.6F);
}

Light sky(Place place) {
  const float from_sun = distance(place, kSun);
  return mist(place) * 1.3F + Light{34, 21, 6.5F} * std::exp(-from_sun * 13) +
         Light{400, 330, 200} * std::clamp((0.022F - from_sun) * 600, 0.0F, 1.0F);
}

// Nearness is 0 on the horizon and 1 at the bottom of the picture.
float haze(float nearness) { return std::exp(-nearness * 5); }

Light ground(Place place) {
  const float nearness = 1 - place.imag() / kHorizon;
  // The trees' shadows fan out from under the sun.
  const float bearing = (place.real() - kSun.real()) / (nearness + 0.25F);
  const float sunlit =
      0.25F + 3 * noise(bearing * 7, nearness * 1.2F, 3) + noise(bearing * 5, 4 / (nearness + 0.2F), 3);
  return mix(kShade, Light{0.2F, 0.25F, 0.015F} * std::exp(-bearing * bearing * 1.6F) + kShade * 2, sunlit);
}

class Painter {
 public:
  Painter(size_t width, size_t height) : picture_(width, height), scale_(static_cast<float>(height)) {
    for (size_t row = 0; row < height; ++row) {
      for (size_t column = 0; column < width; ++column) {
        const Place place = place_of(column, row);
        picture_.at(column, row) =
            place.imag() > kHorizon ? sky(place) : mix(ground(place), sky(place), haze(1 - place.imag() / kHorizon));
      }
    }
  }

  Picture<Light> paint() && {
    constexpr int kTrees = 64;
    constexpr float kGoldenRatio = 0.618034F;
    for (int tree = 1; tree <= kTrees; ++tree) {
      const float farther = nearness_;
      nearness_ = 0.02F + 0.12F * tree / kTrees + 0.75F * std::pow(static_cast<float>(tree) / kTrees, 7.0F);
      grass(farther, nearness_);
      const float x = 1.9F * (std::fmod(tree * kGoldenRatio, 1.0F) - 0.5F);
      // A clearing leaves the sun in view.
      if (std::abs(x - kSun.real()) > 0.065F + 0.1F * nearness_) trunk({x, kHorizon * (1 - nearness_)});
    }
    grass(nearness_, 1.1F);
    return std::move(picture_);
  }

 private:
  Place place_of(size_t column, size_t row) const {
    return {(column - picture_.width / 2.0F) / scale_, 1 - row / scale_};
  }

  float between(float least, float greatest) { return least + (greatest - least) * (random_() % 4096) / 4096; }

  // Its radius goes from `first` to `last`. It fades into the mist according to nearness_.
  void stroke(Place from, Place to, float first, float last, Light light) {
    const float margin = std::max(first, last) + 1 / scale_;
    const auto clip = [](float at, size_t size) { return static_cast<size_t>(std::clamp<float>(at, 0, size)); };
    const auto column_of = [&](float x) { return clip(x * scale_ + picture_.width / 2.0F, picture_.width); };
    const auto row_of = [&](float y) { return clip((1 - y) * scale_, picture_.height); };
    const size_t left = column_of(std::min(from.real(), to.real()) - margin);
    const size_t right = column_of(std::max(from.real(), to.real()) + margin);
    const size_t bottom = row_of(std::min(from.imag(), to.imag()) - margin);
    const Place along = to - from;
    const float hazy = haze(nearness_);
    for (size_t row = row_of(std::max(from.imag(), to.imag()) + margin); row < bottom; ++row) {
      for (size_t column = left; column < right; ++column) {
        const Place place = place_of(column, row);
        const float part = std::clamp(((place - from) * std::conj(along)).real() / std::norm(along), 0.0F, 1.0F);
        const float cover = (std::lerp(first, last, part) - distance(place, from + along * part)) * scale_ + 0.5F;
        if (cover > 0) picture_.at(column, row) = mix(picture_.at(column, row), mix(light, mist(place), hazy), cover);
      }
    }
  }

  void grass(float farther, float nearer) {
    const auto blades = static_cast<int>((nearer - farther) * 30000);
    for (int blade = 0; blade < blades; ++blade) {
      nearness_ = std::lerp(farther, nearer, static_cast<float>(blade) / blades);
      const Place root = {between(-0.95F, 0.95F), kHorizon * (1 - nearness_)};
      const float tuft = 1 + 1.4F * noise(root.real() * 9, nearness_ * 9, 1);
      const float length = (0.006F + 0.03F * nearness_) * std::max(tuft, 0.3F) * between(0.5F, 1.3F);
      const Place tip = root + std::polar(length, kUp + between(-0.5F, 0.5F));
      stroke(root, tip, 0.0005F + 0.0012F * nearness_, 0, ground(root) * between(0.4F, 1.7F));
    }
    nearness_ = nearer;
  }

  void trunk(Place at) {
    constexpr float kStep = 0.02F;
    const float size = 0.14F + nearness_;
    const float girth = size * between(0.022F, 0.036F);
    const float foot = at.imag();
    const auto radius = [&](Place place) {
      const float height = place.imag() - foot;
      return girth * (1 - 0.45F * height + 0.5F * std::exp(-height * 22 / size));
    };
    float angle = kUp + between(-0.04F, 0.04F);
    for (at += Place(0, girth / 2); at.imag() < 1.1F; angle += between(-0.02F, 0.02F)) {
      const Place next = at + std::polar(kStep, angle);
      stroke(at, next, radius(at), radius(next), kBark);
      if (at.imag() > 0.5F + 0.12F * nearness_ && between(0, 1) < 0.24F) {
        const float side = between(0, 1) < 0.5F ? -1 : 1;
        branch(at, kUp + side * between(0.7F, 1.4F), 0.03F + 0.11F * size, radius(at) * 0.35F, 3);
      }
      at = next;
    }
  }

  void branch(Place from, float angle, float length, float radius, int forks) {
    const Place bend = from + std::polar(length / 2, angle);
    const Place to = bend + std::polar(length / 2, angle + between(-0.4F, 0.4F));
    stroke(from, bend, radius, radius * 0.8F, kBark);
    stroke(bend, to, radius * 0.8F, radius * 0.6F, kBark);
    if (forks <= 1) leaves(to);
    if (forks == 0) return;
    branch(to, angle + between(0.1F, 0.7F), length * 0.68F, radius * 0.6F, forks - 1);
    branch(to, angle - between(0.1F, 0.7F), length * 0.68F, radius * 0.6F, forks - 1);
  }

  void leaves(Place twig) {
    const float size = 0.004F + 0.009F * nearness_;
    for (int leaf = 0; leaf < 12; ++leaf) {
      const Place stem = twig + Place{between(-4, 4), between(-1.8F, 1.8F)} * size;
      const Place tip = stem + std::polar(size, between(-3, 0));
      // Leaves near the sun shine with its light.
      const Light light = kShade + Light{0.2F, 0.3F, 0.01F} * (between(0, 1) * std::exp(-distance(stem, kSun) * 4));
      if (distance(stem, kSun) > 0.03F) stroke(stem, tip, size * 0.42F, size * 0.08F, light);
    }
  }

  Picture<Light> picture_;
  float scale_;
  float nearness_ = 0;
  std::minstd_rand random_{7};
};

}  // namespace

Picture<Light> make_forest(size_t width, size_t height) { return Painter(width, height).paint(); }

}  // namespace samples
