"""How many threads a call may use."""

import operator
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# 0 leaves it to HALATION_THREADS.
limit = ContextVar("halation.threads", default=0)


@contextmanager
def threads(count: int) -> Iterator[None]:
    """Limits the calls of this thread, and Dask tasks that it defines, to `count` threads each.

    Elsewhere the limit is `HALATION_THREADS`, or else all the CPUs that the process may use.
    """
    if operator.index(count) < 1:
        raise ValueError(f"the count of threads is {count}; give a whole number from 1 up")
    token = limit.set(min(operator.index(count), 1 << 16))
    try:
        yield
    finally:
        limit.reset(token)
