// RUN: NEW --assembly --options=-cl-std=CL3.0 --isa=armv8.2 --row-multiple=16 --disjoint
// RUN: OLD --assembly --options=-cl-std=CL3.0 --isa=armv8.0 --row-multiple=16 --disjoint --tune=neoverse-v2
// RUN: NO_EXTENSION --assembly --options=-cl-std=CL3.0 --isa=armv8.0 --tune=neoverse-v2
// RUN: NO_SVE --assembly --options=-cl-std=CL3.0 --isa=armv8.2 --tune=neoverse-v2

// NO_EXTENSION-NOT: {{ldadd|ldapr|dot\sv|fadd.*8h|eor3|ptrue|z[0-9]+\.}}
// NO_SVE-NOT: {{eor3|ptrue|z[0-9]+\.}}
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// NEW-LABEL: weft.fused:
// NEW: fmla v{{[0-9]+}}.4s
// OLD-LABEL: weft.fused:
// OLD: fmla v{{[0-9]+}}.4s
kernel void fused(global float* y, global const float* x, float a, int n) {
  int i = get_global_id(0);
  if (i < n) y[i] = a * x[i] + y[i];
}

// NEW-LABEL: weft.pairs:
// NEW: ld2 {
// NEW: st2 {
kernel void pairs(global float2* v) {
  const float2 z = v[get_global_id(0)];
  v[get_global_id(0)] = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y);
}

// NEW-LABEL: weft.triples:
// NEW: ld3 {
kernel void triples(global float* grey, global const float* colours) {
  const float3 colour = vload3(get_global_id(0), colours);
  grey[get_global_id(0)] = colour.x * colour.y + colour.z;
}

// NEW-LABEL: weft.quadruples:
// NEW: ld4 {
// NEW: st4 {
kernel void quadruples(global float4* v) {
  const float4 p = v[get_global_id(0)];
  v[get_global_id(0)] = p / (p.x + p.y + p.z + p.w);
}

// NEW-LABEL: weft.halves:
// NEW: fadd v{{[0-9]+}}.8h
// OLD-LABEL: weft.halves:
// OLD: fcvtl
kernel void halves(global half* y, global const half* x) { y[get_global_id(0)] += x[get_global_id(0)]; }

// NEW-LABEL: weft.dots:
// NEW-DAG: udot v{{[0-9]+}}.4s
// NEW-DAG: sdot v{{[0-9]+}}.4s
kernel void dots(global uint* a, global const char4* b, global const char4* c) {
  const size_t i = get_global_id(0);
  a[i] = dot_4x8packed_uu_uint(a[i], 0x01020304) ^ dot(b[i], c[i]) ^ i;
}

// NEW-LABEL: weft.counts:
// NEW: ldadd
// OLD-LABEL: weft.counts:
// OLD: ldxr
kernel void counts(global int* bins, global const int* keys) { atomic_inc(bins + keys[get_global_id(0)]); }

// NEW-LABEL: weft.times:
// NEW: mrs {{.*}}CNTVCT_EL0
kernel void times(global ulong* now) { *now = clock_read_device(); }

// RUN: EXACT --assembly --options=-cl-std=CL3.0 --isa=armv8.2 --width=1 --kernel=nearly_the_same
// EXACT-NOT: {{fnmadd|fminnm|scvtf.*#}}
kernel void nearly_the_same(global float* x, global half* h, int n) {
  x[0] = -fma(x[1], x[2], x[3]);
  x[9] = x[5] < 0 ? x[5] : 0;
  *h = (half)n / 16;
}
