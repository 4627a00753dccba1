kernel void convolve(global float* out, global const float* in, constant float* taps, int radius, int width,
                     int height) {
  int x = get_global_id(0), y = get_global_id(1);
  float sum = 0.0f;
  for (int dy = -radius; dy <= radius; ++dy)
    for (int dx = -radius; dx <= radius; ++dx) {
      int sx = clamp(x + dx, 0, width - 1), sy = clamp(y + dy, 0, height - 1);
      sum += in[sy * width + sx] * taps[(dy + radius) * (2 * radius + 1) + dx + radius];
    }
  out[y * width + x] = sum;
}

kernel void heat3d_fp64(global double* out, global const double* in, int n) {
  int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  int i = (z * n + y) * n + x;
  if (x == 0 || y == 0 || z == 0 || x == n - 1 || y == n - 1 || z == n - 1) {
    out[i] = in[i];
    return;
  }
  out[i] = 0.4 * in[i] + 0.1 * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n]);
}

// One Lax-Friedrichs step on a periodic grid; a cell is (height, x momentum, y momentum).
float3 flux_x(float3 q) { return (float3)(q.y, q.y * q.y / q.x + 4.9f * q.x * q.x, q.y * q.z / q.x); }
float3 flux_y(float3 q) { return (float3)(q.z, q.y * q.z / q.x, q.z * q.z / q.x + 4.9f * q.x * q.x); }

kernel void shallow_water(global float4* out, global const float4* in, int n, float dt) {
  int x = get_global_id(0), y = get_global_id(1);
  float3 west = in[y * n + (x + n - 1) % n].xyz, east = in[y * n + (x + 1) % n].xyz;
  float3 south = in[(y + n - 1) % n * n + x].xyz, north = in[(y + 1) % n * n + x].xyz;
  float3 flow = flux_x(east) - flux_x(west) + flux_y(north) - flux_y(south);
  out[y * n + x] = (float4)(0.25f * (west + east + south + north) - 0.5f * dt * flow, 0.0f);
}
