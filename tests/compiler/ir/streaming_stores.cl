// RUN: STREAMS --assembly --kernel=writes --streams
// RUN: PLAIN --assembly --kernel=writes
// RUN: PLAIN --assembly --kernel=updates --streams

// STREAMS-DAG: vmovntps
// STREAMS-DAG: sfence
// PLAIN-NOT: movnt
kernel void writes(global float* y, global const float* x) { y[get_global_id(0)] = 2 * x[get_global_id(0)]; }
kernel void updates(global float* y) { y[get_global_id(0)] *= 2; }
