// RUN: CHECK --after=vectorize --width=4 --row-multiple=4 --kernel=k

// CHECK-LABEL: @region.0.wide
// CHECK-COUNT-4: load <3 x float>
// CHECK-NOT: load
// CHECK-COUNT-4: store <3 x float>
// CHECK-NOT: store
kernel void k(global float4* v, float a) {
  int i = get_global_id(0);
  v[i].x += a;
  v[i].y += a;
  v[i].z += a;
}
