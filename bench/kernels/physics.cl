// A body is its position, and its mass in w. Gives the pull along x, y and z added up.
kernel void nbody(global const float4 *bodies, global float *pull, int count) {
  int i = get_global_id(0);
  float4 me = bodies[i];
  float x = 0, y = 0, z = 0;
  for (int j = 0; j < count; ++j) {
    float4 other = bodies[j];
    float dx = other.x - me.x, dy = other.y - me.y, dz = other.z - me.z;
    float inverse = rsqrt(dx * dx + dy * dy + dz * dz + 0.01f);
    float strength = other.w * inverse * inverse * inverse;
    x += dx * strength;
    y += dy * strength;
    z += dz * strength;
  }
  pull[i] = x + y + z;
}

kernel void maths(global const float *in, global float *out) {
  size_t i = get_global_id(0);
  float x = in[i], sum = 0;
  for (int k = 1; k <= 4; ++k)
    sum += sin(k * x) * exp(-x / k) + log(k + x) * pow(1 + x, 0.3f * k) + atan2(x, (float)k) / sqrt(k + x) + erf(x * k);
  out[i] = sum;
}

kernel void table_filter(global const float *in, constant float *taps, int count, global float *out) {
  int i = get_global_id(0);
  float sum = 0;
  for (int k = 0; k < count; ++k)
    sum += taps[k] * in[i + k];
  out[i] = sum;
}
