"""A workload whose pipeline is compiled from its text, as `halation-pipe run` does it."""

from ctypes import POINTER, pointer

from ..library import Array, Reals, View, view
from ..workload import Workload


def views(arrays: list[Array]) -> object:
    return (POINTER(View) * len(arrays))(*(pointer(view(array)) for array in arrays))


def formula(
    text: str,
    inputs: list[Array],
    output: Array,
    expected: dict[int, Reals],
    tolerance: float,
    peer_rounding: float = 0,
) -> Workload:
    """`output` is a model of the first result. The arrays of any others follow the inputs."""
    given = sum(line.startswith("input ") for line in text.splitlines())

    def arguments(placed: list[Array], out: Array) -> list[object]:
        return [text.encode(), views(placed[:given]), views([out, *placed[given:]])]

    return Workload(
        inputs,
        output.shape,
        str(output.dtype),
        expected,
        tolerance,
        "formula",
        arguments,
        peer_rounding,
        text=text,
    )
