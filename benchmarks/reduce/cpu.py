"""The reductions' peers on the CPU. A product with ones is many times faster than NumPy's sum."""

import cv2
import numpy as np

from ..ipp import ipp
from ..library import Array
from ..machine import Machine, Peers


def interleaved_sum(machine: Machine, images: Array) -> Peers:
    channels = images.shape[3]
    pixels = images.reshape(-1, channels)
    opencv, numpy = (machine.place(np.zeros((len(pixels), 1), np.float32)) for _ in range(2))
    ones = np.ones(channels, np.float32)
    peers: Peers = {
        "OpenCV reduce": lambda: cv2.reduce(pixels, 1, cv2.REDUCE_SUM, opencv),
        "NumPy": lambda: np.matmul(pixels, ones, out=numpy[:, 0]),
    }
    if channels == 3:
        plane = opencv.reshape(images.shape[1:3])
        peers["OpenCV transform"] = lambda: cv2.transform(images[0], ones[None], plane)
        peers["IPP"] = ipp(machine, "ipp_channel_sum", images[0], machine.place(plane))
    return peers


def planar_sum(machine: Machine, images: Array) -> Peers:
    planes = images.reshape(*images.shape[:2], -1)
    shape = (len(planes), 1, planes.shape[2])
    opencv, product, summed = (machine.place(np.zeros(shape, np.float32)) for _ in range(3))
    ones = np.ones((1, planes.shape[1]), np.float32)

    def each_image() -> Array:
        for image, out in zip(planes, opencv, strict=True):
            cv2.reduce(image, 0, cv2.REDUCE_SUM, out)
        return opencv

    return {
        "OpenCV": each_image,
        "NumPy": lambda: np.matmul(ones, planes, out=product),
        "NumPy sum": lambda: np.sum(planes, axis=1, keepdims=True, out=summed),
    }


def per_channel_mean(_machine: Machine, images: Array) -> Peers:
    rows = images.reshape(-1, *images.shape[2:])
    share = np.full(len(rows), 1 / len(rows), np.float32)
    return {
        "OpenCV": lambda: np.array(cv2.mean(rows)[:3]),
        "NumPy": lambda: (share @ rows.reshape(len(rows), -1)).reshape(-1, 3).mean(axis=0),
    }


def grey(machine: Machine, images: Array) -> Peers:
    (image,) = images
    luma, mean = (machine.place(np.zeros(image.shape[:2], np.uint8)) for _ in range(2))
    thirds = np.full((1, 3), 1 / 3, np.float32)
    return {
        "OpenCV cvtColor": lambda: cv2.cvtColor(image, cv2.COLOR_RGB2GRAY, luma),
        "OpenCV transform": lambda: cv2.transform(image, thirds, mean),
        "IPP": ipp(machine, "ipp_grey", image, machine.place(luma)),
    }


def reduce_peers(machine: Machine, row: str, images: Array) -> Peers:
    return {
        "reduce.nhwc3_f32": interleaved_sum,
        "reduce.nhwc64_f32": interleaved_sum,
        "reduce.nchw64_f32": planar_sum,
        "reduce.per_channel_f32": per_channel_mean,
        "reduce.mean_rgb8": grey,
    }[row](machine, images)
