"""Writes the entries of docs/reference/library.md from the library's files, and draws them.

Each picture comes of running the command that the page shows. Run it after ./dev build.
"""

import argparse
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Array = NDArray[Any]
ROOT = Path(__file__).parents[1]
PAGE, PICTURES = ROOT / "docs/reference/library.md", ROOT / "docs/images/library"
PHOTO, GREY = "--in image=photo.png", "--in image=grey.png"
LARGER = f"{PHOTO} --set height=160 --set width=240"
FLOATS = "out.npy"
# Each one's flags, and the file of its result if that is no picture.
EXAMPLES: dict[str, dict[str, tuple[str, ...]]] = {
    "Geometry": {
        "resize_linear": (LARGER,),
        "resize_cubic": (LARGER,),
        "resize_lanczos": (LARGER,),
        "resize_area": (f"{PHOTO} --set height=48 --set width=72",),
        "warp_affine": (f"{PHOTO} --in matrix=turn.csv --set height=128 --set width=192",),
        "remap": (f"{PHOTO} --in rows=rows.npy --in columns=columns.npy",),
        "pyr_down": (PHOTO,),
        "pyr_up": ("--in image=small.png",),
        "blend": ("--in a=photo.png --in b=other.png --in mask=half.png --set levels=3",),
    },
    "Colour": {
        "grey": (PHOTO,),
        "nv12_to_rgb": ("--in luma=grey.png --in chroma=chroma.npy",),
        "demosaic": ("--in image=mosaic.png",),
        "to_tensor": (f"{PHOTO} --in mean=mean.csv --in deviation=deviation.csv", FLOATS),
    },
    "Filters": {
        "gaussian": (f"{PHOTO} --set sigma=2.5",),
        "unsharp": (f"{PHOTO} --set amount=2",),
        "bilateral": (f"{PHOTO} --set sigma_colour=60",),
        "guided": (f"{PHOTO} --set radius=4",),
        "nl_means": (f"{PHOTO} --set strength=20",),
        "local_laplacian": (f"{PHOTO} --set detail=2 --set levels=4",),
        "richardson_lucy": ("--in image=blurred.png --in psf=box.csv --set steps=20",),
    },
    "Levels": {
        "equalize": (GREY,),
        "clahe": (f"{GREY} --set clip=3 --set tiles=4",),
        "otsu": (GREY, "level.csv"),
        "sauvola": (GREY, FLOATS),
    },
    "Features": {
        "canny": (f"{GREY} --set low=100 --set high=200",),
        "corners": (GREY, "points.csv"),
        "label": ("--in image=blobs.png", FLOATS),
        "spots": ("--in image=counts.png --in mask=good.png", "points.csv"),
        "stereo": ("--in left=grey.png --in right=right.png --set disparities=16", FLOATS),
        "optical_flow": ("--in first=grey.png --in second=moved.png --set damping=1", FLOATS),
    },
    "Fields": {
        "heat": ("--in field=photo.png --set steps=50",),
        "wave": ("--in field=pluck.npy --in before=pluck.npy --set steps=200", FLOATS),
        "gray_scott": ("--in u=food.npy --in v=seeds.npy --set steps=6000 --set kill=0.06", FLOATS),
    },
    "Rows": {
        "softmax": ("--in values=scores.npy", FLOATS),
        "layer_norm": ("--in values=scores.npy", FLOATS),
    },
}
MARK = "<!-- scripts/draw_library.py writes the rest, from the files of library/. -->\n"


def command(name: str, flags: str, file: str = "out.png") -> str:
    return f"halation-pipe run {name} {flags} --out result={file}"


def entry(name: str, example: tuple[str, ...]) -> Iterator[str]:
    text = (ROOT / "library" / f"{name}.pipe").read_text()
    lines = text.splitlines()
    comment = lines[: next(place for place, line in enumerate(lines) if not line.startswith("#"))]
    given = re.findall(r"^(?:input|param|const(?= \w+ = -?[\d.]+$)) .*?(?= border|$)", text, re.M)
    yield f"### [{name}](../../library/{name}.pipe)\n"
    yield f"![The result of {name}](../images/library/{name}.png)\n"
    yield " ".join(line.removeprefix("# ") for line in comment) + "\n"
    yield "\n".join(["```", *given, "```\n"])
    yield f"```sh\n{command(name, *example)}\n```\n"


def page() -> str:
    parts = [PAGE.read_text().partition(MARK)[0] + MARK]
    for title, examples in EXAMPLES.items():
        parts.append(f"## {title}\n")
        parts += (part for name, example in examples.items() for part in entry(name, example))
    return "\n".join(parts)


def write_inputs(folder: Path) -> None:
    picture = Image.open(ROOT / "docs/images/filters/input.png")
    photo, grey = np.array(picture), np.array(picture.convert("L"))
    y, x = np.indices(grey.shape)
    random = np.random.default_rng(1)
    peaks = random.uniform((8, 8), (120, 184), (25, 2))
    rates = 5 + sum(120 * np.exp(-((y - j) ** 2 + (x - i) ** 2) / 3) for j, i in peaks)
    near = (y - 64) ** 2 + (x - 96) ** 2 < 45**2
    pictures = {
        "photo": photo,
        "grey": grey,
        "small": photo[::2, ::2],
        "other": photo[::-1, :, ::-1],
        "half": 255 * (x < 96),
        "mosaic": photo[y, x, y % 2 + x % 2],
        "blurred": sum(np.roll(photo, (j - 2, i - 2), (0, 1)) / 25 for j, i in np.ndindex(5, 5)),
        "blobs": 255 * (rates > 9),
        "counts": random.poisson(rates),
        "good": np.ones_like(grey),
        "right": np.where(near, np.roll(grey, -10, 1), np.roll(grey, -3, 1)),
        "moved": np.where(near, np.roll(grey, 1, 1), grey),
    }
    for name, pixels in pictures.items():
        Image.fromarray(pixels.astype(np.uint8)).save(folder / f"{name}.png")
    pluck = np.exp(-((y - 50) ** 2 + (x - 80) ** 2) / 60)
    arrays = {
        "rows": y + 4 * np.sin(x / 9),
        "columns": x + 4 * np.sin(y / 9),
        "chroma": np.array(picture.convert("YCbCr"))[::2, ::2, 1:],
        "pluck": pluck / 2,
        "food": 1 - (rates > 6) / 2,
        "seeds": (rates > 6) / 4,
        "scores": grey / 64,
    }
    for name, array in arrays.items():
        np.save(folder / name, array)
    tables = {
        "turn": "0.87,0.5,-40\n-0.5,0.87,45",
        "mean": "0.485\n0.456\n0.406",
        "deviation": "0.229\n0.224\n0.225",
        "box": "\n".join([",".join(["0.04"] * 5)] * 5),
    }
    for name, text in tables.items():
        (folder / f"{name}.csv").write_text(text + "\n")


def picture_of(name: str, folder: Path, file: str = "out.png") -> Array:
    if file == "out.png":
        return np.array(Image.open(folder / file))
    under = np.array(Image.open(folder / ("counts.png" if name == "spots" else "grey.png")))
    result = np.load(folder / file) if file == FLOATS else np.loadtxt(folder / file, delimiter=",")
    if name in ("otsu", "sauvola"):
        return np.uint8(255) * (under > result)
    if file == "points.csv":
        marked = np.dstack([under] * 3)
        for row, column in np.rint(result[:, :2]).astype(int):
            marked[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2] = (255, 40, 40)
        return marked
    if result.ndim == 3:
        result = np.moveaxis(result, 0, 2) if name == "to_tensor" else np.hypot(*result.T).T
    scaled: Array = np.rint(255 * (result - result.min()) / np.ptp(result)).astype(np.uint8)
    return scaled


def draw() -> None:
    PICTURES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as work:
        write_inputs(Path(work))
        for examples in EXAMPLES.values():
            for name, example in examples.items():
                program, *words = shlex.split(command(name, *example))
                subprocess.run([ROOT / "build/bin" / program, *words], cwd=work, check=True)
                pixels = picture_of(name, Path(work), *example[1:])
                Image.fromarray(pixels).save(PICTURES / f"{name}.png", optimize=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="fail where the page would change")
    shown = {name for examples in EXAMPLES.values() for name in examples}
    if apart := shown ^ {file.stem for file in ROOT.glob("library/*.pipe")}:
        sys.exit(f"The examples and the library differ in {', '.join(sorted(apart))}")
    if not parser.parse_args().check:
        draw()
        PAGE.write_text(page())
    elif PAGE.read_text() != page():
        sys.exit(f"{PAGE} differs from library/. Run {sys.argv[0]}")


if __name__ == "__main__":
    main()
