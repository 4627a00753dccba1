// RUN: OLD --assembly --isa=sse4.1 --row-multiple=8
// RUN: NEW --assembly --isa=avx2 --row-multiple=8

// OLD-NOT: hf2
// OLD: mulps
// OLD-NOT: {{hf2|hfsf2}}
// NEW: vcvtph2ps
kernel void k(global half* a) {
  int i = get_global_id(0);
  vstore_half(vload_half(i, a) * 3, i, a);
}
