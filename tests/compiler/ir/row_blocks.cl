// RUN: CHECK --width=8 --row-multiple=8 --rows=3
// RUN: STREAMS --width=8 --row-multiple=8 --rows=3 --streams

// One load of b serves three rows.
// CHECK-LABEL: define void @weft.k
// CHECK: [[B:%[0-9]+]] = load <8 x float>
// CHECK-COUNT-3: @llvm.fma.v8f32({{.*}}[[B]],
// STREAMS-LABEL: define void @weft.k
// STREAMS-COUNT-3: !nontemporal
kernel void k(global float* c, global const float* a, global const float* b, int n) {
  int x = get_global_id(0), y = get_global_id(1);
  if (y >= n) return;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[y * n + k] * b[k * n + x];
  c[y * n + x] = sum;
}
