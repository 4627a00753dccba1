// Ways of writing a kernel in which neighbours along dimension 0 of one group do not make good vectors.

kernel void swapped_dimensions(global float* out, global const float* in, int width) {
  int at = get_global_id(0) * width + get_global_id(1);
  out[at] = 2 * in[at] + 1;
}

kernel void flat_grid(global float* out, global const float* in, int width) {
  int x = get_global_id(0) % width, y = get_global_id(0) / width;
  out[y * width + x] = in[y * width + x] - in[y * width + max(x - 1, 0)];
}

float iterate(float x) {
  for (int step = 0; step < 50; ++step) x = 0.3f * x * x + 0.1f;
  return x;
}

kernel void groups_of_one(global float* out, global const float* in) {
  out[get_group_id(0)] = iterate(in[get_group_id(0)]);
}

__attribute__((noinline)) float iterate_apart(float x) { return iterate(x); }

kernel void kept_call(global float* out, global const float* in) {
  out[get_global_id(0)] = iterate_apart(in[get_global_id(0)]);
}

kernel void own_row(global float* out, global const float* matrix, global const float* vector, int width) {
  float sum = 0;
  for (int j = 0; j < width; ++j) sum += matrix[get_global_id(0) * width + j] * vector[j];
  out[get_global_id(0)] = sum;
}

kernel void own_stretch(global float* out, global const float* in, int length) {
  int first = get_global_id(0) * length;
  for (int i = first; i < first + length; ++i) out[i] = sqrt(in[i]) + 1;
}

kernel void single_task(global uint* out, global const uint* in, int length) {
  for (int i = 0; i < length; ++i) out[i] = in[i] * in[i] ^ in[i] >> 7;
}

kernel void long_vectors(global uint16* out, global const uint16* in) {
  uint16 x = in[get_global_id(0)];
  for (int round = 0; round < 16; ++round) x = rotate(x, (uint16)(7)) + min(x, (uint16)(1U << 30));
  out[get_global_id(0)] = x;
}

kernel void sum_in_memory(global float4* sums, global const float* in, int count) {
  int i = get_global_id(0);
  if (i >= count) return;
  for (int j = 0; j < 256; ++j) {
    sums[i].x += in[i] * in[j];
    sums[i].y += in[j];
  }
}

kernel void inverse_roots(global double* out, global const double* in) {
  double x = in[get_global_id(0)], sum = 0;
  for (int j = 1; j <= 32; ++j) sum += rsqrt(x + j);
  out[get_global_id(0)] = sum;
}

kernel void uncommon_math(global float* out, global const float* in) {
  float x = in[get_global_id(0)];
  out[get_global_id(0)] = asin(x) + atan2(x, 0.5f) + tanh(x) + cbrt(x) + log1p(x);
}

#define CASE(n)                  \
  case n:                        \
    x = x * (2 * n + 3) + n * n; \
    break;
#define CASES(n) CASE((n)) CASE((n + 1)) CASE((n + 2)) CASE((n + 3))

kernel void large_switch(global uint* out, global const uint* in) {
  uint x = in[get_global_id(0)];
  for (int step = 0; step < 8; ++step) {
    switch (x >> 27) { CASES(0) CASES(4) CASES(8) CASES(12) CASES(16) CASES(20) CASES(24) CASES(28) }
  }
  out[get_global_id(0)] = x;
}

kernel void float_bins(volatile global float* bins, global const int* which, global const float* weights) {
  volatile global float* bin = bins + which[get_global_id(0)];
  float seen, sum;
  do {
    seen = *bin;
    sum = seen + weights[get_global_id(0)];
  } while (atomic_cmpxchg((volatile global int*)bin, as_int(seen), as_int(sum)) != as_int(seen));
}
