// RUN: SEEN --after=simplify --options=-cl-std=CL3.0 --kernel=seen
// RUN: HIDDEN --after=simplify --options=-cl-std=CL3.0 --kernel=hidden

// SEEN-LABEL: define {{.*}} @item
// SEEN-NOT: icmp ult i64 {{.*}}.bytes
// SEEN: ret void
kernel void seen(global int* a) { a[0] = to_local((int*)a) != 0; }

// HIDDEN: icmp ult i64 %{{.*}}, %local_arguments.bytes
kernel void hidden(global int* a, local int* b, int which) { a[0] = to_local(which ? (int*)a : (int*)b) != 0; }
