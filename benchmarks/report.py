"""Writes the figures of results/*.json into the README and the manual, and draws their chart."""

import argparse
import json
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import geometric_mean

from .chart import chart
from .package import package_targets
from .result import FILE_TARGETS, WITH_ALPHA, Result, Targets
from .rows import ROWS

ROOT = Path(__file__).parent.parent
ROW_TARGETS = {row.name: row.targets for row in ROWS}
FULL_ROWS = [row.name for row in ROWS if not row.is_brief]
# What a device's headline adds to a row's name.
HEADLINE = {"cpu": ".1t", "cuda": ""}
IN_README = {
    "stencil.binomial5_u8": "5x5 binomial, u8",
    "stencil.gaussian4_f32": "Gaussian of sigma 4, f32",
    "stencil.dense7_f32": "7x7 weights, f32",
    "stencil.median3_u8": "3x3 median, u8",
    "stencil.dilate15_u8": "15x15 dilation, u8",
    "stencil.laplace3d_f32": "3-D Laplacian, f32",
    "reduce.nhwc64_f32": "Sum of 64 channels, f32",
    "addmv.rows_f32": "addmv, f32",
    "gemm.square_f32": "GEMM, f32",
    "gemm.square_f64": "GEMM, f64",
    "gemm.batch16_f32": "A batch of 16x16 products, f32",
    "count.dense": "Thresholded events into bins",
    "pipe.edges": "A pipeline: grey, edges and their count",
    "pipe.harris": "A pipeline: Harris corners",
    "plan.tophat": "A pipeline: a top-hat by a disk of radius 20",
    "plan.stereo": "A pipeline: block matching, 64 disparities",
    "library.canny": "The library's Canny",
    "library.resize_linear": "The library's linear resize, RGB",
    "library.warp_affine": "The library's affine warp, RGB",
    "library.nv12_to_rgb": "The library's NV12 to RGB",
    "steps.heat_f32": "A pipeline: 64 steps of the heat equation",
}

Results = dict[tuple[str, str], Result]


def targets_of(result: Result) -> Targets | None:
    if result.name.startswith("files."):
        return (FILE_TARGETS.get(result.peer, 1 / WITH_ALPHA), 0) if result.peer else None
    if result.name.startswith("python."):
        return package_targets(result.name)
    name = result.name.removesuffix(".odd").removesuffix(".1t")
    return ROW_TARGETS[name].get(result.device)


def milliseconds(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}"


def figures(result: Result) -> list[str]:
    """The ratio and the share."""
    targets = targets_of(result)
    wanted = result.scaled(targets) if targets and result.meets(targets) is False else (0, 0)
    cells = [
        f"**{figure:.2f}**" if figure < target else f"{figure:.2f}"
        for figure, target in zip((result.ratio, result.share), wanted, strict=True)
    ]
    return cells if result.peer else ["", cells[1]]


def times(result: Result) -> list[str]:
    return [milliseconds(result.ms), result.peer or "", milliseconds(result.peer_ms)]


def target_cells(result: Result) -> list[str]:
    return [f"{part:g}" if part else "" for part in targets_of(result) or (0, 0)]


def table(headings: list[str], rows: Iterable[list[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def hardware(results: Results, device: str) -> str:
    return next(result.hardware for result in results.values() if result.device == device)


def device_table(results: Results, device: str) -> str:
    headings = ["Row", "Halation, ms", "Fastest peer", "Peer, ms", "Ratio", "Share"]
    others = {".odd": "odd sizes"}
    caption = f"{hardware(results, device)}."
    if device == "cpu":
        others = {"": "all threads", **others}
        caption += " The first figures are one thread against one. The targets are for all threads."
    headings += [f"{what}, {words}" for words in others.values() for what in ("Ratio", "Share")]

    def cells(name: str) -> list[str]:
        first = results[name + HEADLINE[device], device]
        more = (cell for end in others for cell in figures(results[name + end, device]))
        return [name, *times(first), *figures(first), *more, *target_cells(first)]

    rows = map(cells, FULL_ROWS)
    return f"{caption}\n\n" + table([*headings, "Target ratio", "Target share"], rows)


def files_table(results: Results) -> str:
    rows = (
        [name, *times(result), figures(result)[0], target_cells(result)[0][:4]]
        for (name, _), result in results.items()
        if name.startswith("files.")
    )
    return table(["Row", "Halation, ms", "Fastest peer", "Peer, ms", "Ratio", "Target"], rows)


def python_table(results: Results) -> str:
    def cells(name: str) -> Iterator[str]:
        yield name
        for device in HEADLINE:
            result = results[name, device]
            yield from (milliseconds(result.ms), milliseconds(result.peer_ms), *figures(result))

    names = dict.fromkeys(name for name, _ in results if name.startswith("python."))
    headings = [
        "Row",
        "CPU, ms",
        "SciPy, ms",
        "Ratio",
        "Share",
        "GPU, ms",
        "CuPy, ms",
        "Ratio",
        "Share",
    ]
    return table(headings, (list(cells(name)) for name in names))


def grid_table(results: Results) -> str:
    """The times are of grey images, and the ratios of every type and shape."""
    cells = [result for result in results.values() if result.name.startswith("grid.filter.")]
    types = ("u8", "f32")

    def ratios(device: str, prefix: str) -> list[str]:
        found = [c.ratio for c in cells if c.device == device and c.name.startswith(prefix)]
        return [f"{geometric_mean(found):.2f}", f"{min(found):.2f}"]

    def filter_cells(op: str) -> Iterator[str]:
        yield op
        for device in HEADLINE:
            for name in types:
                yield milliseconds(results[f"grid.filter.{op}.{name}.grey", device].ms)
            yield from ratios(device, f"grid.filter.{op}.")

    ops = dict.fromkeys(cell.name.split(".")[2] for cell in cells if cell.name.endswith(".grey"))
    whole = (cell for device in HEADLINE for cell in ("", "", *ratios(device, "grid.")))
    columns = [*(f"{name}, ms" for name in types), "mean ratio", "least ratio"]
    headings = ["Filter", *(f"{device} {what}" for device in ("CPU", "GPU") for what in columns)]
    return table(headings, [*(list(filter_cells(op)) for op in ops), ["All cells", *whole]])


def reductions_table(results: Results) -> str:
    cells = [result for result in results.values() if result.name.startswith("grid.reduce.")]

    def group_of(cell: Result) -> str:
        op, _, axes = cell.name.split(".")[2:]
        return f"{op}, {axes}"

    def summed_up(title: str, group: list[Result]) -> list[str]:
        row = [title]
        for device in HEADLINE:
            own = [cell for cell in group if cell.device == device]
            for found in ([cell.ratio for cell in own], [cell.share for cell in own]):
                row += [f"{geometric_mean(found):.2f}", f"{min(found):.2f}"]
        return row

    rows = [
        summed_up(title, [cell for cell in cells if group_of(cell) == title])
        for title in dict.fromkeys(map(group_of, cells))
    ]
    columns = ["mean ratio", "least ratio", "mean share", "least share"]
    headings = [f"{device} {what}" for device in ("CPU", "GPU") for what in columns]
    return table(["Reduction", *headings], [*rows, summed_up("All cells", cells)])


def headlines(results: Results, name: str) -> Iterator[Result]:
    return (results[name + end, device] for device, end in HEADLINE.items())


def brief_table(results: Results, prefix: str) -> str:
    def cells(name: str) -> Iterator[str]:
        yield name
        for result in headlines(results, name):
            yield from (milliseconds(result.ms), result.peer or "", figures(result)[0])

    headings = ["Row", "CPU, ms", "Fastest peer", "Ratio", "GPU, ms", "Peer", "Ratio"]
    return table(headings, (list(cells(row.name)) for row in ROWS if row.name.startswith(prefix)))


def readme_table(results: Results) -> str:
    def cells(name: str) -> Iterator[str]:
        yield IN_README[name]
        for result in headlines(results, name):
            yield from (f"{result.ratio:.2f}", result.peer or "")

    cpu = hardware(results, "cpu").split(",")[0]
    headings = ["Work", f"{cpu}, one thread", "Its peer", hardware(results, "cuda"), "Its peer"]
    return table(headings, (list(cells(name)) for name in IN_README))


def filled(page: Path, blocks: dict[str, str]) -> str:
    """The page, with new text between each <!-- NAME --> and the next <!-- end -->."""
    return re.sub(
        r"(<!-- (\w+) -->\n).*?(<!-- end -->)",
        lambda block: f"{block[1]}\n{blocks[block[2]]}\n{block[3]}",
        page.read_text(),
        flags=re.DOTALL,
    )


def pages(results: Results) -> dict[Path, str]:
    blocks = {device: device_table(results, device) for device in HEADLINE}
    blocks |= {"files": files_table(results), "headlines": readme_table(results)}
    blocks |= {"grid": grid_table(results), "reductions": reductions_table(results)}
    blocks |= {"python": python_table(results), "spellings": brief_table(results, "spelling.")}
    blocks |= {"language": brief_table(results, "language.")}
    every = (result for name in FULL_ROWS for result in headlines(results, name))
    bars = [(result, targets_of(result)) for result in every if result.peer]
    texts = (ROOT / "README.md", ROOT / "docs/reference/performance.md")
    return {page: filled(page, blocks) for page in texts} | {
        ROOT / "docs/images/performance.svg": chart(bars)
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.report", description=__doc__)
    parser.add_argument("--check", action="store_true", help="fail where a page would change")
    only_checks = parser.parse_args().check
    files = sorted(ROOT.glob("benchmarks/results/*.json"))
    loaded = [Result(**row) for path in files for row in json.loads(path.read_text())]
    for page, text in pages({(result.name, result.device): result for result in loaded}).items():
        if not only_checks:
            page.write_text(text)
        elif page.read_text() != text:
            sys.exit(f"{page} differs from benchmarks/results. Run {parser.prog}")


if __name__ == "__main__":
    main()
