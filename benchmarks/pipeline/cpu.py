"""The pipelines' peers on the CPU: chains of OpenCV calls, with every image made beforehand."""

from collections.abc import Callable

import cv2
import numpy as np

from ..library import Array
from ..machine import Machine, Peers
from . import rows

# Makes an image of the input's rows and columns, with a type and perhaps channels.
Blank = Callable[..., Array]


def edges(blank: Blank, photo: Array) -> Peers:
    grey, first, second = (blank(np.uint8) for _ in range(3))
    gx, gy = blank(np.int16), blank(np.int16)

    def sobel() -> None:
        cv2.Sobel(grey, cv2.CV_16S, 1, 0, gx, borderType=cv2.BORDER_REPLICATE)
        cv2.Sobel(grey, cv2.CV_16S, 0, 1, gy, borderType=cv2.BORDER_REPLICATE)

    def count(gradients: Callable[[], object]) -> Array:
        cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY, grey)
        gradients()
        # Bytes suffice, since the level is below where they saturate.
        cv2.add(cv2.convertScaleAbs(gx, first), cv2.convertScaleAbs(gy, second), first)
        cv2.threshold(first, rows.LEVEL, 1, cv2.THRESH_BINARY, first)
        return np.array([cv2.countNonZero(first)])

    def together() -> None:
        cv2.spatialGradient(grey, gx, gy, 3, cv2.BORDER_REPLICATE)

    return {"OpenCV Sobel": lambda: count(sobel), "OpenCV spatialGradient": lambda: count(together)}


def spots(blank: Blank, frame: Array, region: Array) -> Peers:
    local, level, mask = blank(np.float32), blank(np.float32), blank(np.uint8)

    def chain() -> Array:
        cv2.boxFilter(frame, cv2.CV_32F, (7, 7), local)
        cv2.scaleAdd(cv2.sqrt(local, level), rows.SIGMAS, local, level)
        np.copyto(local, frame)
        cv2.compare(local, level, cv2.CMP_GT, mask)
        return cv2.calcHist([region], [0], mask, [256], [0, 256]).astype(np.int64)

    return {"OpenCV": chain}


def unsharp(blank: Blank, photo: Array) -> Peers:
    out = blank(np.uint8, 3)

    def chain() -> Array:
        cv2.GaussianBlur(photo, (5, 5), 0, out)
        return cv2.addWeighted(photo, 1 + rows.AMOUNT, out, -rows.AMOUNT, 0, out)

    return {"OpenCV": chain}


def harris(blank: Blank, grey: Array) -> Peers:
    gx, gy, product, xx, yy, out = (blank(np.float32) for _ in range(6))

    def chain() -> Array:
        cv2.Sobel(grey, cv2.CV_32F, 1, 0, gx, scale=1 / 12)
        cv2.Sobel(grey, cv2.CV_32F, 0, 1, gy, scale=1 / 12)
        for first, second, total in ((gx, gx, xx), (gy, gy, yy), (gx, gy, out)):
            cv2.boxFilter(cv2.multiply(first, second, product), -1, (3, 3), total, normalize=False)
        cv2.subtract(cv2.multiply(xx, yy, gx), cv2.multiply(out, out, out), out)
        cv2.add(xx, yy, xx)
        return cv2.scaleAdd(cv2.multiply(xx, xx, xx), -rows.HARRIS_K, out, out)

    return {
        "OpenCV": chain,
        "OpenCV cornerHarris": lambda: cv2.cornerHarris(grey, 3, 3, rows.HARRIS_K, out),
    }


def pipe_peers(machine: Machine, row: str, inputs: list[Array]) -> Peers:
    def blank(kind: type, *channels: int) -> Array:
        return machine.place(np.zeros((*inputs[0].shape[:2], *channels), kind))

    chains: dict[str, Callable[..., Peers]] = {
        "pipe.edges": edges,
        "pipe.spots": spots,
        "pipe.unsharp": unsharp,
        "pipe.harris": harris,
    }
    return chains[row](blank, *inputs)
