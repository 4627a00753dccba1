// RUN: CHECK --remarks --width=8
// RUN: GUESSED --kernel=clamped_taps --width=8 --row-multiple=8
// RUN: SWAPPED --kernel=butterfly --width=8 --row-multiple=8

// CHECK-LABEL: regular:
// CHECK-NOT: {{gather|scatter}}
kernel void regular(global float4* y, global const uchar* rgb, global const float* x, int n) {
  int i = get_global_id(0);
  y[i] = (float4)(rgb[3 * i], rgb[3 * i + 2], x[n - i], x[i / n * 1000 + i % n]);
}

// One test, and then three whole vectors.
// CHECK-LABEL: clamped_taps:
// CHECK-NOT: gather
// GUESSED: load <8 x float>
// GUESSED-NOT: br
// GUESSED: load <8 x float>
// GUESSED-NOT: br
// GUESSED: load <8 x float>
kernel void clamped_taps(global float* y, global const float* x, int n) {
  int i = get_global_id(0);
  y[i] = x[clamp(i - 1, 0, n)] + x[min(i + 1, n)] + x[(i + 2) % n];
}

// CHECK-LABEL: butterfly:
// SWAPPED: [[RUN:%.*]] = load <8 x float>
// SWAPPED: shufflevector <8 x float> [[RUN]], <8 x float> poison, <8 x i32> <i32 2, i32 3, i32 0, i32 1,
kernel void butterfly(global float* y, local const float* x) { y[get_global_id(0)] = x[(int)get_local_id(0) ^ 2]; }

// CHECK-LABEL: irregular:
// CHECK-NEXT: <source>:[[# @LINE + 3]]:17: gather: the index depends on data loaded at line [[# @LINE + 3]]
// CHECK-NEXT: <source>:[[# @LINE + 3]]:29: scatter: neighbouring work-items are 400 bytes apart
kernel void irregular(global float* y, global const float* x, global const int* where) {
  float value = x[where[get_global_id(0)]];
  y[100 * get_global_id(0)] = value;
}
