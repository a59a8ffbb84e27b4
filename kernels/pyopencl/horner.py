"""Runs a C++ kernel from PyOpenCL, through the clptx platform."""

import numpy as np
import pyopencl as cl
import pyopencl.array

SOURCE = """
template <class T, class... Rest> T horner(T x, T first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) return first;
  else return first + x * horner(x, rest...);
}
kernel void evaluate(global float *x) {
  auto &value = x[get_global_id(0)];
  value = horner(value, 1.0f, 2.0f, 3.0f);
}
"""

platform = next(p for p in cl.get_platforms() if p.name == "clptx")
queue = cl.CommandQueue(cl.Context(platform.get_devices()))
program = cl.Program(queue.context, SOURCE).build("-cl-std=CLC++2021")
x = pyopencl.array.to_device(queue, np.arange(4, dtype=np.float32))
program.evaluate(queue, x.shape, None, x.data)
print(x.get())
