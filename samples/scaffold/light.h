// Linear light, and the noise from which the samples make their scenes.
#pragma once

#include <stb/stb_perlin.h>

#include <algorithm>

namespace samples {

struct Light {
  float red, green, blue;

  Light operator+(Light other) const { return {red + other.red, green + other.green, blue + other.blue}; }
  Light operator*(float scale) const { return {red * scale, green * scale, blue * scale}; }
};

inline float brightness(Light light) { return std::max({light.red, light.green, light.blue}); }

inline Light mix(Light from, Light to, float part) {
  part = std::clamp(part, 0.0F, 1.0F);
  return from * (1 - part) + to * part;
}

// About -1 to 1, with features of size 1 and finer ones for each further octave.
inline float noise(float x, float y, int octaves) { return stb_perlin_fbm_noise3(x, y, 0.37F, 2.03F, 0.5F, octaves); }

}  // namespace samples
