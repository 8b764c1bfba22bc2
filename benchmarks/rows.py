"""Every row of the benchmark, in the order of its report."""

from .count.rows import COUNT_ROWS
from .linalg.rows import LINALG_ROWS
from .pipeline.rows import PIPE_ROWS
from .plan.applications import APPLICATION_ROWS
from .plan.rows import PLAN_ROWS
from .plan.spellings import SPELLING_ROWS
from .reduce.rows import REDUCE_ROWS
from .standard.rows import LIBRARY_ROWS
from .stencil.rows import STENCIL_ROWS
from .steps.rows import STEP_ROWS

ROWS = [
    *STENCIL_ROWS,
    *REDUCE_ROWS,
    *LINALG_ROWS,
    *COUNT_ROWS,
    *PIPE_ROWS,
    *PLAN_ROWS,
    *STEP_ROWS,
    *LIBRARY_ROWS,
    *SPELLING_ROWS,
    *APPLICATION_ROWS,
]
