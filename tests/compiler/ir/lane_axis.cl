// RUN: CHECK --remarks --any-axis
// RUN: CLOSED --remarks --kernel=rows_first

// CHECK-LABEL: rows_first:
// CHECK-NEXT: lanes run along dimension 1
// CLOSED-NOT: lanes run along
kernel void rows_first(global float* a, int n) { a[(int)get_global_id(0) * n + (int)get_global_id(1)] *= 2; }

// CHECK-LABEL: transposes:
// CHECK-NOT: lanes run along
kernel void transposes(global float* out, global const float* in, int n) {
  int x = get_global_id(0), y = get_global_id(1);
  out[x * n + y] = in[y * n + x];
}

// CHECK-LABEL: counts_on_its_warp:
// CHECK-NOT: lanes run along
kernel void counts_on_its_warp(global float* a, volatile local float* t, int n) {
  int at = (int)get_global_id(0) * n + (int)get_global_id(1);
  t[at] = a[at];
  a[at] = t[at + n];
}
