// RUN: IDLE --after=regions --kernel=lower_half --row-multiple=32
// RUN: BUSY --after=regions --kernel=both_halves --row-multiple=32
// RUN: CORNER --remarks --kernel=corner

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

// CORNER: the first work-item that fails this test ends its row
kernel void corner(global int* a, int n, int m) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x < n && y < m) a[y * n + x] += 1;
}
