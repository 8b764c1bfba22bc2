"""The standard pipelines, each a `halation.Pipeline` under its name.

    small = halation.library.resize_area(photo, height=480, width=640)

`dir(halation.library)` lists them, and each one's `__doc__` is its file, with its formulas.
"""

from pathlib import Path

from . import _native
from ._pipeline import Pipeline, load

_FILES = {file.stem: file for file in Path(_native.__file__).parent.glob("halation/library/*.pipe")}
__all__ = sorted(_FILES)


def __dir__() -> list[str]:
    return __all__


def __getattr__(name: str) -> Pipeline:
    if name not in _FILES:
        hint = _native.suggestion(name, __all__, "")
        raise AttributeError(f"halation.library has no pipeline {name!r}{hint}")
    pipeline = globals()[name] = load(_FILES[name])
    pipeline.__doc__ = _FILES[name].read_text()
    return pipeline
