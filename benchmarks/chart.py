"""Each row's speed beside its fastest peer's, as SVG."""

from collections.abc import Iterator
from html import escape
from math import log2

from .result import Result, Targets

COLOURS = {"cpu": "#2b6cb0", "cuda": "#dd8a1b"}
LEFT, TOP, WIDTH, ROW_HEIGHT, BAR_HEIGHT = 180, 64, 600, 24, 9
TICKS = (0.25, 0.5, 1, 2, 4, 8, 16)


def x_of(ratio: float) -> float:
    held = min(max(ratio, TICKS[0]), TICKS[-1])
    return round(LEFT + WIDTH * log2(held / TICKS[0]) / log2(TICKS[-1] / TICKS[0]), 1)


def text(x: float, y: float, words: str, anchor: str = "start", size: int = 12) -> str:
    place = f'x="{x:g}" y="{y:g}" text-anchor="{anchor}" font-size="{size}"'
    return f"<text {place}>{escape(words)}</text>"


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}" fill="{colour}"/>'


def bar(result: Result, targets: Targets | None, y: float) -> Iterator[str]:
    start, end = sorted((x_of(1), x_of(result.ratio)))
    yield box(start, y, max(end - start, 1), BAR_HEIGHT, COLOURS[result.device])
    if targets and (target := result.scaled(targets)[0]):
        yield box(x_of(target) - 1, y, 2, BAR_HEIGHT, "black")
        end = max(end, x_of(target))
    yield text(end + 5, y + BAR_HEIGHT - 1, f"{result.ratio:.2f}", size=10)


def row_of(result: Result) -> str:
    return result.name.removesuffix(".1t")


def label(result: Result) -> str:
    is_alone = result.name.endswith(".1t")
    return f"{result.hardware.split(',')[0]}, one thread" if is_alone else result.hardware


def chart(results: list[tuple[Result, Targets | None]]) -> str:
    names = list(dict.fromkeys(row_of(result) for result, _ in results))
    width, height = LEFT + WIDTH + 40, TOP + ROW_HEIGHT * len(names) + 12
    parts = [box(0, 0, width, height, "white")]
    parts.append(text(12, 20, "Times the speed of the fastest peer", size=15))
    legend = {COLOURS[result.device]: label(result) for result, _ in results}
    for index, (colour, words) in enumerate({**legend, "black": "Target"}.items()):
        x = 12 + 240 * index
        parts += [box(x, 30, 2 if colour == "black" else 10, 10, colour), text(x + 15, 39, words)]
    for tick in TICKS:
        parts.append(box(x_of(tick), TOP, 1, height - TOP - 12, "#888" if tick == 1 else "#ddd"))
        parts.append(text(x_of(tick), TOP - 5, f"{tick:g}", "middle"))
    for index, name in enumerate(names):
        parts.append(text(LEFT - 8, TOP + ROW_HEIGHT * index + 16, name, "end"))
    for result, targets in results:
        y = TOP + ROW_HEIGHT * names.index(row_of(result)) + 2
        parts += bar(result, targets, y + (BAR_HEIGHT + 1) * (result.device == "cuda"))
    size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif">'
    return "\n".join([opening, *parts, "</svg>\n"])
