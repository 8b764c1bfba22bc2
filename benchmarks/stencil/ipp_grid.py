"""IPP's function for a cell of the grid, on one thread."""

from ctypes import byref, c_float, c_int

import numpy as np

from ..ipp import opened
from ..library import Array
from ..machine import Peers, bound
from .cells import TYPES, Cell
from .vendor import SUFFIXES, Pair, pointer, rows_of

DATA_TYPES = {"u8": 1, "u16": 5, "i16": 7, "f32": 13, "f64": 19}
REPLICATE, MASK_3X3, ROUND_NEAR = 1, 33, 1
NAMES = {
    "gaussian": "GaussianBorder",
    "box": "BoxBorder",
    "erode": "MinBorder",
    "median": "MedianBorder",
    "dense": "Border",
    "sobel_x": "SobelNegVertBorder",
}


def ipp_peers(cell: Cell, image: Array, out: Array) -> Peers:
    ipp = opened()[0].library
    widened = "16s" if (cell.op, cell.type) == ("sobel_x", "u8") else ""
    family = "ippiErodeBorder" if cell.op == "erode_disk" else f"ippiFilter{NAMES[cell.op]}"
    ending = f"{SUFFIXES[cell.type]}{widened}_C{cell.channels}R"
    function = getattr(ipp, f"{family}_{ending}", None)
    if cell.axes != 2 or function is None or (image.dtype != out.dtype and not widened):
        return {}
    size, window = Pair(image.shape[1], len(image)), Pair(cell.side, cell.side)
    kind, channels, spec_bytes, buffer_bytes = (
        DATA_TYPES[cell.type],
        cell.channels,
        c_int(),
        c_int(),
    )
    real = "f64" if cell.type == "f64" else "f32"  # the type of the weights
    wanted = byref(spec_bytes), byref(buffer_bytes)
    match cell.op:
        case "gaussian":
            ipp.ippiFilterGaussianGetBufferSize(size, cell.side, kind, channels, *wanted)
        case "dense":
            ipp.ippiFilterBorderGetSize(window, size, kind, DATA_TYPES[real], channels, *wanted)
        case "erode_disk":
            ipp[f"ippiMorphologyBorderGetSize_{ending}"](size, window, *wanted)
        case "sobel_x":
            result = DATA_TYPES["i16"] if widened else kind
            ipp[f"{family}GetBufferSize"](size, MASK_3X3, kind, result, channels, wanted[1])
        case _:
            ipp[f"{family}GetBufferSize"](size, window, kind, channels, wanted[1])
    spec, buffer = (np.zeros(count.value + 64, np.uint8) for count in (spec_bytes, buffer_bytes))

    # The edge border's value is unused. Most functions take one channel's by value.
    unused = np.zeros(4)
    fill: object = pointer(unused)
    if channels == 1 and cell.op not in ("box", "dense"):
        fill = c_float() if cell.type == "f32" else 0
    match cell.op:
        case "gaussian":
            sigma, state = c_float(cell.size), (pointer(spec), pointer(buffer))
            ipp.ippiFilterGaussianInit(size, cell.side, sigma, REPLICATE, kind, channels, *state)
            own = [fill, pointer(spec)]
        case "dense":
            weights = cell.weights().astype(TYPES[real])
            ipp[f"ippiFilterBorderInit_{SUFFIXES[real]}"](
                pointer(weights), window, kind, channels, ROUND_NEAR, pointer(spec)
            )
            own = [REPLICATE, fill, pointer(spec)]
        case "erode_disk":
            mask = cell.weights().astype(np.uint8)
            ipp[f"ippiMorphologyBorderInit_{ending}"](
                size, pointer(mask), window, pointer(spec), pointer(buffer)
            )
            own = [REPLICATE, fill, pointer(spec)]
        case _:
            own = [MASK_3X3 if cell.op == "sobel_x" else window, REPLICATE, fill]
    arguments = [*rows_of(image), *rows_of(out), size, *own, pointer(buffer)]
    return {"IPP": bound(function, arguments, out, spec, buffer, unused, image)}
