// RUN: CHECK --options=-cl-std=CL3.0 --width=4 --after=vectorize

// The lanes add their floats in turn, and then share one exchange.
// CHECK: attempt:
// CHECK-COUNT-4: fadd float
// CHECK-NOT: atomicrmw
// CHECK: cmpxchg
kernel void sum(global atomic_float* total, global const float* x) { atomic_fetch_add(total, x[get_global_id(0)]); }
