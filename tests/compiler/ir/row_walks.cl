// RUN: CHECK --after=vectorize --width=4 --row-multiple=4 --kernel=rows
// RUN: CHAIN --after=vectorize --width=4 --row-multiple=4 --kernel=may_overlap

// CHECK-LABEL: @region.0.wide
// CHECK-COUNT-4: load <4 x float>
kernel void rows(global float* sums, global const float* a, int n) {
  float sum = 0;
  for (int j = 0; j < n; ++j) sum += a[get_global_id(0) * n + j];
  sums[get_global_id(0)] = sum;
}

// CHAIN-LABEL: @region.0.wide
// CHAIN-NOT: load <4 x float>
kernel void may_overlap(global float* b, global const float* a, int n) {
  for (int j = 0; j < n; ++j) b[get_global_id(0) * n + j] = 2 * a[get_global_id(0) * n + j];
}
