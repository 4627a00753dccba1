#include "shallow_water/pool.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace samples {
namespace {

// A cell's water, seen from a line that it may cross.
struct Water {
  float height, across, along;

  Water operator+(Water other) const { return {height + other.height, across + other.across, along + other.along}; }
  Water operator-(Water other) const { return {height - other.height, across - other.across, along - other.along}; }
  Water operator*(float scale) const { return {height * scale, across * scale, along * scale}; }
  Water mirrored() const { return {height, -across, along}; }
};

Water flux(Water water) {
  const float speed = water.across / (1 + water.height);
  return {water.across, water.across * speed + water.height + 0.5F * water.height * water.height, water.along * speed};
}

Water flux_between(Water before, Water after) {
  Water rate = flux((before + after) * 0.5F - (flux(after) - flux(before)) * (0.5F * kStep));
  rate.along -= 0.5F * std::abs(rate.height) * (after.along - before.along);
  return rate;
}

// Cells that are `stride` apart are neighbours, and `kAcross` is the flow from one to the other.
template <float Cell::* kAcross, float Cell::* kAlong>
void sweep(std::vector<Cell>& cells, size_t stride) {
  const auto water_of = [](const Cell& cell) { return Water{cell.height, cell.*kAcross, cell.*kAlong}; };
  // What enters each of the next `stride` cells.
  std::vector<Water> entering(stride);
  for (size_t i = 0, lane = 0; i + stride < cells.size(); ++i, lane = lane + 1 == stride ? 0 : lane + 1) {
    Cell& cell = cells[i];
    const Cell& next = cells[i + stride];
    const Water before = cell.wall != 0 ? water_of(next).mirrored() : water_of(cell);
    const Water after = next.wall != 0 ? water_of(cell).mirrored() : water_of(next);
    const Water leaving = flux_between(before, after);
    if (cell.wall == 0) {
      const Water water = before + (entering[lane] - leaving) * kStep;
      cell.height = water.height;
      cell.*kAcross = water.across * (1 - kDrag);
      cell.*kAlong = water.along;
    }
    entering[lane] = leaving;
  }
}

// x and y run from 0 to 1, and `aspect` is the pool's width over its height.
bool is_masonry(float x, float y, float aspect) {
  const auto pillar = [&](float centre_x, float centre_y, float radius) {
    return (x - centre_x) * (x - centre_x) * aspect * aspect + (y - centre_y) * (y - centre_y) < radius * radius;
  };
  const bool gap = std::abs(std::abs(y - 0.5F) - 0.085F) < 0.04F;
  return (std::abs(x - 0.3F) * aspect < 0.014F && !gap) || pillar(0.62F, 0.27F, 0.055F) ||
         pillar(0.8F, 0.68F, 0.075F) || pillar(0.55F, 0.8F, 0.035F);
}

}  // namespace

Pool make_pool(int width, int height) {
  const int rim = 1 + std::min(width, height) / 40;
  Pool pool(width, height);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const bool wall = std::min({x, y, width - 1 - x, height - 1 - y}) < rim ||
                        is_masonry((x + 0.5F) / width, (y + 0.5F) / height, static_cast<float>(width) / height);
      pool.at(x, y).wall = wall ? 1 : 0;
    }
  }
  return pool;
}

std::optional<Drop> drop_before(int step, const Pool& pool) {
  constexpr int kInterval = 14;
  // The rain stops before it can fill a small pool.
  constexpr int kDrops = 80;
  const int drop = step / kInterval;
  if (step % kInterval != 0 || drop >= kDrops) return std::nullopt;
  // Every other one falls in front of the gaps, to make a train of waves. Irrational steps spread the rest.
  const bool at_gaps = drop % 2 == 0;
  const float x = at_gaps ? 0.22F : 0.42F + 0.54F * std::fmod(0.3774F * drop + 0.4F, 1.0F);
  const float y = at_gaps ? 0.5F : 0.08F + 0.84F * std::fmod(0.2849F * drop + 0.1F, 1.0F);
  return Drop{.x = static_cast<int>(x * pool.width),
              .y = static_cast<int>(y * pool.height),
              .radius = at_gaps ? 8.0F : 7.0F,
              .height = 0.3F};
}

double add_drop(Pool& pool, const Drop& drop) {
  double mass = 0;
  for (size_t y = 0; y < pool.height; ++y) {
    for (size_t x = 0; x < pool.width; ++x) {
      const float right = static_cast<float>(x) - drop.x;
      const float down = static_cast<float>(y) - drop.y;
      const float inside = 1 - (right * right + down * down) / (drop.radius * drop.radius);
      if (inside <= 0 || pool.at(x, y).wall != 0) continue;
      const float rise = drop.height * inside * inside * inside;
      pool.at(x, y).height += rise;
      mass += rise;
    }
  }
  return mass;
}

void step_on_host(Pool& pool) {
  sweep<&Cell::flow_x, &Cell::flow_y>(pool.pixels, 1);
  sweep<&Cell::flow_y, &Cell::flow_x>(pool.pixels, pool.width);
}

double mass_of(const Pool& pool) {
  double mass = 0;
  for (const Cell& cell : pool.pixels) mass += cell.wall != 0 ? 0 : 1.0 + cell.height;
  return mass;
}

}  // namespace samples
