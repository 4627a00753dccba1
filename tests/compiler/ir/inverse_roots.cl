// RUN: AVX2 --assembly --isa=avx2 --row-multiple=16
// RUN: AVX512 --assembly --isa=avx512 --row-multiple=16
// RUN: AVX512 --assembly --isa=avx512 --width=1

// AVX2-NOT: rsqrt14
// AVX2: vsqrtps
// AVX2-NOT: rsqrt14
// AVX512-DAG: vrsqrt14ps
// AVX512-DAG: vrsqrt14pd
kernel void k(global float* x, global double* y) {
  int i = get_global_id(0);
  x[i] = rsqrt(x[i]);
  y[i] = rsqrt(y[i]);
}
