"""What IPP's and NPP's image functions have in common, for ctypes."""

from ctypes import Structure, c_int, c_void_p

from ..library import Array, address

SUFFIXES = {"u8": "8u", "u16": "16u", "i16": "16s", "f16": "16f", "f32": "32f", "f64": "64f"}


class Pair(Structure):
    """A size or a point: x, and then y."""

    _fields_ = (("x", c_int), ("y", c_int))


def pointer(array: Array) -> c_void_p:
    return c_void_p(address(array))


def rows_of(image: Array) -> tuple[c_void_p, int]:
    """A dense image's address, and its step in bytes."""
    return pointer(image), image.nbytes // len(image)
