// RUN: PRIVATE --after=memory --kernel=counts --disjoint --known=0,1024
// RUN: SHARED --after=memory --kernel=counts --known=0,1024
// RUN: SHARED --after=memory --kernel=counts --disjoint
// RUN: SHARED --after=memory --kernel=publishes --disjoint --known=0,1024
// RUN: SHARED --after=memory --kernel=takes_a_ticket --disjoint --known=0,1024

// PRIVATE: atomicrmw {{.*}}add ptr addrspace(3)
// SHARED-NOT: atomicrmw {{.*}} addrspace(3)
// SHARED: atomicrmw {{.*}}add ptr addrspace(1)
kernel void counts(global int* bins, global const uchar* data) { atomic_inc(&bins[data[get_global_id(0)]]); }

kernel void publishes(global int* bins, global const uchar* data, volatile global int* done) {
  atomic_inc(&bins[data[get_global_id(0)]]);
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  *done = 1;
}

kernel void takes_a_ticket(global int* next, global int* out) { out[atomic_inc(next)] = get_global_id(0); }
