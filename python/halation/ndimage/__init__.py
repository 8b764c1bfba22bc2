"""The filters and morphology of `scipy.ndimage`, with its names, arguments and defaults.

Unlike SciPy's:

- Integers round once, to nearest, and saturate. SciPy truncates and wraps, after each axis.
- A NaN stays in its window, and `nan="skip"` takes it as absent.

The functions share these arguments:

output: an array to fill, which may be the input, or a dtype. By default the input's dtype.
mode: what lies past the edge of `a b c d`: "reflect" (c b a), "mirror" (d c b), "nearest" (a a a),
    "wrap" (b c d), or "constant", which is `cval`. A separable filter takes one for each axis.
origin: moves the window towards lower indices by so many elements.
axes: those that are filtered. By default all.

An argument that is not served raises NotImplementedError. SciPy is never called.
"""

from ._binary import (
    binary_closing,
    binary_dilation,
    binary_erosion,
    binary_opening,
    generate_binary_structure,
)
from ._linear import (
    convolve,
    convolve1d,
    correlate,
    correlate1d,
    gaussian_filter,
    gaussian_filter1d,
    gaussian_gradient_magnitude,
    gaussian_laplace,
    laplace,
    prewitt,
    sobel,
    uniform_filter,
    uniform_filter1d,
)
from ._order import (
    black_tophat,
    grey_closing,
    grey_dilation,
    grey_erosion,
    grey_opening,
    maximum_filter,
    maximum_filter1d,
    median_filter,
    minimum_filter,
    minimum_filter1d,
    percentile_filter,
    rank_filter,
    white_tophat,
)

__all__ = [
    "binary_closing",
    "binary_dilation",
    "binary_erosion",
    "binary_opening",
    "black_tophat",
    "convolve",
    "convolve1d",
    "correlate",
    "correlate1d",
    "gaussian_filter",
    "gaussian_filter1d",
    "gaussian_gradient_magnitude",
    "gaussian_laplace",
    "generate_binary_structure",
    "grey_closing",
    "grey_dilation",
    "grey_erosion",
    "grey_opening",
    "laplace",
    "maximum_filter",
    "maximum_filter1d",
    "median_filter",
    "minimum_filter",
    "minimum_filter1d",
    "percentile_filter",
    "prewitt",
    "rank_filter",
    "sobel",
    "uniform_filter",
    "uniform_filter1d",
    "white_tophat",
]
