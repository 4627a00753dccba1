// The shallow-water equations by finite volumes: what leaves one cell enters the next, so no water is made or lost.
// A step sweeps along x and then along y, each with the two-step Lax-Wendroff flux. The host defines STEP and DRAG.
//
// A cell is (height above the resting level, flow along x, flow along y, 1 for a wall). The resting depth, gravity and
// a cell's side are all 1. The pool's rim is a wall, so every cell of water has four neighbours.

// A cell's result must not depend on which launch computes it.
#pragma OPENCL FP_CONTRACT OFF

bool is_wall(float4 cell) { return cell.w != 0.0f; }

// The rate at which water and momentum cross a line. Here .y is the flow across it, and .z the flow along it.
float3 flux(float3 water) {
  const float speed = water.y / (1.0f + water.x);
  return (float3)(water.y, water.y * speed + water.x + 0.5f * water.x * water.x, water.z * speed);
}

float3 flux_between(float3 before, float3 after) {
  float3 rate = flux(0.5f * (before + after) - 0.5f * STEP * (flux(after) - flux(before)));
  // Taking the sideways flow from upstream damps the eddies that corners shed, which would otherwise grow.
  rate.z -= 0.5f * fabs(rate.x) * (after.z - before.z);
  return rate;
}

// A wall acts as a mirror image of the water beside it, so that nothing flows through.
float4 advance(float4 before, float4 cell, float4 after) {
  const float3 mirrored = (float3)(cell.x, -cell.y, cell.z);
  const float3 entering = flux_between(is_wall(before) ? mirrored : before.xyz, cell.xyz);
  const float3 leaving = flux_between(cell.xyz, is_wall(after) ? mirrored : after.xyz);
  return (float4)((cell.xyz + STEP * (entering - leaving)) * (float3)(1.0f, 1.0f - DRAG, 1.0f), 0.0f);
}

kernel void sweep_x(global const float4* from, global float4* to) {
  const int i = get_global_id(1) * get_global_size(0) + get_global_id(0);
  to[i] = is_wall(from[i]) ? from[i] : advance(from[i - 1], from[i], from[i + 1]);
}

kernel void sweep_y(global const float4* from, global float4* to) {
  const int width = get_global_size(0);
  const int i = get_global_id(1) * width + get_global_id(0);
  to[i] = is_wall(from[i]) ? from[i] : advance(from[i - width].xzyw, from[i].xzyw, from[i + width].xzyw).xzyw;
}

// Raises a smooth hump of water.
kernel void add_drop(global float4* cells, int2 centre, float radius, float height) {
  const int i = get_global_id(1) * get_global_size(0) + get_global_id(0);
  const float2 offset = convert_float2((int2)(get_global_id(0), get_global_id(1)) - centre);
  const float inside = 1.0f - (offset.x * offset.x + offset.y * offset.y) / (radius * radius);
  if (inside > 0.0f && !is_wall(cells[i])) cells[i].x += height * inside * inside * inside;
}

// The rest draws the whole pool from above, one pixel for each cell.

float4 cell_at(global const float4* cells, int2 place) {
  const int2 size = (int2)(get_global_size(0), get_global_size(1));
  place = clamp(place, (int2)(0), size - 1);
  return cells[place.y * size.x + place.x];
}

// The slope of the surface in .xy, and its curvature in .z.
float3 surface_at(global const float4* cells, int2 place) {
  const float4 cell = cell_at(cells, place);
  const float4 left = cell_at(cells, place - (int2)(1, 0));
  const float4 right = cell_at(cells, place + (int2)(1, 0));
  const float4 up = cell_at(cells, place - (int2)(0, 1));
  const float4 down = cell_at(cells, place + (int2)(0, 1));
  const float4 rise =
      ((float4)(left.x, right.x, up.x, down.x) - cell.x) * (1.0f - (float4)(left.w, right.w, up.w, down.w));
  return (float3)(0.5f * (rise.y - rise.x), 0.5f * (rise.w - rise.z), rise.x + rise.y + rise.z + rise.w) *
         (1.0f - cell.w);
}

// The share of wall in a square around a place.
float wall_around(global const float4* cells, int2 place, int reach) {
  float sum = 0.0f;
  for (int y = -reach; y <= reach; ++y) {
    for (int x = -reach; x <= reach; ++x) sum += cell_at(cells, place + (int2)(x, y)).w;
  }
  return sum / ((2 * reach + 1) * (2 * reach + 1));
}

// From 0 to 1, and the same for the same point.
float speckle(float2 point) {
  uint bits = as_uint(convert_int(point.x)) * 0x9E3779B1u + as_uint(convert_int(point.y)) * 0x85EBCA77u;
  bits = (bits ^ (bits >> 15)) * 0x2C1B3C6Du;
  return (bits >> 8) / 16777216.0f;
}

float3 floor_tiles(float2 point) {
  const float2 tile = floor(point / 22.0f);
  const float2 inside = fabs(point / 22.0f - tile - 0.5f);
  const float3 glaze = mix((float3)(0.004f, 0.17f, 0.34f), (float3)(0.01f, 0.25f, 0.4f), speckle(tile));
  return mix(glaze, (float3)(0.004f, 0.12f, 0.24f), smoothstep(0.43f, 0.5f, fmax(inside.x, inside.y)));
}

// The sun stands towards the top left.
float3 water_light(global const float4* cells, int2 place) {
  const float3 surface = surface_at(cells, place);
  const float3 normal = normalize((float3)(-76.0f * surface.xy, 1.0f));
  const float3 halfway = normalize((float3)(-0.3f, -0.36f, 1.0f));
  // Crests gather the light that falls on the floor, and troughs spread it.
  const int2 sunward = place - (int2)(7, 9);
  const float caustic = 1.0f / fmax(1.0f + 250.0f * surface_at(cells, sunward).z, 0.4f);
  const float sunlight = 0.4f + 0.6f * caustic * (1.0f - wall_around(cells, sunward, 2));
  const float3 bottom = floor_tiles(convert_float2(place) - 10.0f * normal.xy) * sunlight;
  const float tilt = dot(normal, halfway) - halfway.z;
  return bottom * fmax(1.0f + 2.5f * tilt, 0.25f) +
         (float3)(1.2f, 1.9f, 2.0f) * fmax(tilt, 0.0f) * fmax(tilt, 0.0f) * 16.0f +
         (float3)(1.0f, 0.95f, 0.8f) * pown(fmax(dot(normal, halfway), 0.0f), 90);
}

float3 stone_light(global const float4* cells, int2 place) {
  const float bevel = wall_around(cells, place + 2, 2) - wall_around(cells, place - 2, 2);
  return (float3)(0.66f, 0.55f, 0.4f) * (0.94f + 0.12f * speckle(convert_float2(place)) + 0.7f * bevel);
}

kernel void shade(global const float4* cells, global uchar* display) {
  const int2 place = (int2)(get_global_id(0), get_global_id(1));
  const float3 light =
      mix(water_light(cells, place), stone_light(cells, place), smoothstep(0.1f, 0.7f, wall_around(cells, place, 1)));
  vstore3(convert_uchar3_sat(255.0f * pow(fmax(light, 0.0f), 1.0f / 2.2f)), place.y * get_global_size(0) + place.x,
          display);
}
