// RUN: CHECK --after=inline

__attribute__((noinline)) int kept(int x) { return x * x; }
__attribute__((noinline)) int asks_for_its_id() { return get_global_id(0); }
int plain(int x) { return x + 7; }

// CHECK-LABEL: define {{.*}} @cl.k
// CHECK-NOT: @cl.asks_for_its_id
// CHECK: @_Z13get_global_idj
// CHECK-NOT: @cl.plain
// CHECK: call {{.*}} @cl.kept
kernel void k(global int* a) { a[0] = kept(plain(asks_for_its_id())); }
