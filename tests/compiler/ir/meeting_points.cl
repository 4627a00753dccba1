// RUN: CHECK --after=regions

// Six barriers make seven regions, and the paths from them meet twice.
// CHECK: define {{.*}} @region.8(
// CHECK-NOT: @region.9
#define STEP(i)                   \
  if (steps >> (i) & 1) {         \
    a[get_local_id(0)] += i;      \
    barrier(CLK_LOCAL_MEM_FENCE); \
  }                               \
  out[get_global_id(0) + 100 * (i)] = a[i];
kernel void k(global int* out, local int* a, int steps) { STEP(1) STEP(2) STEP(3) STEP(4) STEP(5) STEP(6) }
