// The pool, its drops, and the solver in C++ to check the kernels with. kernels.cl explains the method.
#pragma once

#include <optional>

#include "scaffold/picture.h"

namespace samples {

// Waves may cross at most one cell in a step, and they are faster than 1 where water is piled up.
inline constexpr float kStep = 0.65F;
// The share of its momentum that water loses in a step.
inline constexpr float kDrag = 0.0005F;

// A float4 to the kernels.
struct Cell {
  float height, flow_x, flow_y, wall;
};

using Pool = Picture<Cell>;

struct Drop {
  int x, y;
  float radius, height;
};

// Still water, with a rim, a wall with two gaps, and some pillars.
Pool make_pool(int width, int height);

// The drop, if any, that falls just before a step.
std::optional<Drop> drop_before(int step, const Pool& pool);

// Returns the mass that it added.
double add_drop(Pool& pool, const Drop& drop);

void step_on_host(Pool& pool);

double mass_of(const Pool& pool);

}  // namespace samples
