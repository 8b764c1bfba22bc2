"""Every row of the benchmark, in the order of its report."""

from .algebra_rows import ALGEBRA_ROWS
from .count_rows import COUNT_ROWS
from .pipe_rows import PIPE_ROWS
from .reduce_rows import REDUCE_ROWS
from .stencil_rows import STENCIL_ROWS

ROWS = [*STENCIL_ROWS, *REDUCE_ROWS, *ALGEBRA_ROWS, *COUNT_ROWS, *PIPE_ROWS]
