// RUN: CHECK --width=1

// CHECK: load <8 x float>, ptr addrspace(1) %{{.*}}, align 8
// CHECK: store <8 x float> %{{.*}}, ptr addrspace(1) %{{.*}}, align 8
kernel void k(global float8* a) { a[get_global_id(0)] *= 2; }
