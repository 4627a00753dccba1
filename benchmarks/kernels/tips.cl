// Each tip of docs/fast-kernels.md, before and after. Where only the launch differs, both forms share a body.

typedef struct {
  float position[3], velocity[3], mass, charge;
} Particle;

kernel void fields_before(global float* out, global const Particle* particles) {
  int i = get_global_id(0);
  out[i] = particles[i].mass * particles[i].charge;
}

kernel void fields_after(global float* out, global const float* mass, global const float* charge) {
  int i = get_global_id(0);
  out[i] = mass[i] * charge[i];
}

kernel void literals_before(global float* out, global const float* in) {
  float x = in[get_global_id(0)];
  for (int step = 0; step < 50; ++step) x = 0.3 * x * x + 0.1;
  out[get_global_id(0)] = x;
}

kernel void literals_after(global float* out, global const float* in) {
  float x = in[get_global_id(0)];
  for (int step = 0; step < 50; ++step) x = 0.3f * x * x + 0.1f;
  out[get_global_id(0)] = x;
}

kernel void native_math_before(global float* out, global const float* in) {
  float x = in[get_global_id(0)];
  out[get_global_id(0)] = pow(x, 2.2f) * sin(x);
}

kernel void native_math_after(global float* out, global const float* in) {
  float x = in[get_global_id(0)];
  out[get_global_id(0)] = native_powr(x, 2.2f) * native_sin(x);
}

float iterate(float x, int steps) {
  for (int step = 0; step < steps; ++step) x = 0.3f * x * x + 0.1f;
  return x;
}

kernel void like_work_before(global float* out, global const float* in, global const int* steps) {
  int i = get_global_id(0);
  out[i] = iterate(in[i], steps[i]);
}

kernel void like_work_after(global float* out, global const float* in, global const int* steps) {
  like_work_before(out, in, steps);
}

void add_to(volatile global float* sum, float value) {
  float seen;
  do {
    seen = *sum;
  } while (atomic_cmpxchg((volatile global int*)sum, as_int(seen), as_int(seen + value)) != as_int(seen));
}

kernel void shared_sum_before(global float* sum, global const float* in) { add_to(sum, in[get_global_id(0)]); }

kernel void shared_sum_after(global float* sum, global const float* in) {
  local float parts[256];
  int lid = get_local_id(0);
  parts[lid] = in[get_global_id(0)];
  for (int half_size = 128; half_size > 0; half_size /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid < half_size) parts[lid] += parts[lid + half_size];
  }
  if (lid == 0) add_to(sum, parts[0]);
}

kernel void own_vectors_before(global float* out, global const float* in) { literals_after(out, in); }

kernel void own_vectors_after(global float4* out, global const float4* in) {
  float4 x = in[get_global_id(0)];
  for (int step = 0; step < 50; ++step) x = 0.3f * x * x + 0.1f;
  out[get_global_id(0)] = x;
}
