// RUN: WHOLE --kernel=inside --width=8 --local-size=64
// RUN: REMARK --kernel=inside --width=8 --local-size=64 --remarks
// RUN: LANES --kernel=flagged --width=8 --local-size=64

// WHOLE-NOT: icmp eq i8 %{{.*}}, -1
// WHOLE: store <8 x i32>
// WHOLE-NOT: icmp eq i8 %{{.*}}, -1
// REMARK: one test decides this for most vectors
kernel void inside(global int* a, int n) {
  int i = get_global_id(0);
  if (i > 0 && i < n - 1) a[i] = 1;
}

// LANES: icmp eq i8 %{{.*}}, -1
kernel void flagged(global int* a) {
  int i = get_global_id(0);
  if (a[i] > 0) a[i] = 1;
}
