"""Pipelines over chunks. halation/compiler.hpp describes the passes and their totals."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from .._arrays import Array, Library
from .._pipeline import Compiled, Sources, compiled, param_bits
from .chunks import Labels, Place, Result, chunked_axes, cut, map_chunks, own_part


class Passes(NamedTuple):
    halos: dict[int, tuple[int, bool]]  # by axis, with whether it wraps
    totals: dict[str, tuple[str, Labels]]  # by name: its op, and the cut axes that it is over
    passes: list[Compiled]


@lru_cache(64)
def _passes(sources: Sources, axes: Labels) -> Passes:
    try:
        cuts, totals, passes = compiled(sources).native.in_chunks(axes)
    except SyntaxError as error:
        raise ValueError(f"{error.msg}; rechunk the inputs to be whole along it") from None
    return Passes(
        {axis: (halo, wraps) for axis, halo, wraps in cuts},
        {name: (op, tuple(over)) for name, op, over in totals},
        list(map(Compiled, passes)),
    )


class Task(NamedTuple):
    sources: Sources
    axes: Labels
    number: int  # of the pass
    params: Sequence[int]
    outputs: Sequence[str]
    # Along the cut axes that none of these outputs has or reduces, any one chunk serves.
    first_places: Mapping[int, Place]

    def run(self, library: Library, places: Mapping[int, Place], *blocks: Array) -> list[Array]:
        _, totals, passes = _passes(self.sources, self.axes)
        own = passes[self.number]
        every = {**self.first_places, **places}
        where = [
            param_bits("place", "int32", number) for axis in self.axes for number in every[axis]
        ]
        results = own.run(library, blocks, [*self.params, *where], dict.fromkeys(self.outputs))
        return [
            own_part(result, own.outputs[name][1], places)[
                (*(None for _ in totals.get(name, ("", ()))[1]), ...)
            ]
            for name, result in zip(self.outputs, results, strict=True)
        ]


def lazy_outputs(
    sources: Sources, inputs: Sequence[Array], params: Sequence[int], wanted: Sequence[str]
) -> list[Array]:
    whole = compiled(sources)
    whole.shapes(inputs, params)
    for name in whole.lists.intersection(wanted):
        raise ValueError(f"output {name} is a list, and a lazy array needs its length first")
    arrays = dict(zip(whole.inputs, inputs, strict=True))
    chunked = chunked_axes([(arrays[name], axes) for name, (_, axes) in whole.inputs.items()])
    axes = tuple(sorted(chunked))
    halos, totals, passes = _passes(sources, axes)
    cuts = {axis: cut(chunked[axis], *halos[axis]) for axis in axes}

    for number, own in enumerate(passes):
        shapes = own.shapes([arrays[name] for name in own.inputs], params)
        groups: dict[Labels, dict[str, Result]] = defaultdict(dict)
        for name, (dtype, labels) in own.outputs.items():
            if name in totals or name in wanted:
                over = totals.get(name, ("", ()))[1]
                result = Result((*over, *labels), [1] * len(over) + shapes[name], dtype, over)
                groups[tuple(axis for axis in axes if axis in result.labels)][name] = result
        for along, results in groups.items():
            first = {axis: cuts[axis].chunks[0] for axis in axes if axis not in along}
            operands = [
                (arrays[name][tuple(slice(first.get(label)) for label in labels)], labels)
                for name, (_, labels) in own.inputs.items()
            ]
            places = {
                axis: Place(0, size, 0, sum(cuts[axis].chunks)) for axis, size in first.items()
            }
            task = Task(sources, axes, number, params, list(results), places)
            made = map_chunks(
                "pipeline",
                partial(Task.run, task),
                operands,
                {axis: cuts[axis] for axis in along},
                list(results.values()),
            )
            for name, array in zip(results, made, strict=True):
                op, over = totals.get(name, ("", ()))
                arrays[name] = getattr(array, op)(axis=tuple(range(len(over)))) if over else array
    return [arrays[name] for name in wanted]
