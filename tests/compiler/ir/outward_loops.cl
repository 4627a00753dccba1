// RUN: CHECK --remarks

// CHECK-LABEL: grid_stride:
// CHECK: an iteration at a time
kernel void grid_stride(global float* y, int n) {
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) y[i] *= 2;
}

// CHECK-LABEL: neighbours:
// CHECK-NOT: an iteration at a time
kernel void neighbours(global float* y, global const float* x, int n) {
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += x[get_global_id(0) + k];
  y[get_global_id(0)] = sum;
}

// CHECK-LABEL: rows_share_loads:
// CHECK-NOT: an iteration at a time
kernel void rows_share_loads(global float* c, global const float* a, global const float* b, int n) {
  int x = get_global_id(0), y = get_global_id(1);
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[y * n + k] * b[k * n + x];
  c[y * n + x] = sum;
}

// CHECK-LABEL: columns:
// CHECK: an iteration at a time
kernel void columns(global float* a, int n) {
  for (int k = 0; k < n; ++k) a[k * n + get_global_id(0)] *= 2;
}

// CHECK-LABEL: guarded_columns:
// CHECK-NOT: an iteration at a time
kernel void guarded_columns(global float* a, int n) {
  if (get_global_id(0) >= n) return;
  for (int k = 0; k < n; ++k) a[k * n + get_global_id(0)] *= 2;
}
