// The image and the sampler may each be chosen at run time.
// RUN: %ptx %s > /dev/null && printf 'P2 2 1 255 10 20\n' > a.pgm && printf 'P2 2 1 255 30 40\n' > b.pgm
// RUN: clptx-run out.manifest.json k --global 4 a=r.uint8:@a.pgm b=r.uint8:@b.pgm edge=nearest,clamp_to_edge \
// RUN:   zero=nearest,clamp out=zeros:4 --print out | grep 'out: 40 20 0 0'
uint beyond(read_only image2d_t image, sampler_t edge, sampler_t zero, bool zeros) {
  if (zeros)
    return read_imageui(image, zero, (int2)(5, 0)).x;
  return read_imageui(image, edge, (int2)(5, 0)).x;
}

kernel void k(read_only image2d_t a, read_only image2d_t b, sampler_t edge, sampler_t zero, global uint *out) {
  int i = get_global_id(0);
  if (i & 1)
    out[i] = beyond(a, edge, zero, i > 1);
  else
    out[i] = beyond(b, edge, zero, i > 1);
}

kernel void ternary(read_only image2d_t a, read_only image2d_t b, sampler_t s, sampler_t t, global float4 *out, int n) {
  *out = read_imagef(n ? a : b, n > 2 ? s : t, (float2)0);
}
