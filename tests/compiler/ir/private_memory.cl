// RUN: ENCLOSED --kernel=enclosed --width=8 --row-multiple=8
// RUN: LET_OUT --kernel=let_out --width=8 --row-multiple=8 --remarks

// ENCLOSED-NOT: alloca [500 x float]
// ENCLOSED: store <8 x float> %{{.*}}, ptr %
// ENCLOSED: load <8 x float>, ptr %
kernel void enclosed(global float* a, int n) {
  float row[500];
  for (int i = 0; i < n; ++i) row[i] = a[get_global_id(0)] * i;
  a[get_global_id(0)] = row[n / 2];
}

__attribute__((noinline)) void fill(float* row, int n) {
  for (int i = 0; i < n; ++i) row[i] = i;
}

// LET_OUT: gather: neighbouring work-items are 2000 bytes apart
kernel void let_out(global float* a, int n) {
  float row[500];
  fill(row, n);
  a[get_global_id(0)] = row[n / 2];
}
