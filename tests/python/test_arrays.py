"""Arrays as they come, outputs, threads, and wrong arguments."""

import os
import subprocess
import sys
import threading
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from gpu_pipelines import COPY
from numpy.lib.stride_tricks import as_strided
from numpy.testing import assert_array_equal

import halation as hl
import halation.ndimage as ndi


def column_for(vector):
    if isinstance(vector, list | memoryview | np.ndarray):
        return np.zeros((len(vector), 1))
    return vector[:, None] != vector[:, None]


# Each gives 4 doubles for 4, in `out` if that is given.
CALLS = {
    "filter": lambda a, out=None: ndi.median_filter(a, 1, output=out),
    "gaussian": lambda a, out=None: ndi.gaussian_filter(a, 0.01, output=out),
    "reduce": lambda a, out=None: hl.reduce(a, "max", (), out=out),
    "addmv": lambda a, out=None: hl.addmv(a, column_for(a), [0.0], out=out),
    "pipeline": lambda a, out=None: hl.Pipeline(COPY)(a, out=out),
}
each_call = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)


def awkward_arrays():
    values = np.arange(4.0)
    record = np.zeros(4, [("pad", "u1"), ("value", "f8")])
    record["value"] = values
    frozen = values.copy()
    frozen.flags.writeable = False
    return [
        values.astype(">f8"),
        record["value"],
        frozen,
        values[::-1].copy()[::-1],
        values.tolist(),
        memoryview(values),
    ]


@each_call
def test_any_memory_is_read(call):
    for array in awkward_arrays():
        assert_array_equal(call(array), np.arange(4.0), strict=True)
    assert call(np.broadcast_to(2.0, 4)).tolist() == [2] * 4
    assert call(np.zeros(0)).shape == (0,)


@each_call
def test_any_memory_is_written(call):
    for out in awkward_arrays()[:2]:
        assert call(np.ones(4), out) is out
        assert out.tolist() == [1] * 4


@each_call
def test_outputs_in_each_library(call, place):
    both = place.put(np.arange(8.0))
    if not place.is_writable:
        with pytest.raises(ValueError, match="read-only"):
            call(both, both)
        first, second = call(both), call(place.put(np.ones(8)))
        assert (place.get(first)[0], place.get(second)[0]) == (0, 1)
        return
    assert call(both, both) is both
    call(both[::2], both[1::2])
    assert place.get(both).tolist() == [0, 0, 2, 2, 4, 4, 6, 6]
    with pytest.raises(ValueError, match="overlaps"):
        call(both[:4], both[1:5])
    assert place.get(both).tolist() == [0, 0, 2, 2, 4, 4, 6, 6]
    assert call(both[:0]).shape == (0,)


@each_call
def test_wrong_arrays_raise(call):
    values = np.arange(4.0)
    for out, error, words in (
        (awkward_arrays()[2], ValueError, "read-only"),
        (as_strided(np.zeros(4), [4], [0]), ValueError, "overlap"),
        (np.zeros(5), ValueError, "shape"),
        (np.zeros(4, object), TypeError, "object"),
        (3.5, TypeError, None),
    ):
        with pytest.raises(error, match=words):
            call(values, out)
    for array in (
        values.astype(object),
        values.astype(str),
        values.astype(np.longdouble),
        values.astype("M8[s]"),
        np.ma.masked_equal(values, 1),
        [None],
    ):
        with pytest.raises(TypeError):
            call(array)


@pytest.mark.parametrize(
    ("error", "words", "call"),
    [
        (ValueError, "did you mean 'mean'", lambda a: hl.reduce(a, "meen")),
        (np.exceptions.AxisError, "axis 2", lambda a: hl.reduce(a, axis=2)),
        (ValueError, "twice", lambda a: hl.reduce(a, axis=(0, -2))),
        (ValueError, "max", lambda a: hl.reduce(a[:0], "max")),
        (ValueError, "nan is", lambda a: hl.reduce(a, nan="omit")),
        (ValueError, "limit is 8", lambda a: hl.reduce(a.reshape([1] * 8 + [12]))),
        (TypeError, "real", lambda a: hl.reduce(a + 1j)),
        (ValueError, r"\[3, 4\]", lambda a: hl.matmul(a, a)),
        (ValueError, "a matrix and a vector", lambda a: hl.addmv(0, a, a.T)),
        (TypeError, "integers", lambda a: hl.count(a, 0, by=a)),
        (ValueError, "broadcast", lambda a: hl.count(a[0], a)),
        (ValueError, "boundary mode", lambda a: ndi.sobel(a, mode="edge")),
        (RuntimeError, "sigma has 3", lambda a: ndi.gaussian_filter(a, [1, 2, 3])),
        (ValueError, "sigma is nan", lambda a: ndi.gaussian_filter(a, np.nan)),
        (MemoryError, "limit", lambda a: ndi.gaussian_filter(a, 1e30)),
        (MemoryError, "limit", lambda a: ndi.median_filter(a, 10**30)),
        (MemoryError, None, lambda a: ndi.median_filter(a, 10**6)),
        (MemoryError, None, lambda a: ndi.laplace(np.broadcast_to(a, (10**15, 3, 4)))),
        (ValueError, "origin", lambda a: ndi.uniform_filter(a, 3, origin=2)),
        (ValueError, "from 1 up", lambda a: hl.threads(0).__enter__()),
    ],
)
def test_wrong_arguments_raise(error, words, call):
    with pytest.raises(error, match=words):
        call(np.ones((3, 4)))


def test_nothing_is_copied():
    image = np.ones((1000, 2000), np.float32)[::-1, ::2].T
    out = np.empty_like(image)
    tracemalloc.start()
    ndi.gaussian_filter(image, 1, output=out)
    hl.reduce(image, axis=0)
    hl.matmul(image, image[0])
    hl.count(image, 0.5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < image.nbytes / 10


def test_true_is_one_whatever_its_byte():
    picture = np.asarray(pytest.importorskip("PIL.Image").new("1", (3, 2), 1))
    assert picture.view(np.uint8).max() == 255
    assert hl.reduce(picture) == 6
    assert hl.matmul(picture, picture.T).max() == 3
    assert ndi.uniform_filter(picture, output=float).max() == 1


def test_bfloat16():
    bfloat16 = pytest.importorskip("ml_dtypes").bfloat16
    values = np.array([0.1, 1, 2], bfloat16)
    assert ndi.maximum_filter(values, 3).tolist() == [1, 2, 2]
    assert hl.matmul(values[1:], values[1:]).dtype == bfloat16
    assert hl.count(values, 0.1) == 2


def test_the_gil_is_released():
    """With no switch by the clock, the other thread runs only if the call lets it."""
    image, go, has_run = np.ones((300, 300)), threading.Event(), threading.Event()
    ndi.median_filter(image, 9)
    other = threading.Thread(target=lambda: (go.wait(), has_run.set()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        other.start()
        go.set()
        assert any(
            ndi.median_filter(image, 9) is not None and has_run.is_set() for _ in range(2000)
        )
    finally:
        sys.setswitchinterval(interval)
        other.join()


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="there is one CPU")
@pytest.mark.parametrize(
    ("setting", "scope", "starts"),
    [("", "", True), ("1", "", False), ("", "with hl.threads(1): ", False)],
)
def test_threads_are_limited(setting, scope, starts):
    program = f"""
import os, numpy as np, halation as hl
before = len(os.listdir("/proc/self/task"))
{scope}hl.reduce(np.ones(1 << 23))
print(len(os.listdir("/proc/self/task")) > before)"""
    environment = os.environ | {"HALATION_THREADS": setting}
    assert (
        subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
        == f"{starts}\n"
    )


def test_the_interpreter_may_end_during_a_call():
    program = """
import threading, time, numpy as np, halation.ndimage as ndi
def work():
    while True:
        ndi.gaussian_filter(np.ones((300, 300)), 2)
for _ in range(3):
    threading.Thread(target=work, daemon=True).start()
time.sleep(0.1)"""
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_no_other_library_is_imported():
    program = "import sys, halation.ndimage as n; n.sobel([1.]); "
    program += "print({'scipy', 'dask', 'jax', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def test_the_wheel_has_the_librarys_version():
    assert (
        f'version = "{hl.__version__}"'
        in (Path(__file__).parents[2] / "pyproject.toml").read_text()
    )
