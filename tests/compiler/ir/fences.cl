// RUN: CHECK --options=-cl-std=CL3.0 --disjoint --local-size=1 --width=1

// CHECK-LABEL: define void @weft.store_then_load
// CHECK: store i32 1
// CHECK-NEXT: fence seq_cst
kernel void store_then_load(global int* own, global int* other) {
  *own = 1;
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  own[1] = *other;
}

// CHECK-LABEL: define void @weft.local_fence
// CHECK-NOT: fence seq_cst
kernel void local_fence(local int* a) {
  *a = 1;
  mem_fence(CLK_LOCAL_MEM_FENCE);
}

// CHECK-LABEL: define void @weft.wide_barrier
// CHECK: store i32 20
// CHECK: fence release
// CHECK: fence acquire
// CHECK: load i32, ptr addrspace(1)
kernel void wide_barrier(global int* box) {
  *box = 20;
  work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_device);
  box[1] = *box;
}

// Relaxed atomics alone would let the count stay in a register.
// CHECK-LABEL: define void @weft.lock_without_fences
// CHECK: atomicrmw or
// CHECK: load i32, ptr addrspace(1)
// CHECK: store i32
// CHECK: atomicrmw add
kernel void lock_without_fences(global int* lock, int n) {
  for (int k = 0; k < n; ++k) {
    const int own = atomic_inc(lock);
    while (atomic_or(lock + 1, 0) != own);
    ++lock[2];
    atomic_inc(lock + 1);
  }
}
