"""The peers of the library's rows on the CPU, with every image made beforehand."""

from functools import partial

import cv2
import numpy as np

from ..ipp import ipp
from ..library import Array
from ..machine import Contender, Machine, Peers
from . import rows
from .halide_app import local_laplacian

GAINS = 1 / (255 * np.array(rows.DEVIATION, np.float32))
OFFSETS = -np.divide(rows.MEAN, rows.DEVIATION, dtype=np.float32)


def blank(machine: Machine, kind: str, *shape: int) -> Array:
    return machine.place(np.zeros(shape, kind))


def resize(machine: Machine, image: Array, is_linear: bool) -> Peers:
    size = rows.two_thirds(image)
    out, other = (blank(machine, "u1", *size, 3) for _ in range(2))
    method = cv2.INTER_LINEAR if is_linear else cv2.INTER_LANCZOS4
    return {
        "OpenCV": partial(cv2.resize, image, size[::-1], out, interpolation=method),
        "IPP": ipp(machine, "resize", image, other, *size, int(is_linear)),
    }


def warp(machine: Machine, image: Array, matrix: Array) -> Peers:
    by_columns = matrix[::-1, [1, 0, 2]].copy()
    out, other = (blank(machine, "u1", *image.shape) for _ in range(2))
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return {
        "OpenCV": partial(cv2.warpAffine, image, by_columns, image.shape[1::-1], out, flags),
        "IPP": ipp(machine, "warp", image, other, by_columns),
    }


def colours(machine: Machine, luma: Array, chroma: Array) -> Peers:
    out, other = (blank(machine, "u1", *luma.shape, 3) for _ in range(2))
    return {
        "OpenCV": partial(cv2.cvtColorTwoPlane, luma, chroma, cv2.COLOR_YUV2RGB_NV12, out),
        "IPP": ipp(machine, "from_nv12", luma, other, chroma),
    }


def tensors(machine: Machine, image: Array) -> Peers:
    planes = list(blank(machine, "u1", 3, *image.shape[:2]))
    out = blank(machine, "f4", 3, *image.shape[:2])

    def by_opencv() -> Array:
        cv2.split(image, planes)
        for plane, gain, offset, own in zip(planes, GAINS, OFFSETS, out, strict=True):
            cv2.addWeighted(plane, float(gain), plane, 0, float(offset), own, cv2.CV_32F)
        return out

    def by_numpy() -> Array:
        np.multiply(image.transpose(2, 0, 1), GAINS[:, None, None], out)
        return np.add(out, OFFSETS[:, None, None], out)

    return {"OpenCV": by_opencv, "NumPy": by_numpy}


def three_calls(machine: Machine, luma: Array, chroma: Array) -> Contender:
    first = colours(machine, luma, chroma)["OpenCV"]
    second = resize(machine, first(), is_linear=True)["OpenCV"]
    third = tensors(machine, second())["OpenCV"]
    return lambda: [first(), second(), third()][-1]


def guided(machine: Machine, image: Array) -> Contender:
    mean, slope, other = (blank(machine, "f4", *image.shape) for _ in range(3))
    out = blank(machine, "u1", *image.shape)
    window = (2 * rows.GUIDED_RADIUS + 1,) * 2
    box = partial(cv2.boxFilter, ddepth=cv2.CV_32F, ksize=window, borderType=cv2.BORDER_REFLECT)

    def chain() -> Array:
        box(image, dst=mean)
        cv2.sqrBoxFilter(image, cv2.CV_32F, window, slope, borderType=cv2.BORDER_REFLECT)
        cv2.addWeighted(slope, 1, cv2.multiply(mean, mean, other), -1, rows.EPSILON, slope)
        # This is 1 less the slope.
        cv2.divide(rows.EPSILON, slope, slope)
        box(cv2.multiply(slope, mean, other), dst=mean)
        np.subtract(1, box(slope, dst=other), other)
        np.multiply(other, image, other)
        return cv2.convertScaleAbs(cv2.add(other, mean, other), out)

    return chain


def library_peers(machine: Machine, row: str, inputs: list[Array]) -> Peers:
    image = inputs[0]
    out = blank(machine, "u1", *image.shape)
    match name := row.removeprefix("library."):
        case "resize_linear" | "resize_lanczos":
            return resize(machine, image, name == "resize_linear")
        case "warp_affine":
            return warp(machine, *inputs)
        case "nv12_to_rgb":
            return colours(machine, *inputs)
        case "to_tensor":
            return tensors(machine, image)
        case "fused":
            return {"OpenCV": three_calls(machine, *inputs)}
        case "clahe":
            return {"OpenCV": partial(cv2.createCLAHE().apply, image, out)}
        case "guided":
            return {"OpenCV": guided(machine, image)}
        case "canny":
            return {
                "OpenCV": partial(cv2.Canny, image, rows.LOW, rows.HIGH, out),
                "IPP": ipp(machine, "canny", image, out.copy(), rows.LOW, rows.HIGH),
            }
        case "label":
            labels = blank(machine, "i4", *image.shape)
            return {"OpenCV": lambda: cv2.connectedComponents(image, labels, 8)[1]}
        case _:
            return local_laplacian(machine, image)
