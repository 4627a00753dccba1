// The source of format-1.bin, which was built with -cl-std=CL2.0 and is never built again.
constant int table[] = {10, 20, 30};
global int total = 5;

kernel void k(global int* v) {
  total += table[v[get_global_id(0)]];
  barrier(CLK_GLOBAL_MEM_FENCE);
  v[0] = total;
  v[1] = sqrt((float)v[1]);
  printf("%s %d %.1v2hlf\n", "total", total, (float2)(1.5f, 2.5f));
}
