"""Formulas in the pipeline language, compiled on first use."""

import numbers
import os
import warnings
from collections import namedtuple
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from . import _native, _types
from ._arrays import NUMPY, Array, Library
from ._libraries import library_of, on_host
from ._operands import checked_output, delivered, gather


class Declared(NamedTuple):
    """An input or an output of a pipeline."""

    dtype: str
    axes: tuple[str, ...]


class Param(NamedTuple):
    """A number that a pipeline takes with each call."""

    dtype: str
    default: float | None


class Sources(NamedTuple):
    """Each file is its name and its text, so a pipeline unpickles where the files are not."""

    source: tuple[str, bytes]
    schedule: tuple[str, bytes]
    given: str = ""
    used: tuple[tuple[str, bytes], ...] = ()

    def with_given(self, text: str) -> "Sources":
        return self._replace(given=f"{self.given}\n{text}")


class Blanks(NamedTuple):
    """What a call may give to the text itself."""

    all_inputs: list[str]
    constants: list[str]
    inputs: list[_native.Blank]


def constant_text(name: str, value: Any) -> str:
    if not isinstance(value, numbers.Real):
        raise TypeError(f"const {name} is a real number, not {value!r}")
    return (
        f"const {name} = {int(value) if isinstance(value, numbers.Integral) else float(value)!r}\n"
    )


def param_bits(name: str, dtype: str, value: Any) -> int:
    if not isinstance(value, numbers.Real):
        array = on_host(value)
        if array.ndim > 0 or array.dtype.kind not in "biuf":
            raise TypeError(f"param {name} is a real number, not {value!r}")
        value = array.item()
    if not _types.holds(dtype, value):
        raise ValueError(f"param {name} is {dtype}, which does not hold {value}")
    return int.from_bytes(np.array(value, dtype).tobytes(), "little")


def as_declared(library: Library, array: Array, name: str, dtype: str) -> Array:
    """Converts only where no value changes."""
    source = library.type_of(array)
    if source == dtype or (source, dtype) == ("bool", "uint8"):
        return array
    if source not in _types.COMPLEX:
        converted = library.converted(array, dtype)
        # NumPy takes 64-bit integers to be safe as f64.
        if source not in ("int64", "uint64") and _types.promoted(source, dtype) == dtype:
            return converted
        back = library.converted(converted, source)
        if bool(((back == array) | ((back != back) & (array != array))).all()):
            return converted
    raise TypeError(
        f"input {name} is {dtype}, which does not hold this array of {source}; "
        "convert it, or change the declaration"
    )


class Compiled:
    """A checked pipeline, or one pass of one over chunks, with its code once that is made."""

    def __init__(self, native: _native.Pipeline) -> None:
        self.native = native
        self.axis_names, inputs, params, outputs = native.signature()
        self.inputs, self.outputs = (
            {name: (_types.LONG_NAMES[short], tuple(axes)) for name, short, axes, _ in arrays}
            for arrays in (inputs, outputs)
        )
        self.params = {name: (_types.LONG_NAMES[short], bits) for name, short, bits in params}
        self.lists = {name for name, _, _, is_list in outputs if is_list}

    def param_values(self, named: dict[str, Any], needs_all: bool = True) -> list[int]:
        """Takes them out of `named`."""
        values = []
        for name, (dtype, default) in self.params.items():
            bits = param_bits(name, dtype, named.pop(name)) if name in named else default
            if bits is None and needs_all:
                raise TypeError(f"param {name} is missing, and has no default")
            values.append(bits or 0)
        return values

    def shapes(self, inputs: Iterable[Array], params: Sequence[int]) -> dict[str, list[int]]:
        """A list has the room of its limit."""
        found = self.native.shapes([array.shape for array in inputs], params)
        return dict(zip(self.outputs, found, strict=True))

    def run(
        self,
        library: Library,
        inputs: Sequence[Array],
        params: Sequence[int],
        outputs: Mapping[str, Array | None],
    ) -> list[Array]:
        """Each of `outputs`, which is allocated where it is None."""
        like = inputs[0] if inputs else None
        shapes = self.shapes(inputs, params)
        arrays = [
            as_declared(library, array, name, dtype)
            for array, (name, (dtype, _)) in zip(inputs, self.inputs.items(), strict=True)
        ]
        results = {
            name: library.empty(like, shapes[name], self.outputs[name][0]) if out is None else out
            for name, out in outputs.items()
        }
        arrays += map(results.get, self.outputs)
        exported = [None if array is None else library.export(array) for array in arrays]
        filled = self.native.run(
            exported, params, library.where(arrays[0] if inputs else next(iter(results.values())))
        )
        for name, shape in zip(self.outputs, filled, strict=True):
            if name in self.lists and name in results:
                results[name] = results[name][tuple(map(slice, shape))]
        return list(results.values())


@lru_cache(64)
def compiled(sources: Sources) -> Compiled:
    """Shared, so that a worker that unpickles a pipeline for each task loads its code once."""
    return Compiled(_native.checked(*sources))


@cache
def _results_class(names: tuple[str, ...]) -> Any:
    members = {"__slots__": (), "__reduce__": lambda self: (_results, (names, tuple(self)))}
    return type("Outputs", (namedtuple("Outputs", names, rename=True),), members)


def _results(names: tuple[str, ...], values: Sequence[Array]) -> Any:
    return values[0] if len(names) == 1 else _results_class(names)(*values)


def _unknown(kind: str, name: object, known: Iterable[str]) -> str:
    hint = _native.suggestion(str(name), list(known), f"; it has {', '.join(known) or 'none'}")
    return f"the pipeline has no {kind} {name!r}{hint}"


def _wanted(known: Mapping[str, object], outputs: Any, out: Any) -> dict[str, Array | None]:
    if outputs is None:
        outputs = list(out) if isinstance(out, Mapping) else list(known)
    names = [outputs] if isinstance(outputs, str) else list(outputs)
    if out is not None and not isinstance(out, Mapping):
        arrays = out if isinstance(out, list | tuple) else [out]
        if len(arrays) != len(names):
            raise ValueError(
                f"out has {len(arrays)} arrays for {len(names)} outputs; give a dict by name"
            )
        out = dict(zip(names, arrays, strict=True))
    out = out or {}
    for name in [*names, *out]:
        if name not in known:
            raise ValueError(_unknown("output", name, known))
    if not names or len(set(names)) < len(names) or not set(names).issuperset(out):
        raise ValueError("outputs must name one or more, each once, and all that out has")
    return {name: out.get(name) for name in names}


class Pipeline:
    """Formulas in the pipeline language, which are fused and compiled on first use.

    >>> twice = Pipeline("input a[x]: u8  \\n  output b[x]: u8 = 2 * a[x]")

    A fault in the text is a SyntaxError at once. `schedule` is the text of a .schedule file, and
    `name` stands for the file in messages. The code is kept on disk, for every later process.
    An input with no type, or with `...`, takes them from the array of each call.
    """

    def __init__(self, text: str, schedule: str = "", *, name: str = "<pipeline>") -> None:
        if not isinstance(text, str) or not isinstance(schedule, str):
            raise TypeError("a pipeline and its schedule are text; halation.load() reads a file")
        self._open(Sources((name, text.encode()), ("<schedule>", schedule.encode())))

    def _open(self, sources: Sources) -> None:
        self.__setstate__(sources)
        if not self._blanks.inputs:
            for warning in self._compiled.native.warnings():
                warnings.warn(warning, SyntaxWarning, stacklevel=3)

    def __getstate__(self) -> Sources:
        return self._sources

    def __setstate__(self, sources: Sources) -> None:
        names, constants, blanks, used = _native.blanks(sources.source, sources.given, sources.used)
        self._sources = sources._replace(used=tuple(used))
        self._blanks = Blanks(names, constants, blanks)

    def given(self, declarations: str) -> "Pipeline":
        """The same with these lines for its own, as "input image[y, x]: u8" or "const n = 4"."""
        other = Pipeline.__new__(Pipeline)
        other._open(self._sources.with_given(declarations))
        return other

    @cached_property
    def _compiled(self) -> Compiled:
        if self._blanks.inputs:
            name = self._blanks.all_inputs[self._blanks.inputs[0].position]
            raise TypeError(
                f"input {name} takes its type or axes from a call; "
                f"say them first, as in .given('input {name}[y, x]: u8')"
            )
        return compiled(self._sources)

    def __repr__(self) -> str:
        name = self._sources.source[0]
        if self._blanks.inputs:
            return f"<halation.Pipeline {name}({', '.join(self._blanks.all_inputs)}, ...)>"
        given = ", ".join([*self.inputs, *self.params])
        return f"<halation.Pipeline {name}({given}) -> {', '.join(self.outputs)}>"

    def _declared(self, arrays: Mapping[str, tuple[str, tuple[int, ...]]]) -> dict[str, Declared]:
        names = self._compiled.axis_names
        return {
            name: Declared(dtype, tuple(names[axis] for axis in axes))
            for name, (dtype, axes) in arrays.items()
        }

    @property
    def inputs(self) -> dict[str, Declared]:
        """By name, in the order of the text."""
        return self._declared(self._compiled.inputs)

    @property
    def outputs(self) -> dict[str, Declared]:
        """By name, in the order of the text."""
        return self._declared(self._compiled.outputs)

    @property
    def params(self) -> dict[str, Param]:
        """By name, in the order of the text."""
        return {
            name: Param(
                dtype, None if bits is None else np.array([bits], np.uint64).view(dtype)[0].item()
            )
            for name, (dtype, bits) in self._compiled.params.items()
        }

    @cached_property
    def halo(self) -> dict[str, int | None]:
        """By axis of an input: how far from its own place a result reads. None is anywhere."""
        own = self._compiled
        axes = (axis for _, along in own.inputs.values() for axis in along)
        return {own.axis_names[axis]: own.native.halo(axis) for axis in dict.fromkeys(axes)}

    def explain(self, **params: Any) -> str:
        """The types and the plan, as `halation-pipe explain` prints them."""
        return self._compiled.native.explain(self._known_params(params))

    def compile(
        self, *shapes: Sequence[int], device: Literal["cpu", "cuda"] = "cpu", **params: Any
    ) -> None:
        """Does now what a first call would, for inputs of these shapes. CUDA needs no GPU for it.

        The code serves inputs of any size that have as many channels, and windows of the sizes
        that these params give.
        """
        if len(shapes) != len(self.inputs) or device not in ("cpu", "cuda"):
            raise ValueError(f"give {len(self.inputs)} shapes, and 'cpu' or 'cuda' as the device")
        values = self._known_params(params)
        self._compiled.native.shapes(shapes, values)
        self._compiled.native.compile(shapes, values, device == "cuda")

    def _known_params(self, named: dict[str, Any]) -> list[int]:
        values = self._compiled.param_values(named, needs_all=False)
        for name in named:
            raise TypeError(_unknown("param", name, self._compiled.params))
        return values

    def _sources_for(self, arrays: Sequence[Array], named: dict[str, Any]) -> Sources:
        """With the arrays' types and the consts, which it takes out of `named`."""
        _, constants, blanks = self._blanks
        lines = [constant_text(name, named.pop(name)) for name in constants if name in named]
        for blank in blanks:
            library, (array,) = gather(arrays[blank.position])
            dtype = library.type_of(array)
            if dtype in _types.COMPLEX:
                raise TypeError(f"a pipeline takes real arrays, and this one is {dtype}")
            lines.append(blank.declaration(_types.SHORT_NAMES[dtype], array.ndim))
        return self._sources.with_given("".join(lines)) if lines else self._sources

    def __call__(self, /, *arrays: Array, **named: Any) -> Any:
        """Runs it on inputs in their order or by name, with params and consts by name.

        outputs: the names of those to compute. By default all, or those in a dict for `out`.
        out: arrays for them: one, a sequence, or a dict by name.

        Returns the one output, or a named tuple of several. An input of another type is converted
        where that changes no value.
        """
        names = self._blanks.all_inputs
        if len(arrays) > len(names):
            raise TypeError(
                f"the pipeline has {len(names)} input{'s' * (len(names) != 1)}, and was given "
                f"{len(arrays)}; params go by name"
            )
        given = list(arrays)
        for name in names[len(arrays) :]:
            if name not in named:
                raise TypeError(f"input {name} is missing")
            given.append(named.pop(name))
        sources = self._sources_for(given, named)
        own = self._compiled if sources is self._sources else compiled(sources)
        params = own.param_values(named)
        wanted = _wanted(own.outputs, named.pop("outputs", None), named.pop("out", None))
        for name in named:
            if name in own.inputs:
                raise TypeError(f"input {name} is given twice")
            raise TypeError(_unknown("input or param", name, [*own.inputs, *own.params]))

        outs = [out for out in wanted.values() if out is not None]
        library, inputs = gather(*given) if given else (library_of(outs[0]) if outs else NUMPY, [])
        targets: dict[str, Array | None] = dict.fromkeys(wanted)
        for name, out in wanted.items():
            if out is None:
                continue
            if name in own.lists:
                raise ValueError(f"output {name} is a list, whose length only the call finds")
            others = [target for target in targets.values() if target is not None]
            targets[name] = checked_output(
                library, out, own.shapes(inputs, params)[name], inputs, others
            )
            if (dtype := library.type_of(targets[name])) != own.outputs[name][0]:
                raise TypeError(
                    f"output {name} is {own.outputs[name][0]}, and its array is {dtype}"
                )
        if library.is_lazy:
            from ._dask.pipelines import lazy_outputs

            return _results(tuple(wanted), lazy_outputs(sources, inputs, params, list(wanted)))
        like = (inputs or outs or [None])[0]
        results = library.call(like, own.run, library, inputs, params, targets)
        pairs = zip(results, wanted.values(), strict=True)
        return _results(tuple(wanted), [delivered(library, result, out) for result, out in pairs])


def load(path: str | os.PathLike[str], schedule: str | os.PathLike[str] | None = None) -> Pipeline:
    """The pipeline of a .pipe file. By default, its schedule is any .schedule file beside it."""

    def read(file: Path) -> tuple[str, bytes]:
        with file.open("rb") as stream:
            # One byte past the limit is enough for the compiler to refuse it.
            return os.fsencode(file).decode(errors="replace"), stream.read(
                _native.max_source_bytes + 1
            )

    source = read(Path(path))
    choices = Path(path).with_suffix(".schedule") if schedule is None else Path(schedule)
    pipeline = Pipeline.__new__(Pipeline)
    pipeline._open(Sources(source, read(choices) if schedule or choices.exists() else ("", b"")))
    return pipeline
