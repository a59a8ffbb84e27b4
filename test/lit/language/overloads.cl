// A user's function may share a built-in's name, and the built-in is still there.
// RUN: for standard in CL1.2 CL3.0 CLC++2021; do %ptx %s -cl-std=$standard -Werror > /dev/null && \
// RUN:   clptx-run out.manifest.json k --global 1 out=zeros:6 --print out | grep 'out: 11 5 4 -1 2 3' || exit; done
typedef struct {
  float2 xy;
} Arrow;

__attribute__((overloadable)) float dot(Arrow a, Arrow b) { return dot(a.xy, b.xy); }
__attribute__((overloadable)) float length(Arrow a);
// With a built-in's own parameters, it takes that one's place.
__attribute__((overloadable)) float fabs(float x) { return x; }

#ifdef __cplusplus
namespace mine {
float sqrt(Arrow a) { return a.xy.x; }
} // namespace mine
using namespace mine;
#else
__attribute__((overloadable)) float sqrt(Arrow a) { return a.xy.x; }
#endif

kernel void k(global float *out) {
  Arrow a = {(float2)(1, 2)}, b = {(float2)(3, 4)};
  out[0] = dot(a, b);
  out[1] = length(b.xy);
  out[2] = sqrt(16.0f + out[2]);
  out[3] = fabs(-1.0f);
  out[4] = fabs((float2)(-2)).x;
  out[5] = sqrt(b);
}
