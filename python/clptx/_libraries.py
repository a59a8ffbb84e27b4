"""What DLPack leaves to each array library: its current stream, and whether its arrays may be changed."""

import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from clptx import _native

# DLPack's numbers for CUDA's device memory and its managed memory.
_ON_GPU = (2, 13)


class Library(NamedTuple):
    name: str
    # Gives an array's stream and the object that keeps that alive, or None if there is none.
    current_stream: Callable[[Any], tuple[int, object] | None]
    # Gives a capsule that is ready on the stream, or None if the array is not on a GPU.
    export: Callable[[Any, int], object]
    is_immutable: bool = False
    # An array keeps its address, size and dtype for life, and can be weakly referred to.
    has_fixed_memory: bool = False
    # In place of current_stream, for arrays that are always on a GPU: gives that GPU's stream, whose handle is `ptr`.
    stream_of_gpu: Callable[[int], Any] | None = None


def name_of_library(array_type: type) -> str:
    """That of the base class, since a subclass may be the user's."""
    names = [base.__module__.partition(".")[0] for base in array_type.__mro__]
    if "jaxlib" in names:
        return "jax"
    return next((name for name in names if name in ("torch", "cupy", "jax")), names[0])


def _export(array: Any, stream: int) -> object:
    if array.__dlpack_device__()[0] not in _ON_GPU:
        return None
    try:
        return array.__dlpack__(stream=stream, max_version=(1, 0))
    except TypeError:  # The protocol's way to say that only the first version is known.
        return array.__dlpack__(stream=stream)


def _torch() -> Library:
    torch = sys.modules["torch"]

    def current_stream(tensor: Any) -> tuple[int, object] | None:
        return (torch.cuda.current_stream(tensor.device).cuda_stream, None) if tensor.is_cuda else None

    return Library("torch", current_stream, lambda tensor, stream: _export(tensor.detach(), stream))


def _cupy() -> Library:
    return Library(
        "cupy",
        lambda _: None,
        # Its arrays are always on a GPU and writable, so they need none of _export()'s questions.
        lambda array, stream: array.__dlpack__(stream=stream),
        has_fixed_memory=True,
        stream_of_gpu=sys.modules["cupy"].cuda.get_current_stream,
    )


def library_of(array_type: type) -> Library | None:
    """None for a type whose values are never another library's arrays on a GPU."""
    if not hasattr(array_type, "__dlpack__") or issubclass(array_type, (np.ndarray, _native.Array)):
        return None
    name = name_of_library(array_type)
    if name == "torch":
        return _torch()
    if name == "cupy":
        return _cupy()
    return Library(sys.intern(name), lambda _: None, _export, is_immutable=name == "jax")
