// RUN: CHECK --remarks --merge-groups --local-size=2
// RUN: APART --remarks --merge-groups --local-size=3
// RUN: APART --remarks --merge-groups --local-size=2,2
// RUN: APART --remarks --merge-groups --local-size=2 --check=bounds

// APART: alone:
// APART-NOT: lanes run across them

// CHECK-LABEL: alone:
// CHECK: lanes run across them
kernel void alone(global int* a) { a[2 * get_group_id(0) + get_local_id(0)] = 1; }

// CHECK-LABEL: shares:
// CHECK-NOT: lanes run across them
kernel void shares(global int* a, local int* pair) {
  pair[get_local_id(0)] = a[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  a[get_global_id(0)] = pair[1 - get_local_id(0)];
}
