"""The pipelines' peers on the GPU: the same formulas under torch.compile."""

from collections.abc import Callable
from functools import partial

import torch

from ..library import Array
from ..machine import Peers
from ..stencil.cuda import compiled
from . import rows


def separable(image: Array, down: tuple[int, ...], across: tuple[int, ...], mirror: bool) -> Array:
    """The border is reflect101 or the edge, and becomes arithmetic on indices."""
    for axis, weights in ((1, across), (0, down)):
        last = image.shape[axis] - 1
        total: Array = 0
        for offset, weight in enumerate(weights, -(len(weights) // 2)):
            indices = torch.arange(
                offset, last + 1 + offset, device=image.device, dtype=torch.int32
            )
            indices = last - (last - indices.abs()).abs() if mirror else indices.clamp(0, last)
            if weight != 0:
                total = total + weight * (image.index_select(axis, indices) if offset else image)
        image = total
    return image


@compiled
def torch_edges(photo: Array) -> Array:
    red, green, blue = photo.int().unbind(2)
    grey = ((77 * red + 150 * green + 29 * blue + 128) >> 8).byte().short()
    gx = separable(grey, rows.SMOOTH, rows.DIFFERENCE, mirror=False)
    gy = separable(grey, rows.DIFFERENCE, rows.SMOOTH, mirror=False)
    return (gx.abs() + gy.abs() > rows.LEVEL).sum()


@compiled
def torch_padded_edges(photo: Array) -> Array:
    red, green, blue = photo.int().unbind(2)
    grey = ((77 * red + 150 * green + 29 * blue + 128) >> 8).byte()
    padded = torch.nn.functional.pad(grey[None], (1, 1, 1, 1), mode="replicate")[0].short()
    across = padded[:, 2:] - padded[:, :-2]
    down = padded[2:] - padded[:-2]
    gx = across[:-2] + 2 * across[1:-1] + across[2:]
    gy = down[:, :-2] + 2 * down[:, 1:-1] + down[:, 2:]
    return (gx.abs() + gy.abs() > rows.LEVEL).sum()


def stand_out(frame: Array) -> Array:
    local = separable(frame.int(), (1,) * 7, (1,) * 7, mirror=True) / 49
    return frame > local + rows.SIGMAS * local.sqrt()


torch_stand_out = compiled(stand_out)


@compiled
def torch_spots(frame: Array, region: Array) -> Array:
    """Neighbouring threads add to different copies of the bins, which spares the atomics."""
    copies = 1024
    own = torch.arange(frame.numel(), device=frame.device, dtype=torch.int32) % copies
    bins = torch.zeros(256 * copies, device=frame.device, dtype=torch.int32)
    bins.index_add_(0, region.flatten().int() * copies + own, stand_out(frame).flatten().int())
    return bins.view(256, copies).sum(1)


@compiled
def torch_unsharp(photo: Array) -> Array:
    blurred = (separable(photo.int(), rows.BINOMIAL, rows.BINOMIAL, mirror=True) + 128) >> 8
    return (photo + rows.AMOUNT * (photo - blurred)).round().clamp(0, 255).byte()


@compiled
def torch_harris(grey: Array) -> Array:
    gx = separable(grey, rows.SMOOTH, rows.DIFFERENCE, mirror=True) * (1 / 12)
    gy = separable(grey, rows.DIFFERENCE, rows.SMOOTH, mirror=True) * (1 / 12)
    xx, yy, xy = (
        separable(p, (1, 1, 1), (1, 1, 1), mirror=True) for p in (gx * gx, gy * gy, gx * gy)
    )
    return xx * yy - xy * xy - rows.HARRIS_K * (xx + yy) ** 2


def pipe_peers(row: str, inputs: list[Array]) -> Peers:
    if row == "pipe.spots":
        # torch computes little on u16, and these counts fit an i16.
        frame, region = inputs[0].view(torch.int16), inputs[1]
        return {
            "torch.compile": partial(torch_spots, frame, region),
            "torch.compile and bincount": lambda: torch.bincount(
                region[torch_stand_out(frame)], minlength=256
            ),
        }
    forms: dict[str, dict[str, Callable[[Array], Array]]] = {
        "pipe.edges": {"torch.compile": torch_edges, "torch.compile, padded": torch_padded_edges},
        "pipe.unsharp": {"torch.compile": torch_unsharp},
        "pipe.harris": {"torch.compile": torch_harris},
    }
    return {name: partial(form, inputs[0]) for name, form in forms[row].items()}
