"""Threshold-count's peers on the GPU."""

from functools import partial

import numpy as np

from ..library import Array
from ..machine import Machine, NativePeers, Peers
from ..stencil.cuda import compiled
from .rows import BINS, PIXEL_LEVEL, SCATTERED_ATTRIBUTES


def dense(machine: Machine, native: NativePeers, inputs: list[Array]) -> Peers:
    *columns, area = inputs
    bins = machine.place(np.zeros(BINS, np.int32))
    return {"CUB": native.bind("cub_count", bins, *columns, len(columns[0]), area, len(area), bins)}


def sparse(machine: Machine, native: NativePeers, inputs: list[Array]) -> Peers:
    structs, area = inputs
    keys = machine.place(np.zeros(len(structs), np.int64))
    counts = machine.place(np.zeros((SCATTERED_ATTRIBUTES, 2), np.int64))
    arguments = [structs, len(structs), area, len(area), keys, counts]
    return {"Thrust": native.bind("thrust_count", counts, *arguments)}


def select(machine: Machine, native: NativePeers, inputs: list[Array]) -> Peers:
    *columns, area, total = inputs
    room = int(total[0])
    kept = machine.place(np.zeros((4, room), np.int32))
    arguments = [*columns, len(columns[0]), area, len(area), kept, room, total.clone()]
    return {"CUB": native.bind("cub_select", kept, *arguments)}


def distinct(machine: Machine, native: NativePeers, inputs: list[Array]) -> Peers:
    x, y, attribute, value, area = inputs
    room = int((value > area[y, x]).sum())
    keys, listed = attribute.clone(), machine.place(np.zeros((2, room), np.int64))
    arguments = [x, y, attribute, value, len(x), area, len(area), keys, listed, room]
    return {"Thrust": native.bind("thrust_distinct", listed, *arguments)}


@compiled
def torch_count(image: Array) -> Array:
    return (image > PIXEL_LEVEL).sum()


def pixel_peers(machine: Machine, npp: NativePeers, image: Array) -> Peers:
    count = machine.place(np.zeros(1, np.int32))
    return {
        "NPP": npp.bind("npp_count_u8", count, image, len(image), PIXEL_LEVEL, count),
        "torch.compile": partial(torch_count, image),
    }


def event_peers(machine: Machine, native: NativePeers, row: str, inputs: list[Array]) -> Peers:
    peers = {
        "count.dense": dense,
        "count.sparse": sparse,
        "count.select": select,
        "count.distinct": distinct,
    }
    return peers[row](machine, native, inputs)
