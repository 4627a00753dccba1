// RUN: WHOLE --kernel=inside --width=8 --local-size=64
// RUN: REMARK --kernel=inside --width=8 --local-size=64 --remarks
// RUN: LANES --kernel=flagged --width=8 --local-size=64 --remarks

// WHOLE: [[END:%.*]] = call i32 @llvm.s{{add|sub}}.sat.i32
// WHOLE: icmp slt i32 %{{.*}}, [[END]]
// WHOLE: store <8 x i32>
// REMARK: one test decides this for most vectors
kernel void inside(global int* a, int n) {
  int i = get_global_id(0);
  if (i > 0 && i < n - 1) a[i] = 1;
}

// LANES-NOT: one test decides
kernel void flagged(global int* a) {
  int i = get_global_id(0);
  if (a[i] > 0) a[i] = 1;
}
