// An emulator on x86 keeps x86's order, so only the instructions can show that Arm's would be right.
// RUN: CHECK --assembly --options=-cl-std=CL3.0 --isa=armv8.2 --local-size=8 --width=8
// RUN: CHECK --assembly --options=-cl-std=CL3.0 --isa=armv8.2 --local-size=1 --width=1
// RUN: OLD --assembly --options=-cl-std=CL3.0 --isa=armv8.0 --local-size=1 --width=1

// The last group to finish reads what all the others wrote before their barriers.
// CHECK-LABEL: weft.last_group:
// CHECK: ldaddal
// OLD-LABEL: weft.last_group:
// OLD: ldaxr
// OLD: stlxr
kernel void last_group(global int* sums, global int* done) {
  sums[get_global_id(0) + 1] = 1;
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) == 0 && atomic_inc(done) == get_num_groups(0) - 1) sums[0] = sums[9];
}

// The host or another kernel may be watching the count.
// CHECK-LABEL: weft.announce:
// CHECK: ldaddal
kernel void announce(global int* data, global int* done) {
  data[get_global_id(0)] = 1;
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) == 0) atomic_inc(done);
}

// CHECK-LABEL: weft.unlock:
// CHECK: swpal
kernel void unlock(global int* data, global int* lock) {
  *data = 1;
  atomic_xchg(lock, 0);
}

// CHECK-LABEL: weft.lock:
// CHECK: casal
kernel void lock(global int* data, global int* lock) {
  while (atomic_cmpxchg(lock, 0, 1) != 0);
  ++*data;
}

// CHECK-LABEL: weft.volatile_sender:
// CHECK: dmb ish{{$}}
// CHECK: str
kernel void volatile_sender(global int* data, volatile global int* flag) {
  *data = 1;
  *flag = 1;
}

// CHECK-LABEL: weft.volatile_receiver:
// CHECK: dmb ishld
kernel void volatile_receiver(global int* data, volatile global int* flag) {
  while (*flag == 0);
  data[0] = data[1];
}

// CHECK-LABEL: weft.c11:
// CHECK: ldapr
// CHECK: stlr
// CHECK: ldar
// OLD-LABEL: weft.c11:
// OLD: ldar
// OLD: stlr
// OLD: ldar
kernel void c11(global atomic_int* a, global int* out) {
  atomic_store_explicit(a + 1, atomic_load_explicit(a, memory_order_acquire), memory_order_release);
  *out = atomic_load(a + 2);
}

// CHECK-LABEL: weft.full_fence:
// CHECK: dmb ish{{$}}
kernel void full_fence(global int* own, global int* other) {
  *own = 1;
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  own[1] = *other;
}

// CHECK-LABEL: weft.fence_before_a_count:
// CHECK: dmb ish{{$}}
// CHECK: ldadd
kernel void fence_before_a_count(global int* data, global atomic_int* done) {
  *data = 1;
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_device);
  atomic_fetch_add_explicit(done, 1, memory_order_relaxed);
}

// CHECK-LABEL: weft.wide_barrier:
// CHECK: dmb ish{{$}}
kernel void wide_barrier(global int* box) {
  *box = 20;
  work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_device);
  box[1] = *box;
}

// These need no order between threads.
// CHECK-LABEL: weft.histogram:
// CHECK-NOT: {{dmb|ldadda|ldaddl}}
kernel void histogram(global int* bins, global const int* keys) { atomic_inc(bins + keys[get_global_id(0)]); }

// CHECK-LABEL: weft.within_a_group:
// CHECK-NOT: dmb
kernel void within_a_group(global int* out, volatile local int* shared) {
  shared[get_local_id(0)] = out[get_global_id(0)];
  mem_fence(CLK_LOCAL_MEM_FENCE);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  out[get_global_id(0)] = shared[0];
}

// Another thread that finds the race checker's stamp must find the value too.
// RUN: STAMPS --assembly --options=-cl-std=CL3.0 --isa=armv8.2 --check=races --kernel=same_value
// STAMPS-DAG: dmb ish{{$}}
// STAMPS-DAG: dmb ishld
kernel void same_value(global int* changed, global const int* at) { changed[at[get_global_id(0)]] = 1; }
