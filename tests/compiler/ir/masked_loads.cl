// RUN: CLEARED --assembly --isa=avx512 --width=1 --kernel=cleared
// RUN: GUARDED --assembly --isa=avx512 --width=2 --kernel=guarded

// A shuffle from memory would read the components that should be zero.
// CLEARED: vmovdq{{[au]}}32 ({{.*}}), [[LOADED:%xmm[0-9]+]] {%k{{[1-7]}}} {z}
// CLEARED: vpshufd $57, [[LOADED]],
kernel void cleared(global int4* out, global const int4* in, global const int4* keep) {
  size_t i = get_global_id(0);
  int4 kept = keep[i] > 0, value = kept ? in[i] : 0;
  out[i] = kept ? value.yzwx : 0;
}

// Here it would read for an inactive lane, and could fault.
// GUARDED-NOT: vpshufd {{.*}}({{.*}} {%k
// GUARDED: vpshufd $232, %xmm{{.*}} {%k{{[1-7]}}} {z}
// GUARDED-NOT: vpshufd {{.*}}({{.*}} {%k
kernel void guarded(global uint* out, global const long* in, global const int* keep) {
  size_t i = get_global_id(0);
  out[i] = keep[i] ? (uint)in[i] : 0;
}
