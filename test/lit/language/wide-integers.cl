// Conversions of 128-bit integers, and integer powers, need no run-time library.
// RUN: for level in 0 3; do %ptx %s -O$level > /dev/null && \
// RUN:   clptx-run out.manifest.json toFloat --global 1 high=1 low=1099511627777 out=zeros:2 --print out && \
// RUN:   clptx-run out.manifest.json fromFloat --global 1 x=-1.5 out=zeros:2 --print out && \
// RUN:   clptx-run out.manifest.json power --global 1 x=[2,0.5] n=-3 --print x || exit; done > results
// RUN: printf 'out: 512 256\nout: -2 -9223372036854775808\nx: 0.125 8\n%%.0s' 0 3 | diff - results

// 2^64 + 2^40 + 1 lies just past the tie between two floats.
kernel void toFloat(ulong high, ulong low, global float *out) {
  const __int128 x = (__int128)high << 64 | low;
  out[0] = ((float)x - 0x1p64f) * 0x1p-32f;
  out[1] = ((double)x - 0x1p64) * 0x1p-32;
}

kernel void fromFloat(float x, global long *out) {
  const __int128 wide = x * 0x1p64f;
  out[0] = wide >> 64;
  out[1] = wide;
}

kernel void power(global float *x, int n) {
  x[0] = __builtin_powif(x[0], n);
  x[1] = __builtin_powi(x[1], n);
}
