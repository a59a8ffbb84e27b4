// Lets nvcc compile the benchmark's OpenCL C, which gives the port that one would write by hand.
#pragma once

typedef unsigned char uchar;
typedef unsigned int uint;

// CUDA's own macro names the attribute `global`, which is defined away below.
#undef __global__
#define kernel extern "C" __attribute__((__global__))
#define global
#define constant const
#define local __shared__
#define restrict __restrict__

#define PICK(dimension, from) ((dimension) == 0 ? from.x : (dimension) == 1 ? from.y : from.z)
#define get_local_id(d) PICK(d, threadIdx)
#define get_local_size(d) PICK(d, blockDim)
#define get_group_id(d) PICK(d, blockIdx)
#define get_global_id(d) (get_group_id(d) * get_local_size(d) + get_local_id(d))
#define get_global_size(d) (PICK(d, gridDim) * get_local_size(d))

#define barrier(flags) __syncthreads()
#define atomic_add atomicAdd
#define atomic_inc(pointer) atomicAdd(pointer, 1)
#define clamp(x, low, high) min(max(x, low), high)
#define rotate(x, count) __funnelshift_l(x, x, count)
