// RUN: CHECK --remarks --width=8 --disjoint --options=-cl-std=CL3.0
// The loops that do wait are run by tests/kernels/locks_test.cpp. None of these may cost a kernel its vectors.

// CHECK: takes_a_lock: width 1 (a loop may wait
kernel void takes_a_lock(volatile global int* lock) { while (atomic_cmpxchg(lock, 0, 1)); }

// CHECK: reads_again: width 8
kernel void reads_again(volatile global float* sum, global const float* x) {
  union {
    uint bits;
    float real;
  } old, next;
  do {
    old.real = *sum;
    next.real = old.real + x[get_global_id(0)];
  } while (atomic_cmpxchg((volatile global uint*)sum, old.bits, next.bits) != old.bits);
}

void add(volatile global float* sum, float x) {
  float found = *sum, expected;
  do {
    expected = found;
    found = as_float(atomic_cmpxchg((volatile global int*)sum, as_int(expected), as_int(expected + x)));
  } while (found != expected);
}

// CHECK: retries_within_a_loop: width 8
kernel void retries_within_a_loop(global float* sums, global const int* starts) {
  for (int k = starts[get_global_id(0)]; k < starts[get_global_id(0) + 1]; ++k) add(sums + k % 7, k);
}

// CHECK: may_give_up: width 8
kernel void may_give_up(global atomic_float* most, global const float* x) {
  for (int k = get_global_id(0); k < 1000; k += 7) {
    float old = atomic_load(most);
    while (old < x[k] && !atomic_compare_exchange_weak(most, &old, x[k]));
  }
}

// CHECK: claims_without_waiting: width 8
kernel void claims_without_waiting(global int* visited, global const int* edges, global int* queue, global int* end) {
  for (int k = edges[get_global_id(0)]; k < edges[get_global_id(0) + 1]; ++k) {
    if (atomic_cmpxchg(visited + edges[k], 0, 1) == 0) queue[atomic_inc(end)] = k;
  }
}

// CHECK: waits_for_another_group: width 8
kernel void waits_for_another_group(volatile global int* sums, global int* out) {
  local int before;
  if (get_local_id(0) == 0) {
    while ((before = sums[get_group_id(0)]) == 0);
    sums[get_group_id(0) + 1] = before + 1;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(out, before);
}
