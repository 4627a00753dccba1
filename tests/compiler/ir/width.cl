// RUN: CHECK --remarks --row-multiple=64
// RUN: QUICK --remarks --row-multiple=64 --quick

// QUICK: one_long_chain: width 32
// CHECK: one_long_chain: width 32 (several registers)
kernel void one_long_chain(global float* a, int n) {
  float x = a[get_global_id(0)];
  for (int i = 0; i < n; ++i) x = x * x + 0.25f;
  a[get_global_id(0)] = x;
}

// CHECK: chases_pointers: width 1 (too much would be done one lane at a time)
kernel void chases_pointers(global int* out, global const int* next) {
  int at = get_global_id(0);
  while (next[at] >= 0) at = next[next[at]];
  out[get_global_id(0)] = at;
}

// CHECK: takes_a_lock: width 1 (a loop may wait for another work-item)
kernel void takes_a_lock(volatile global int* lock, global int* total) {
  while (atomic_xchg(lock, 1)) {
  }
  ++*total;
  atomic_xchg(lock, 0);
}

// QUICK: long_to_compile: width 1 (baseline code
// CHECK: long_to_compile: width {{8|16}}
kernel void long_to_compile(global float* a) {
  float x = a[get_global_id(0)];
#pragma unroll
  for (int i = 0; i < 2000; ++i) x = x * x + i;
  a[get_global_id(0)] = x;
}

// CHECK: gives_a_hint: width 4 (as the kernel hints)
__attribute__((intel_vec_len_hint(4))) kernel void gives_a_hint(global float* a) { a[get_global_id(0)] *= 2; }
