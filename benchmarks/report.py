"""Turns files of --json into the table of docs/performance.md, and its chart."""

import argparse
import json
import re
from collections.abc import Iterator
from pathlib import Path

from .chart import chart
from .result import FILE_TARGETS, WITH_ALPHA, Result, Targets
from .rows import ROWS

DOCS = Path(__file__).parent.parent / "docs"
TABLE = re.compile(r"^\| Row \| Device \|.*\n(\|.*\n)+", re.MULTILINE)
DEVICES = {"cpu": "CPU", "cuda": "GPU"}
ROW_TARGETS = {row.name: row.targets for row in ROWS}


def targets_of(result: Result) -> Targets | None:
    if result.name.startswith("files."):
        return (FILE_TARGETS.get(result.peer, 1 / WITH_ALPHA), 0) if result.peer else None
    name = result.name.removesuffix(".odd").removesuffix(".1t")
    return ROW_TARGETS[name].get(result.device)


def milliseconds(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}"


def figures(result: Result | None) -> str:
    if result is None:
        return ""
    ratio = f"{result.ratio:.2f}" if result.peer else "-"
    share = "-" if result.name.startswith("files.") else f"{result.share:.2f}"
    missed = result.meets(targets_of(result)) is False
    return f"**{ratio} / {share}**" if missed else f"{ratio} / {share}"


def table(results: dict[tuple[str, str], Result], names: list[str]) -> Iterator[list[str]]:
    yield ["Row", "Device", "Halation", "Fastest peer", "Result", "Target", "`.odd`", "`.1t`"]
    yield ["---"] * 8
    for name in names:
        own = [results[name, device] for device in DEVICES if (name, device) in results]
        for result in own:
            peer = f"{result.peer} {milliseconds(result.peer_ms)}" if result.peer_ms else ""
            targets = " / ".join(f"{part:g}" if part else "-" for part in targets_of(result) or ())
            variants = (results.get((name + end, result.device)) for end in (".odd", ".1t"))
            label = name if result is own[0] else ""
            start = [label, DEVICES[result.device], milliseconds(result.ms), peer]
            yield [*start, figures(result), targets, *map(figures, variants)]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.report", description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    loaded = [
        Result(**row) for path in parser.parse_args().files for row in json.loads(path.read_text())
    ]
    results = {(result.name, result.device): result for result in loaded}
    names = [*ROW_TARGETS, *dict.fromkeys(name for name, _ in results if name.startswith("files."))]

    text = "".join(f"| {' | '.join(cells)} |\n" for cells in table(results, names))
    page = DOCS / "performance.md"
    page.write_text(TABLE.sub(lambda _: text, page.read_text(), count=1))
    with_peers = [
        (result, targets_of(result))
        for name in names
        for device in DEVICES
        if (result := results.get((name, device))) and result.peer
    ]
    (DOCS / "performance.svg").write_text(chart(with_peers))


if __name__ == "__main__":
    main()
