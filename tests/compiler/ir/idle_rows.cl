// RUN: IDLE --after=regions --kernel=lower_half --row-multiple=32
// RUN: BUSY --after=regions --kernel=both_halves --row-multiple=32

// IDLE: [[REST:%.*]] = icmp sge i32 %along, %n
// IDLE: zext i1 [[REST]] to i8
kernel void lower_half(local int* a, int n) {
  int l = get_local_id(0);
  if (l < n) a[l] += a[l + n];
}

// BUSY-NOT: zext i1 %{{.*}} to i8
kernel void both_halves(local int* a, local int* b, int n) {
  int l = get_local_id(0);
  if (l < n) a[l] += a[l + n];
  b[l] = 0;
}
