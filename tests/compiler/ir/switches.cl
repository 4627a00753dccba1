// RUN: CHECK --after=simplify

// CHECK-LABEL: define {{.*}} @item
// CHECK-NOT: switch i32
// CHECK: ret void
kernel void cases_that_differ_in_constants_become_one(global uint* a, global const uint* which) {
  uint x = a[get_global_id(0)];
#define CASE(n)                              \
  case n:                                    \
    x = x * (n * n * n + 3) + (n * 77 ^ 21); \
    break;
#define CASES(n) CASE((n)) CASE((n + 1)) CASE((n + 2)) CASE((n + 3))
  switch (which[get_global_id(0)] % 16) { CASES(0) CASES(4) CASES(8) CASES(12) }
  a[get_global_id(0)] = x;
}

// CHECK-LABEL: define {{.*}} @item
// CHECK: call float @llvm.fma
// CHECK-NOT: call float @llvm.fma
// CHECK: ret void
kernel void so_do_cases_that_load(global float* out, global const float* in, global const int* which) {
  int i = get_global_id(0);
  float x = in[i];
#undef CASE
#define CASE(n)                     \
  case n:                           \
    x = x * (n * 0.5f) + in[i + n]; \
    break;
  switch (which[i]) { CASES(0) CASES(4) }
  out[i] = x;
}
