// RUN: TAPS --kernel=taps --width=8 --row-multiple=8
// RUN: WALK --kernel=column --width=8 --row-multiple=8
// RUN: HUGE --kernel=column --width=1 --huge
// RUN: HUGE --kernel=skips --width=1

// Indices that may wrap still give whole vectors, a constant distance apart.
// TAPS: load <8 x float>, ptr addrspace(1) [[FIRST:%[0-9]+]]
// TAPS-NEXT: [[SECOND:%[0-9]+]] = getelementptr i8, ptr addrspace(1) [[FIRST]], i64 8
// TAPS-NEXT: load <8 x float>, ptr addrspace(1) [[SECOND]]
kernel void taps(global float* out, global const float* in, int pitch) {
  int i = get_global_id(1) * pitch + get_global_id(0);
  out[i] = in[i - 1] + in[i + 1];
}

// WALK: [[AT:%[0-9]+]] = getelementptr i8, ptr addrspace(1) %{{.*}}, i64 %walked
// WALK-NEXT: load <8 x float>, ptr addrspace(1) [[AT]]
// HUGE-NOT: %walked
kernel void column(global float* out, global const float* in, int n) {
  int x = get_global_id(0);
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += in[k * n + x];
  out[x] = sum;
}

// The index may wrap between two accesses that are several iterations apart.
kernel void skips(global float* out, int step, int n) {
  for (int k = 0; k < n; ++k) {
    if (k * step >= 0 && k * step < n) out[k * step] += 1;
  }
}
