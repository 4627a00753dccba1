// Light shafts: the picture's bright parts are smeared away from the sun, so that whatever hides them casts a shadow.
// Each kernel has one work-item for each pixel.

int this_pixel(void) { return get_global_id(1) * get_global_size(0) + get_global_id(0); }

float brightness(float3 light) { return fmax(light.x, fmax(light.y, light.z)); }

// Keeps what is brighter than `threshold`. It levels off at 1, or the sun's disc would drown all else.
kernel void find_sources(global const float* picture, global float* sources, float threshold) {
  const float3 light = vload3(this_pixel(), picture);
  const float excess = fmax(brightness(light) - threshold, 0.0f);
  vstore3(light / fmax(brightness(light), threshold) * (excess / (excess + 8.0f * threshold)), this_pixel(), sources);
}

// Blends the four pixels around a point.
float3 sample(global const float* picture, float2 point) {
  const int2 size = (int2)(get_global_size(0), get_global_size(1));
  point = clamp(point, (float2)(0.0f), convert_float2(size - 1));
  const int2 low = convert_int2(point);
  const int2 high = min(low + 1, size - 1);
  const float2 part = point - convert_float2(low);
  const float3 above = mix(vload3(low.y * size.x + low.x, picture), vload3(low.y * size.x + high.x, picture), part.x);
  const float3 below = mix(vload3(high.y * size.x + low.x, picture), vload3(high.y * size.x + high.x, picture), part.x);
  return mix(above, below, part.y);
}

// A weighted mean of TAPS points on the way to the sun. Each is `shrink` times as far from it as the one before, and
// has `decay` times the weight. A second pass whose one step spans all of these gives the effect of TAPS * TAPS points.
kernel void smear(global const float* from, global float* to, float2 sun, float shrink, float decay) {
  float2 offset = (float2)(get_global_id(0), get_global_id(1)) - sun;
  float3 sum = 0.0f;
  float weights = 0.0f;
  float weight = 1.0f;
  for (int tap = 0; tap < TAPS; ++tap) {
    sum += weight * sample(from, sun + offset);
    weights += weight;
    offset *= shrink;
    weight *= decay;
  }
  vstore3(sum / weights, this_pixel(), to);
}

// Adds the shafts to the picture, and fits the sum to a display. Squaring their brightness deepens the shadows between.
kernel void compose(global const float* picture, global const float* shafts, global uchar* display, float strength,
                    float gain) {
  const float3 shaft = vload3(this_pixel(), shafts);
  const float3 light = gain * (vload3(this_pixel(), picture) + strength * brightness(shaft) * shaft);
  vstore3(convert_uchar3_sat(255.0f * pow(1.0f - exp(-light), 1.0f / 2.2f) + 0.5f), this_pixel(), display);
}
