kernel void mandelbrot(global int* out, int n, int limit) {
  int x = get_global_id(0), y = get_global_id(1);
  float cr = -2.0f + 2.5f * x / n, ci = -1.25f + 2.5f * y / n, zr = 0.0f, zi = 0.0f;
  int steps = 0;
  while (steps < limit && zr * zr + zi * zi <= 4.0f) {
    float t = zr * zr - zi * zi + cr;
    zi = 2.0f * zr * zi + ci;
    zr = t;
    ++steps;
  }
  out[y * n + x] = steps;
}

// Light gathered along the ray from each pixel to the sun; rays differ in length.
kernel void god_rays(global float4* out, global const float4* in, int n, int sun_x, int sun_y) {
  int x = get_global_id(0), y = get_global_id(1);
  int steps = max(abs(sun_x - x), abs(sun_y - y)) / 8;
  float4 sum = in[y * n + x];
  float weight = 0.1f;
  for (int s = 1; s <= steps; ++s) {
    float t = s / 64.0f;
    int sx = x + (int)((sun_x - x) * t), sy = y + (int)((sun_y - y) * t);
    float4 c = in[sy * n + sx];
    if (c.w > 0.5f) sum += c * weight;
    weight *= 0.96f;
  }
  out[y * n + x] = sum;
}

// A rare, costly branch beside a common, cheap one.
kernel void rare_branch(global float* y, global const float* x) {
  size_t i = get_global_id(0);
  float v = x[i];
  if (v > 0.98f) {
    for (int k = 0; k < 20; ++k) v = cos(v);
  } else {
    v = v * v + 1.0f;
  }
  y[i] = v;
}

kernel void spmv_csr(global float* y, global const int* start, global const int* column, global const float* value,
                     global const float* x) {
  int row = get_global_id(0);
  float sum = 0.0f;
  for (int k = start[row]; k < start[row + 1]; ++k) sum += value[k] * x[column[k]];
  y[row] = sum;
}

kernel void lower_bound(global int* out, global const int* sorted, int n, global const int* keys) {
  int i = get_global_id(0), low = 0, high = n, key = keys[i];
  while (low < high) {
    int middle = (low + high) / 2;
    if (sorted[middle] < key)
      low = middle + 1;
    else
      high = middle;
  }
  out[i] = low;
}
