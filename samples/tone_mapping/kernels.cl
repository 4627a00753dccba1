// Light up to `knee` is left alone. Above it, the curve bends over so that no light, however strong, passes 1.
float compress(float light, float knee) {
  if (light <= knee) return light;
  const float room = 1.0f - knee;
  return 1.0f - room * room / (light - knee + room);
}

// One work-item for each pixel.
kernel void tone_map(global const float* linear, global uchar* display, float gain, float knee, float inverse_gamma) {
  const size_t pixel = get_global_id(1) * get_global_size(0) + get_global_id(0);
  const float3 exposed = vload3(pixel, linear) * gain;
  const float3 compressed = (float3)(compress(exposed.x, knee), compress(exposed.y, knee), compress(exposed.z, knee));
  vstore3(convert_uchar3_sat(255.0f * pow(compressed, inverse_gamma) + 0.5f), pixel, display);
}
