"""What the package needs of a library of arrays, and NumPy's answers, which the others refine."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from . import _native, _threads, _types

Array: TypeAlias = Any
Result = TypeVar("Result")


class Stream(NamedTuple):
    handle: int
    # Gives so many bytes: their address, and their owner.
    allocate: Callable[[int], tuple[int, object]]
    waits: bool = False


# A limit on threads for the CPU, or a GPU's stream.
Where: TypeAlias = int | Stream

# A dtype takes longer to say its name than a small filter takes to run.
_NAMES = {np.dtype(name): name for name in _types.SHORT_NAMES if name != "bfloat16"}


class Library:
    name = "NumPy"
    module: Any = np
    is_lazy = False

    def adopt(self, value: Any) -> Array:
        """An array that export() can share, of a type that Halation takes."""
        array = self._shareable(value)
        # To the library a bool is a byte, and Pillow's true is 255.
        if array.dtype.kind == "b" and array.view(np.uint8).max(initial=0) > 1:
            return np.asarray(array.view(np.uint8) != 0)
        return array

    def _shareable(self, value: Any) -> Array:
        if type(value) is not np.ndarray:
            if np.ma.is_masked(value):
                raise TypeError("a masked array would lose its mask; fill it with NaN, to skip")
            value = np.asarray(value)
        if value.dtype not in _NAMES:
            value = value.astype(_types.checked(value.dtype.name), copy=False)
        # A field of a record may be aligned, and yet lie at no multiple of its size.
        flags = value.flags
        if flags.aligned and (flags.forc or not any(n % value.itemsize for n in value.strides)):
            return value
        return value.copy()

    def adopt_output(self, value: Any) -> Array:
        """The same for an `out`. Where this is a copy, assign() fills the original."""
        if not isinstance(value, np.ndarray):
            raise TypeError(f"the output must be an array, not a {type(value).__name__}")
        if not value.flags.writeable:
            raise ValueError("the output is read-only")
        return self._shareable(value)

    def assign(self, original: Array, adopted: Array) -> None:
        if adopted is not original:
            original[...] = adopted

    def type_of(self, array: Array) -> str:
        return _NAMES.get(array.dtype) or _types.name_of(array.dtype)

    def export(self, array: Array) -> object:
        return array if array.dtype in _NAMES else (array.view(np.uint16),)

    def where(self, array: Array) -> Where:
        return _threads.limit.get()

    def call(self, like: Array, function: Callable[..., Result], *arguments: Any) -> Result:
        """Calls in the state that this library needs for work on `like`."""
        return function(*arguments)

    def empty(self, like: Array, shape: Sequence[int], name: str) -> Array:
        return self.module.empty(shape, _types.numpy_type(name))

    def empty_like(self, like: Array, name: str) -> Array:
        """With its axes in the same order in memory."""
        return self.module.empty_like(like, name if name != "bfloat16" else _types.numpy_type(name))

    def from_host(self, like: Array, array: Array) -> Array:
        return self.module.asarray(array)

    def to_host(self, array: Array) -> Array:
        return np.asarray(array)

    def complex(self, real: Array, imaginary: Array) -> Array:
        joined = self.empty_like(real, _types.promoted(self.type_of(real), "complex64"))
        joined.real, joined.imag = real, imaginary
        return joined

    def finish(self, result: Array) -> Array:
        """What the caller gets of a new array."""
        return result

    def finish_number(self, result: Array) -> Array:
        """The same, where NumPy's own function gives a scalar for no axes."""
        return self.finish(result[()] if self is NUMPY and result.ndim == 0 else result)

    def converted(self, array: Array, name: str, out: Array | None = None) -> Array:
        """In that type, rounded and saturated: in `out`, or else copied only if need be."""
        if out is None:
            if self.type_of(array) == name:
                return array
            if name == "bool" and array.ndim > 0:
                return array != 0
            out = self.empty_like(array, name)
        if name == "bool" and self.type_of(array) != name:
            array = self.adopt(array != 0)
        _native.copy(self.export(array), self.export(out), self.where(array))
        return out


NUMPY = Library()
