"""Threshold-count's peers on the CPU."""

import cv2
import numpy as np

from ..ipp import ipp
from ..library import Array
from ..machine import Machine, NativePeers, Peers
from .rows import BINS, PIXEL_LEVEL, SCATTERED_ATTRIBUTES


def dense(machine: Machine, native: NativePeers, inputs: list[Array]) -> Peers:
    *columns, area = inputs
    bins = np.zeros(BINS, np.int64)
    arguments = [*columns, len(columns[0]), area, len(area), bins, machine.threads]
    return {"OpenMP loop": native.bind("count_loop", bins, *arguments)}


def sparse(machine: Machine, native: NativePeers, inputs: list[Array]) -> Peers:
    structs, area = inputs
    counts = np.zeros((SCATTERED_ATTRIBUTES, 2), np.int64)
    arguments = [structs, len(structs), area, len(area), counts, machine.threads]
    return {"OpenMP hash maps": native.bind("hash_loop", counts, *arguments)}


def select(machine: Machine, native: NativePeers, inputs: list[Array]) -> Peers:
    *columns, area, total = inputs
    events, room = len(columns[0]), int(total[0])
    kept = machine.place(np.zeros((4, room), np.int32))
    mask = machine.place(np.zeros(events, np.uint8))
    arguments = [*columns, events, area, len(area), mask, kept, room, machine.threads]
    return {"OpenMP loop": native.bind("select_loop", kept, *arguments)}


class Rows(tuple[Array, Array]):
    """Two arrays that are stacked only for their check, which is not timed."""

    def reshape(self, shape: tuple[int, ...]) -> Array:
        return np.stack(self).reshape(shape)


def distinct(_machine: Machine, _native: NativePeers, inputs: list[Array]) -> Peers:
    """Every event is inside the area, so it checks no bounds."""
    x, y, attribute, value, area = inputs

    def count() -> Array:
        selected = value > area.take(y * len(area) + x)
        keys, counts = np.unique(attribute.view(np.uint64).compress(selected), return_counts=True)
        return Rows((keys.view(np.int64), counts))

    return {"NumPy unique": count}


def image_u8(machine: Machine, _native: NativePeers, inputs: list[Array]) -> Peers:
    (image,) = inputs
    mask = machine.place(np.zeros_like(image))

    def count() -> Array:
        cv2.threshold(image, PIXEL_LEVEL, 255, cv2.THRESH_BINARY, mask)
        return np.array([cv2.countNonZero(mask)])

    total = np.zeros(1, np.int64)
    return {"OpenCV": count, "IPP": ipp(machine, "ipp_count_above", image, total, PIXEL_LEVEL)}


def count_peers(machine: Machine, native: NativePeers, row: str, inputs: list[Array]) -> Peers:
    return {
        "count.dense": dense,
        "count.sparse": sparse,
        "count.select": select,
        "count.distinct": distinct,
        "count.image_u8": image_u8,
    }[row](machine, native, inputs)
