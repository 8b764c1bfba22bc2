from collections.abc import Sequence

from ._arrays import Where

# An `object` here is what Library.export() returns. Types have their short names, such as "u8".
_Arrays = list[tuple[str, str, list[int], bool]]
_Cuts = list[tuple[int, int, bool]]
_Totals = list[tuple[str, str, list[int]]]

version: str
max_source_bytes: int

class Stencil:
    def __init__(
        self,
        kind: int,
        along: Sequence[int],
        borders: Sequence[int],
        anchors: Sequence[int],
        sizes: Sequence[int],
        arrays: list[object],
        fill: float,
        rank: float,
        skips_nan: bool,
        steps: int,
        /,
    ) -> None: ...
    def run(self, input: object, output: object, where: Where, /) -> None: ...

class Pipeline:
    def signature(
        self,
    ) -> tuple[list[str], _Arrays, list[tuple[str, str, int | None]], _Arrays]: ...
    def warnings(self) -> list[str]: ...
    def halo(self, axis: int, /) -> int | None: ...
    def in_chunks(self, axes: Sequence[int], /) -> tuple[_Cuts, _Totals, list[Pipeline]]: ...
    def explain(self, params: Sequence[int], /) -> str: ...
    def shapes(
        self, inputs: Sequence[Sequence[int]], params: Sequence[int], /
    ) -> list[list[int]]: ...
    def compile(
        self, inputs: Sequence[Sequence[int]], params: Sequence[int], on_cuda: bool, /
    ) -> None: ...
    def run(
        self, arrays: list[object], params: Sequence[int], where: Where, /
    ) -> list[list[int]]: ...

class Blank:
    position: int
    def declaration(self, type: str, rank: int, /) -> str: ...

_Text = tuple[str, bytes]

def checked(source: _Text, schedule: _Text, given: str, used: Sequence[_Text], /) -> Pipeline: ...
def blanks(
    source: _Text, given: str, used: Sequence[_Text], /
) -> tuple[list[str], list[str], list[Blank], list[_Text]]: ...
def suggestion(word: str, candidates: Sequence[str], otherwise: str, /) -> str: ...
def copy(input: object, output: object, where: Where, /) -> None: ...
def reduce(
    input: object,
    output: object,
    op: int,
    axes: Sequence[int],
    skips_nan: bool,
    ddof: float,
    where: Where,
    /,
) -> None: ...
def reduce_type(op: int, input: str, /) -> str: ...
def gemm(
    a: object, b: object, c: object, output: object, alpha: complex, beta: complex, where: Where, /
) -> None: ...
def gemm_shape(a: Sequence[int], b: Sequence[int], /) -> list[int]: ...
def count(
    values: object,
    labels: object,
    area: object,
    threshold: float,
    comparison: int,
    keys: object,
    counts: object,
    where: Where,
    /,
) -> int: ...
def layout(array: object, /) -> tuple[int, int, list[int], list[int]]: ...
