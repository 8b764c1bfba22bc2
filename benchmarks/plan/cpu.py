"""The peers of the planner's rows on the CPU, with every image made beforehand."""

from functools import partial

import cv2
import numpy as np
from scipy import ndimage, signal

from ..library import Array
from ..machine import Contender, Machine, Peers
from . import applications, loops, rows
from .spellings import SPELLINGS, Spelling


def sauvola(machine: Machine, g: Array) -> Contender:
    m, q, square = (machine.place(np.zeros(g.shape, np.float32)) for _ in range(3))
    out = machine.place(np.zeros_like(g))
    window = (rows.MEAN_SIDE,) * 2

    def chain() -> Array:
        cv2.boxFilter(g, cv2.CV_32F, window, m)
        cv2.sqrBoxFilter(g, cv2.CV_32F, window, q)
        cv2.sqrt(cv2.absdiff(q, cv2.multiply(m, m, square), q), q)
        cv2.multiply(m, q, q)
        cv2.addWeighted(m, 1 - rows.SAUVOLA_K, q, rows.SAUVOLA_K / 127.5, 0, q)
        np.copyto(m, g)
        return cv2.compare(m, q, cv2.CMP_GT, out)

    return chain


def match(machine: Machine, g: Array, template: Array) -> Contender:
    out = machine.place(np.zeros(np.subtract(g.shape, template.shape) + 1, np.float32))

    def chain() -> Array:
        cv2.minMaxLoc(cv2.matchTemplate(g, template, cv2.TM_SQDIFF, out))
        return out

    return chain


def stereo(machine: Machine, left: Array, right: Array) -> Contender:
    """With none of the checks that the formula lacks."""
    matcher = cv2.StereoBM.create(rows.DISPARITIES, rows.BLOCK_SIDE)
    matcher.setUniquenessRatio(0)
    matcher.setTextureThreshold(0)
    return partial(matcher.compute, left, right, machine.place(np.zeros(left.shape, np.int16)))


def by_opencv(machine: Machine, name: str, inputs: list[Array]) -> Contender:
    image = inputs[0]
    out = machine.place(np.zeros_like(image))
    edge = {"borderType": cv2.BORDER_REPLICATE}
    match name:
        case "gaussian" | "gaussian_table":
            window = (rows.GAUSSIAN_SIDE,) * 2
            return partial(cv2.GaussianBlur, image, window, rows.GAUSSIAN_SIGMA, out, **edge)
        case "adaptive":
            how = cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY
            return partial(
                cv2.adaptiveThreshold, image, 255, *how, rows.MEAN_SIDE, rows.ADAPTIVE_OFFSET, out
            )
        case "sauvola":
            return sauvola(machine, image)
        case "tophat":
            disk = rows.disk(rows.DISK_RADIUS).astype(np.uint8)
            return partial(cv2.morphologyEx, image, cv2.MORPH_TOPHAT, disk, out, **edge)
        case "integral":
            sums = machine.place(np.zeros(np.add(image.shape, 1), np.int32))
            return lambda: cv2.integral(image, sums, cv2.CV_32S)[1:, 1:]
        case "gamma":
            table = np.rint(255 * np.linspace(0, 1, 256) ** (1 / 2.2)).astype(np.uint8)
            return partial(cv2.LUT, image, table, out)
        case "flip":
            return partial(cv2.flip, image, 1, out)
        case "bilateral":
            sizes = 2 * rows.BILATERAL_RADIUS + 1, rows.BILATERAL_RANGE, rows.BILATERAL_SPACE
            return partial(cv2.bilateralFilter, image, *sizes, out)
        case "match":
            return match(machine, image, inputs[1])
        case "stereo":
            return stereo(machine, *inputs)
        case _:
            sizes = rows.STRENGTH, rows.PATCH_SIDE, rows.SEARCH_SIDE
            return partial(cv2.fastNlMeansDenoising, image, out, *sizes)


def spelling_peers(machine: Machine, spelling: Spelling, inputs: list[Array]) -> Peers:
    by_arrays = partial(spelling.by_arrays, np, ndimage, *inputs)
    peers: Peers = {"NumPy or SciPy": by_arrays}
    if spelling.by_opencv:
        out = machine.place(np.zeros_like(by_arrays()))
        peers["OpenCV"] = partial(spelling.by_opencv, cv2, out, *inputs)
    return peers


def application_peers(machine: Machine, name: str, inputs: list[Array]) -> Peers:
    image = inputs[0]
    if name == "recursive":
        taps = np.array([[1 - applications.DECAY, 0], [1, -applications.DECAY]], np.float32)
        smooth = partial(signal.lfilter, *taps)
        return {"SciPy": lambda: smooth(smooth(image)[:, ::-1])[:, ::-1]}
    if name == "list":
        return {"NumPy": lambda: np.argwhere(image > applications.LEVEL)}
    if name == "mean_by":
        return {"SciPy": partial(ndimage.mean, *inputs, np.arange(256))}
    out = machine.place(np.zeros(image.shape, np.int32))
    return {
        "SciPy": lambda: ndimage.label(image)[0],
        "OpenCV": lambda: cv2.connectedComponents(image, out, 4)[1],
    }


def plan_peers(machine: Machine, row: str, inputs: list[Array]) -> Peers:
    family, name = row.split(".")
    if family == "language":
        return application_peers(machine, name, inputs)
    if family == "spelling":
        return spelling_peers(machine, SPELLINGS[name], inputs)
    if name == "acoustic":
        return {"pystencils": loops.acoustic(machine, inputs)}
    if name in ("softmax", "depthwise", "lattice"):
        return {"Numba": loops.by_numba(machine, getattr(loops, name), inputs)}
    return {"OpenCV": by_opencv(machine, name, inputs)}
