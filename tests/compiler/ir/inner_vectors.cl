// RUN: TASK --assembly --kernel=task --width=1
// RUN: SUM --after=simplify --kernel=sums --disjoint

// TASK: vpslld {{.*}}ymm
kernel void task(global uint* out, global const uint* in, int n) {
  for (int i = 0; i < n; ++i) out[i] = in[i] ^ in[i] << 13;
}

// SUM: phi float
kernel void sums(global float* out, global const float* in, int n) {
  for (int i = 0; i < n; ++i) out[4 * get_global_id(0)] += in[i];
}
