// RUN: CHECK --after=vectorize --width=8 --row-multiple=8

__attribute__((noinline)) float ease(float x, float power) { return x < 0.5f ? x * x : power - x; }

// CHECK-DAG: call { <8 x float> } @cl.ease.wide.vu(<8 x i1> splat (i1 true), <8 x float> %{{.*}}, float 3.0
// CHECK-DAG: call { <8 x float> } @cl.ease.masked.vv(<8 x i1> %
kernel void k(global float* a) {
  float x = ease(a[get_global_id(0)], 3);
  a[get_global_id(0)] = x > 1 ? ease(x, x) : x;
}
