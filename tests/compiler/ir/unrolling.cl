// RUN: CHECK --after=simplify

// CHECK-LABEL: define {{.*}} @item
// CHECK-NOT: alloca
// CHECK-NOT: phi
// CHECK: ret void
kernel void a_schedule_of_words_becomes_registers(global uint* a) {
  uint w[48];
  for (int i = 0; i < 8; ++i) w[i] = a[8 * get_global_id(0) + i];
  for (int i = 8; i < 48; ++i) w[i] = w[i - 8] + (w[i - 3] >> 3 ^ w[i - 1] << 7) + w[i - 5] * w[i - 2];
  a[8 * get_global_id(0)] = w[47];
}

// CHECK-LABEL: define {{.*}} @item
// CHECK: store
// CHECK-NOT: store
// CHECK: ret void
kernel void a_huge_count_is_declined(global uint* a, int n) {
#pragma unroll 1000000
  for (int i = 0; i < n; ++i) a[get_global_id(0) + i] *= i;
}

// CHECK-LABEL: define {{.*}} @item
// CHECK-COUNT-4: store
// CHECK-NOT: store
// CHECK: ret void
kernel void only_the_huge_loop_of_a_nest_is_declined(global uint* a) {
#pragma unroll
  for (int i = 0; i < 10000; ++i) {
#pragma unroll
    for (int j = 0; j < 4; ++j) a[get_global_id(0) + 4 * i + j] *= i;
  }
}

// CHECK-LABEL: define {{.*}} @item
// CHECK-COUNT-2: call {{.*}}barrier
// CHECK-NOT: call {{.*}}barrier
// CHECK: ret void
kernel void many_barriers_stay_in_their_loop(local uint* a) {
  for (int i = 0; i < 12; ++i) {
    uint other = a[get_local_id(0) ^ 1];
    barrier(CLK_LOCAL_MEM_FENCE);
    a[get_local_id(0)] += other;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
