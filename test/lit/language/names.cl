// Variables and functions may have names that PTX reserves or cannot spell.
// RUN: for level in 0 3; do %ptx %s -cl-std=CL2.0 -O$level > /dev/null && \
// RUN:   clptx-run out.manifest.json k --global 1 out=[1,0,0] --print out | grep -x 'out: 24 68 19' || exit; done
// RUN: cp %s 'é "x".cl' && %ptx 'é "x".cl' -cl-std=CL2.0 -g > /dev/null
constant int param0[] = {1, 2}, retval0[] = {3, 4}, A7[] = {5, 6}, k_param_0[] = {7, 8};
global int größe = 9, WARP_SZ = 10;

__attribute__((noinline)) int function_name(constant int *tens, constant int *ones, int i) {
  return 10 * tens[i] + ones[i];
}

kernel void k(global int *out) {
  const int i = out[0];
  asm volatile("// größe");
  out[0] = function_name(param0, retval0, i);
  out[1] = function_name(A7, k_param_0, i);
  out[2] = größe + WARP_SZ;
}
