// RUN: NARROW --width=16 --local-size=16,16
// RUN: WIDE --width=16 --local-size=64,8

// NARROW: [[AHEAD:%.*]] = getelementptr i8, ptr addrspace(1) %{{.*}}, i64 128
// NARROW: @llvm.prefetch.p1(ptr addrspace(1) [[AHEAD]]
// WIDE-NOT: @llvm.prefetch
kernel void k(global float* out, global const float* in, local float* tile, int n) {
  int own = get_local_id(1) * get_local_size(0) + get_local_id(0), i = get_global_id(1) * n + get_global_id(0);
  tile[own] = in[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[i] = tile[own / 2];
}
