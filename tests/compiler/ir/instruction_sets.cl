// RUN: SSE41 --assembly --isa=sse4.1
// RUN: AVX --assembly --isa=avx
// RUN: AVX2 --assembly --isa=avx2
// RUN: AVX512 --assembly --isa=avx512
// RUN: AVX512 --assembly --isa=avx512 --tune=skylake-avx512
// RUN: NO_VEX --assembly --isa=sse4.1 --tune=znver4
// RUN: NO_AVX2 --assembly --isa=avx --tune=znver4

// SSE41-DAG: {{[[:space:]]}}mulps {{.*}}%xmm
// SSE41-DAG: {{[[:space:]]}}roundps
// AVX: vmulps {{.*}}%ymm
// AVX2: vfmadd{{[0-9]+}}ps {{.*}}%ymm
// AVX512-DAG: vfmadd{{[0-9]+}}ps {{.*}}%zmm
// AVX512-DAG: vmovups %zmm{{[0-9]+}}, {{.*}} {%k{{[1-7]}}}
// NO_VEX-NOT: {{^[[:space:]]v[a-z]+|popcnt|tzcnt}}
// NO_AVX2-NOT: {{vfmadd|vpbroadcast|%zmm}}
kernel void k(global float* y, global const float* x, float a, int n) {
  int i = get_global_id(0);
  if (i < n) y[i] = a * x[i] + floor(y[i]);
}
