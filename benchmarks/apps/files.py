"""Whole commands from file to file, beside libvips and ImageMagick."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import cv2
import numpy as np
from numpy.typing import NDArray

from .. import measure
from ..machine import Machine
from ..result import FILE_TARGETS, NAME_WIDTH, WITH_ALPHA, Result
from .photographs import photograph, save

ROUNDS = 5
SIGMA = 2
MIB = 1 << 20
SPARE_MEMORY = 64 * MIB
# Ours may be this much larger than a peer's file, and at ten times the size cost this much more.
LIKE_SIZE = 1.1
LINEAR = 1.25
# The mean distance from an exact blur, ours and then a peer's. The input is 13 from it, JPEG loses
# detail, and vips rounds its weights to few bits.
TOLERANCES = {".png": (0.3, 4.0), ".jpg": (2.5, 4.0)}


@dataclass(frozen=True)
class FileRow:
    name: str
    suffix: str
    height: int
    width: int
    count: int = 1
    tenth: str | None = None  # the row of a tenth of the size, which stands in for the peers
    has_alpha: bool = False  # and then the same picture without stands in for them

    @property
    def image_bytes(self) -> int:
        return (4 if self.has_alpha else 3) * self.height * self.width


ROWS = [
    FileRow("files.png", ".png", 4000, 6000),
    FileRow("files.png.x10", ".png", 12650, 18972, tenth="files.png"),
    FileRow("files.png.alpha", ".png", 4000, 6000, has_alpha=True),
    FileRow("files.jpeg", ".jpg", 4000, 6000),
    FileRow("files.jpeg.x10", ".jpg", 12650, 18972, tenth="files.jpeg"),
    FileRow("files.folder_png", ".png", 768, 1024, 200),
    FileRow("files.folder_jpeg", ".jpg", 768, 1024, 200),
]


@dataclass(frozen=True)
class Run:
    ms: float
    peak_bytes: int
    file_bytes: int


def commands(row: FileRow, apps: Path, threads: int, with_peers: bool) -> dict[str, list[str]]:
    """Each reads in/ and writes out/. The peers have their fastest settings for a like size."""
    ours = [str(apps / "halation-stencil"), "in", f"--filter=gaussian:{SIGMA}", "--out-dir=out"]
    ours.append("--quality=75")
    if row.has_alpha:
        return {"Halation": ours, "opaque": [word if word != "in" else "opaque" for word in ours]}
    if not with_peers or row.tenth:
        return {"Halation": ours}
    is_png = row.suffix == ".png"
    # A process for each core suits a folder better than threads do.
    shared = [f"--max-procs={threads}", f"--max-args={-(-row.count // threads)}"]
    alone = ["env", "VIPS_CONCURRENCY=1", "MAGICK_THREAD_LIMIT=1"] if row.count > 1 else []
    saving = "[compression=1,filter=up]" if is_png else "[Q=75]"
    name = f"000{row.suffix}"
    vips = ["vips", "convsep", f"in/{name}", f"out/{name}{saving}", "mask", "--precision=integer"]
    if row.count > 1:
        script = [sys.executable, str(Path(__file__).with_name("vips_files.py")), "mask", saving]
        vips = [*alone, "xargs", "--arg-file=names", *shared, *script]
    mogrify = ["magick", "mogrify"] if shutil.which("magick") else ["mogrify"]
    png_settings = ["compression-level=1", "compression-filter=5", "compression-strategy=3"]
    encoding = [word for setting in png_settings for word in ("-define", f"png:{setting}")]
    magick = [*mogrify, "-path", "out", "-blur", f"0x{SIGMA}"]
    magick += encoding if is_png else ["-quality", "75"]
    return {
        "Halation": ours,
        "vips": vips,
        "ImageMagick": [*alone, "xargs", "--arg-file=paths", *shared, *magick],
    }


def cut_out(picture: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """An oval that is opaque in its middle and fades to nothing, as a soft mask does."""
    down, across = (np.linspace(-1, 1, side, dtype=np.float32) ** 2 for side in picture.shape[:2])
    alpha = np.clip(510 * (1.1 - np.sqrt(down[:, None] + across)), 0, 255)
    return np.dstack([picture, alpha.astype(np.uint8)])


def make_inputs(row: FileRow, folder: Path) -> list[str]:
    names = [f"{index:03}{row.suffix}" for index in range(row.count)]
    (folder / "in").mkdir()
    for seed, name in enumerate(names):
        picture = photograph(row.height, row.width, seed)
        save(cut_out(picture) if row.has_alpha else picture, folder / "in" / name)
        if row.has_alpha:
            (folder / "opaque").mkdir()
            save(picture, folder / "opaque" / name)
    (folder / "names").write_text("".join(f"{name}\n" for name in names))
    (folder / "paths").write_text("".join(f"in/{name}\n" for name in names))
    # The window of Halation's Gaussian, as a matrix file of vips.
    line = np.exp(-0.5 * (np.arange(-4 * SIGMA, 4 * SIGMA + 1) / SIGMA) ** 2)
    (folder / "mask").write_text(f"{len(line)} 1 {line.sum()} 0\n{' '.join(map(str, line))}\n")
    return names


def run_once(command: list[str], folder: Path) -> Run:
    shutil.rmtree(folder / "out", ignore_errors=True)
    (folder / "out").mkdir()
    os.sync()
    start = time.perf_counter()
    # A child of this process would count its memory too.
    subprocess.run(["/usr/bin/time", "-f%M", "-opeak", *command], cwd=folder, check=True)
    ms = (time.perf_counter() - start) * 1e3
    size = sum(path.stat().st_size for path in (folder / "out").iterdir())
    return Run(ms, int((folder / "peak").read_text()) * 1024, size)


def distance_from_blur(before: Path, after: Path) -> float:
    """With alpha, it is between what is seen of each over black."""
    source, result = (cv2.imread(str(path), cv2.IMREAD_UNCHANGED) for path in (before, after))
    if source is None or result is None or source.shape != result.shape:
        return float("inf")
    if source.shape[2] == 4:
        source, result = (cv2.cvtColor(own, cv2.COLOR_RGBA2mRGBA) for own in (source, result))
    side = 8 * SIGMA + 1
    exact = cv2.GaussianBlur(source, (side, side), SIGMA, borderType=cv2.BORDER_REPLICATE)
    return float(np.mean(cv2.mean(cv2.absdiff(exact, result))[: source.shape[2]]))


def time_row(row: FileRow, contenders: dict[str, list[str]]) -> dict[str, Run] | None:
    """Nothing where a result was wrong."""
    runs: dict[str, list[Run]] = {label: [] for label in contenders}
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        names = make_inputs(row, folder)
        for turn in range(ROUNDS):
            for label, command in contenders.items():
                runs[label].append(run_once(command, folder))
                if turn > 0:
                    continue
                inputs = folder / ("opaque" if label == "opaque" else "in")
                distance = max(
                    distance_from_blur(inputs / own, folder / "out" / own) for own in names
                )
                if distance > TOLERANCES[row.suffix][label in FILE_TARGETS]:
                    print(f"{row.name:{NAME_WIDTH}}FAILED: {label} is {distance:.3g} from a blur")
                    return None
    return {
        label: Run(
            median(run.ms for run in own), max(run.peak_bytes for run in own), own[0].file_bytes
        )
        for label, own in runs.items()
    }


def verdicts(row: FileRow, runs: dict[str, Run], tenth: Run | None) -> Iterator[str]:
    ours = runs["Halation"]

    def judged(figure: str, met: bool, target: str) -> str:
        return f"{figure}: {'meets' if met else 'MISSES'} {target}"

    for peer in filter(runs.__contains__, FILE_TARGETS):
        ratio, size = runs[peer].ms / ours.ms, ours.file_bytes / runs[peer].file_bytes
        met = ratio >= FILE_TARGETS[peer] and size <= LIKE_SIZE
        yield judged(
            f"{ratio:.2f}x {peer} at {size:.2f} of its size", met, f"{FILE_TARGETS[peer]:g}"
        )
    if row.has_alpha:
        slower = ours.ms / runs["opaque"].ms
        yield judged(
            f"{slower:.2f} times the time without alpha", slower <= WITH_ALPHA, f"{WITH_ALPHA:g}"
        )
    if tenth:
        slower, larger = ours.ms / tenth.ms, ours.peak_bytes / tenth.peak_bytes
        met = max(slower, larger) <= 10 * LINEAR
        yield judged(f"{slower:.1f} times the time and {larger:.1f} the memory", met, "10")
    spare = ours.peak_bytes - 2 * row.image_bytes
    yield judged(f"{spare / MIB:.0f} MiB over input and output", spare < SPARE_MEMORY, "64")


def run_file_rows(
    machine: Machine, apps: Path, prefix: str, with_peers: bool
) -> Iterator[Result | None]:
    ours: dict[str | None, Run] = {}
    for row in (row for row in ROWS if row.name.startswith(prefix)):
        runs = time_row(row, commands(row, apps, machine.threads, with_peers))
        if runs is None:
            yield None
            continue
        ours[row.name] = runs["Halation"]
        times = {label: run.ms for label, run in runs.items()}
        listed = ", ".join(f"{label} {ms:.0f}" for label, ms in times.items())
        lines = [*verdicts(row, runs, ours.get(row.tenth)), listed]
        print(f"{row.name:{NAME_WIDTH}}" + f"\n{'':{NAME_WIDTH}}".join(lines), flush=True)

        copy = {"limit": machine.copy(row.image_bytes * row.count)}
        limit = measure.medians(machine, copy, 1, 1)["limit"]
        ms = times.pop("Halation")
        peer = min(times, key=times.__getitem__, default=None)
        peer_ms = times[peer] if peer else None
        yield Result(row.name, "cpu", machine.hardware, ms, peer, peer_ms, limit)
