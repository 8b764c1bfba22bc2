"""The other libraries of arrays. None is imported until one of its arrays is given."""

import sys
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from . import _threads, _types
from ._arrays import NUMPY, Array, Library, Result, Stream, Where


class CuPy(Library):
    name = "CuPy"

    def __init__(self) -> None:
        self.module = sys.modules["cupy"]

    def adopt(self, value: Any) -> Array:
        self.type_of(value)
        return value.copy() if any(step % value.itemsize for step in value.strides) else value

    def adopt_output(self, value: Any) -> Array:
        return self.adopt(value)

    def export(self, array: Array) -> object:
        # The work goes in CuPy's own stream, so there is nothing to wait for.
        return array.__dlpack__(stream=-1)

    def where(self, array: Array) -> Where:
        return Stream(self.module.cuda.get_current_stream().ptr, self._allocate)

    def _allocate(self, size: int) -> tuple[int, object]:
        memory = self.module.cuda.alloc(size)
        return memory.ptr, memory

    def call(self, like: Array, function: Callable[..., Result], *arguments: Any) -> Result:
        with like.device:
            return function(*arguments)

    def from_host(self, like: Array, array: Array) -> Array:
        with like.device:
            # A graph can capture a fill, and no copy from the host.
            return self.module.asarray(array) if array.ndim else self.module.full((), array[()])

    def to_host(self, array: Array) -> Array:
        return array.get()


class PyTorch(Library):
    name = "PyTorch"

    def __init__(self) -> None:
        self.module = sys.modules["torch"]

    def adopt(self, value: Any) -> Array:
        if value.layout != self.module.strided or not (value.is_cuda or value.is_cpu):
            raise TypeError("a tensor must be strided, and on the CPU or CUDA")
        if value.requires_grad:
            if self.module.is_grad_enabled():
                raise ValueError("Halation has no gradients; pass tensor.detach()")
            value = value.detach()
        self.type_of(value)
        return value.resolve_conj().resolve_neg()

    def adopt_output(self, value: Any) -> Array:
        self.module.autograd.graph.increment_version(value)
        return self.adopt(value)

    def type_of(self, array: Array) -> str:
        return _types.name_of(array.dtype)

    def export(self, array: Array) -> object:
        # Unlike __dlpack__(), this makes no stream wait for another.
        return self.module.utils.dlpack.to_dlpack(array)

    def where(self, array: Array) -> Where:
        if not array.is_cuda:
            return _threads.limit.get()

        def allocate(size: int) -> tuple[int, object]:
            memory = self.empty(array, [size], "uint8")
            return memory.data_ptr(), memory

        return Stream(self.module.cuda.current_stream(array.device).cuda_stream, allocate)

    def empty(self, like: Array, shape: Sequence[int], name: str) -> Array:
        return self.module.empty(shape, dtype=getattr(self.module, name), device=like.device)

    def empty_like(self, like: Array, name: str) -> Array:
        return self.module.empty_like(like, dtype=getattr(self.module, name))

    def from_host(self, like: Array, array: Array) -> Array:
        if array.ndim == 0:
            return self.empty(like, (), NUMPY.type_of(array)).fill_(array.item())
        return self.module.from_numpy(array.copy()).to(like.device)

    def to_host(self, array: Array) -> Array:
        array = array.detach().cpu().resolve_conj()
        return (array.float() if self.type_of(array) == "bfloat16" else array).numpy()

    def complex(self, real: Array, imaginary: Array) -> Array:
        return self.module.complex(real, imaginary)


class Jax(Library):
    """Its arrays never change, so only one that nobody has seen yet is written."""

    name = "JAX"

    def __init__(self) -> None:
        self.jax = sys.modules["jax"]
        self.module = self.jax.numpy

    def adopt(self, value: Any) -> Array:
        if isinstance(value, self.jax.core.Tracer):
            raise TypeError("JAX cannot trace Halation; call it through jax.pure_callback")
        if len(value.devices()) > 1:
            raise ValueError("the array lies on several devices; put it on one")
        self.type_of(value)
        return value

    def adopt_output(self, value: Any) -> Array:
        raise ValueError("the output is read-only, as all of JAX's arrays are")

    def export(self, array: Array) -> object:
        return array.block_until_ready().__dlpack__()

    def where(self, array: Array) -> Where:
        if array.device.platform == "cpu":
            return _threads.limit.get()

        def allocate(size: int) -> tuple[int, object]:
            memory = self.empty(array, [size], "uint8").block_until_ready()
            return memory.unsafe_buffer_pointer(), memory

        # JAX does not say which stream is its own.
        return Stream(0, allocate, waits=True)

    def call(self, like: Array, function: Callable[..., Result], *arguments: Any) -> Result:
        # Otherwise a sum would be cut to 32 bits.
        with self.jax.enable_x64(True):
            return function(*arguments)

    def empty(self, like: Array, shape: Sequence[int], name: str) -> Array:
        return self.module.empty(tuple(shape), name, device=like.device)

    def empty_like(self, like: Array, name: str) -> Array:
        return self.empty(like, like.shape, name)

    def from_host(self, like: Array, array: Array) -> Array:
        return self.call(like, self.jax.device_put, array, like.device)

    def complex(self, real: Array, imaginary: Array) -> Array:
        return self.jax.lax.complex(real, imaginary)


class Dask(Library):
    name = "Dask"
    is_lazy = True

    def __init__(self) -> None:
        self.module = sys.modules["dask.array"]

    def adopt(self, value: Any) -> Array:
        self.type_of(value)
        if np.isnan(value.size):
            raise ValueError("the Dask array's shape is unknown; call its compute_chunk_sizes()")
        return value

    def adopt_output(self, value: Any) -> Array:
        raise ValueError("a Dask array cannot be written to; use the result, or dask.array.store")

    def from_host(self, like: Array, array: Array) -> Array:
        return self.module.from_array(array, chunks=-1)


class Foreign(Library):
    """Any other with DLPack, on the CPU. NumPy does the work, and shares the memory both ways."""

    def __init__(self, namespace: Any) -> None:
        self.name = namespace.__name__
        self.namespace = namespace

    def adopt(self, value: Any) -> Array:
        return super().adopt(value if isinstance(value, np.ndarray) else np.from_dlpack(value))

    def adopt_output(self, value: Any) -> Array:
        return super().adopt_output(np.from_dlpack(value))

    def assign(self, original: Array, adopted: Array) -> None:
        super().assign(np.from_dlpack(original), adopted)

    def to_host(self, array: Array) -> Array:
        return self.adopt(array)

    def finish(self, result: Array) -> Array:
        return self.namespace.from_dlpack(result)


_CLASSES: dict[tuple[str, str], Callable[[], Library]] = {
    ("cupy", "ndarray"): CuPy,
    ("torch", "Tensor"): PyTorch,
    ("jax", "Array"): Jax,
    ("dask.array", "Array"): Dask,
}
_BY_TYPE: dict[type, Library] = {np.ndarray: NUMPY}


@cache
def _the(kind: Callable[..., Library], *arguments: Any) -> Library:
    return kind(*arguments)


def _identify(value: Any) -> Library:
    for (module, name), kind in _CLASSES.items():
        if module in sys.modules and isinstance(value, getattr(sys.modules[module], name)):
            return _the(kind)
    if isinstance(value, np.ndarray) or not hasattr(value, "__dlpack__"):
        return NUMPY
    return _the(Foreign, getattr(value, "__array_namespace__", lambda: np)())


def library_of(value: Any) -> Library:
    """NumPy's, for a list or a number."""
    return _BY_TYPE.get(type(value)) or _BY_TYPE.setdefault(type(value), _identify(value))


def on_host(value: Any) -> Array:
    return library_of(value).to_host(value)
