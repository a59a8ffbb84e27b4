"""Other libraries' arrays on a GPU."""

import os
from collections.abc import Callable
from typing import Any

import cupy
import jax
import numpy as np
import pytest
import torch

import clptx

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"

# Long enough that a launch on another stream would overtake it.
SLOW = 20_000_000


def test_the_manuals_operator(follow_page: Callable[[str, str], int]) -> None:
    assert follow_page("docs/python.md", "python torch") > 0


@pytest.mark.parametrize("make", [cupy.asarray, lambda host: torch.tensor(host, device="cuda"), torch.tensor])
def test_arrays_are_used_in_place_and_checked(kernels: clptx.Module, make: Callable[[Any], Any]) -> None:
    x = make(np.arange(6, dtype=np.float32))
    kernels.scale[2](x[1:], by=10)
    kernels.axpy[1](2, x[1:], x)
    assert x.tolist() == [20, 10, 20, 3, 4, 5]
    with pytest.raises(ValueError, match="is not contiguous"):
        kernels.scale[2](x[::2], 2)
    with pytest.raises(TypeError, match="expects an array of float32, got an array of float64"):
        kernels.scale[2](make(np.zeros(2)), 2)


def test_a_template_takes_torchs_short_floats(kernels: clptx.Module) -> None:
    for dtype in (torch.float16, torch.bfloat16):
        x = torch.arange(3, dtype=dtype, device="cuda")
        kernels.axpy[3](0.5, x, x)
        assert x.tolist() == [0, 1.5, 3]


def test_a_launch_follows_torchs_stream_and_does_not_wait(kernels: clptx.Module) -> None:
    x = torch.ones(4, device="cuda")
    for _ in range(3):
        kernels.scale[4](x, 1)
    torch.cuda.synchronize()
    with torch.cuda.stream(stream := torch.cuda.Stream()):
        torch.cuda._sleep(20 * SLOW)
        x.fill_(2)
        kernels.scale[4](x, 10)
        assert not stream.query()
        assert x.tolist() == [20] * 4


def test_a_launch_follows_cupys_stream(kernels: clptx.Module) -> None:
    with cupy.cuda.Stream(non_blocking=True) as stream:
        x = cupy.zeros(1, np.uint32)
        kernels.count[1](x, SLOW)
        assert not stream.done
        assert int(x[0]) == (pow(5, SLOW, 2**34) - 1) // 4


def test_a_cupy_array_is_not_taken_for_an_earlier_one(kernels: clptx.Module) -> None:
    for size in range(1, 300):
        x = cupy.ones(size, np.float32)
        for _ in range(2):
            kernels.scale[size](x, 2)
        assert x.tolist() == [4] * size
        del x
        with pytest.raises(TypeError, match="float64"):
            kernels.scale[size](cupy.ones(size), 2)
    # What is remembered of an array relies on these.
    for attribute, value in (("dtype", np.dtype(np.int32)), ("data", cupy.ones(2).data)):
        with pytest.raises(AttributeError):
            setattr(cupy.ones(4, np.float32), attribute, value)


def test_launches_are_captured_in_torchs_graph(kernels: clptx.Module) -> None:
    x = torch.ones(4, device="cuda")
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        for _ in range(200):
            kernels.scale[4](x, -1)
        kernels.add[4](x, x, x)
    assert x.tolist() == [1] * 4
    graph.replay()
    graph.replay()
    assert x.tolist() == [4] * 4


def test_launches_are_captured_in_cupys_graph(kernels: clptx.Module) -> None:
    x = cupy.ones(4, np.float32)
    with cupy.cuda.Stream() as stream:
        stream.begin_capture()
        kernels.scale[4](x, 3)
        graph = stream.end_capture()
        graph.launch()
        graph.launch()
        assert x.tolist() == [9] * 4


def test_jax_arrays_are_read_only(kernels: clptx.Module) -> None:
    total = clptx.zeros(4, np.float32)
    kernels.add[4](jax.numpy.arange(4.0), jax.numpy.ones(4), total)
    assert jax.numpy.from_dlpack(total).tolist() == [1, 2, 3, 4]
    with pytest.raises(ValueError, match="is read-only"):
        kernels.scale[4](jax.numpy.ones(4), 2)


def test_kinds_of_array_mix(kernels: clptx.Module) -> None:
    own, host = clptx.array(np.ones(4, np.float32)), np.zeros(4, np.float32)
    kernels.scale[4](own, 2)
    with torch.cuda.stream(torch.cuda.Stream()):
        ones = torch.ones(4, device="cuda")
        torch.cuda._sleep(SLOW)
        kernels.add[4](ones, own, own)
    kernels.add[4](own, cupy.full(4, 10, np.float32), host)
    kernels.add[4](ones, cupy.full(4, 10, np.float32), own)
    assert (host.tolist(), own.numpy().tolist()) == ([13] * 4, [11] * 4)


def test_a_device_array_is_exported_in_place(kernels: clptx.Module) -> None:
    x = clptx.array(np.ones(4, np.float32))
    kernels.scale[4](x, 2)
    tensor = torch.from_dlpack(x)
    assert tensor.is_cuda and tensor.tolist() == [2] * 4
    torch.cuda._sleep(SLOW)
    tensor += 1
    kernels.scale[4](x, 2)
    torch.cuda._sleep(SLOW)
    tensor += 1
    assert x.numpy().tolist() == cupy.from_dlpack(x).tolist() == [7] * 4


def test_streams_and_programs_may_come_and_go() -> None:
    for turn in range(3):
        double = clptx.compile("kernel void twice(global float *x) { *x *= 2; }", [f"-DTURN={turn}"]).twice
        x = clptx.array(np.ones(1, np.float32))
        double[1](x)
        with cupy.cuda.Stream(non_blocking=True):
            assert cupy.from_dlpack(x).tolist() == [2]
        for _ in range(200):
            with cupy.cuda.Stream(non_blocking=True):
                y = cupy.ones(1, np.float32)
                double[1](y)
                assert y.tolist() == [2]


def test_the_simulator_refuses_a_gpus_array() -> None:
    clear = clptx.compile("kernel void clear(global float *x) { *x = 0; }", device="sim").clear
    with pytest.raises(ValueError, match="is on gpu:0, but the kernel is on the simulator"):
        clear[1](torch.ones(1, device="cuda"))
