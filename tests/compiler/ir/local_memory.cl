// RUN: PLACED --after=memory
// RUN: UNLOCKED --width=8

// PLACED-NOT: addrspace(3) global
// PLACED: getelementptr {{.*}} ptr addrspace(3) %local_memory
// UNLOCKED-NOT: atomicrmw {{.*}} addrspace(3)
// UNLOCKED: atomicrmw add ptr addrspace(1)
// UNLOCKED-NOT: atomicrmw {{.*}} addrspace(3)
kernel void k(global int* total, global const uchar* data) {
  local int bins[256];
  bins[get_local_id(0)] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_inc(&bins[data[get_global_id(0)]]);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(total, bins[get_local_id(0)]);
}
