// RUN: CARRIED --after=regions --kernel=carried --width=8 --row-multiple=8
// RUN: RETIRED --after=regions --kernel=retired --width=8 --row-multiple=8

// The address is recomputed, the group's value is an added parameter, and the work-item's is loaded.
// CARRIED-LABEL: define {{.*}} @region.0
// CARRIED: store float %{{.*}}, ptr %
// CARRIED-LABEL: define {{.*}} @region.1({{.*}}, ptr %{{[0-9]+}}, float %{{[0-9]+}})
// CARRIED-DAG: add nuw nsw i32 %origin.x, %along
// CARRIED-DAG: load float, ptr %
// CARRIED-NOT: __weft_barrier
// CARRIED: ret void
kernel void carried(global float* a, global const float* b) {
  global float* own = a + get_global_id(0);
  float mine = *own, ours = b[get_group_id(0)];
  barrier(CLK_GLOBAL_MEM_FENCE);
  *own = mine + ours;
}

// RETIRED-LABEL: define {{.*}} @region.1
// RETIRED: [[WAITING:%.*]] = load i32, ptr %
// RETIRED: icmp eq i32 [[WAITING]], 1
kernel void retired(global float* a, int n) {
  if (get_global_id(0) >= n) return;
  barrier(CLK_GLOBAL_MEM_FENCE);
  a[get_global_id(0)] = 1;
}
