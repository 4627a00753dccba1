// RUN: ONCE --kernel=restricted --width=8 --row-multiple=8
// RUN: ONCE --kernel=plain --width=8 --row-multiple=8 --disjoint
// RUN: TWICE --kernel=plain --width=8 --row-multiple=8

// ONCE-COUNT-1: load <8 x float>
// ONCE-NOT: load <8 x float>
// TWICE-COUNT-2: load <8 x float>
#define BODY                   \
  size_t i = get_global_id(0); \
  a[i] = b[i] * 2;             \
  c[i] = b[i] + 1;
kernel void restricted(global float* restrict a, global const float* restrict b, global float* restrict c){BODY} kernel
    void plain(global float* a, global const float* b, global float* c) {
  BODY
}
