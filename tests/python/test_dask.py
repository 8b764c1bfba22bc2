"""A Dask array gives the whole array's result."""

import os

import dask
import dask.array as da
import numpy as np
import pytest
from distributed import Client, LocalCluster
from gpu_pipelines import EDGES
from numpy.testing import assert_allclose, assert_array_equal
from random_calls import NAMES, Draw

import halation as hl
import halation.ndimage as ndi
from halation._reduce import OPS


@pytest.fixture(autouse=True)
def in_this_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


def chunked(array, random):
    def sizes(extent):
        cuts = random.integers(0, extent + 1, random.integers(3))
        return tuple(np.diff([0, *sorted(cuts), extent]).tolist())

    return da.from_array(array, tuple(map(sizes, array.shape)))


def require_equal(lazy, expected, rtol=1e-5, atol=0):
    expected = np.asarray(expected)
    assert isinstance(lazy, da.Array)
    assert (lazy.shape, lazy.dtype) == (expected.shape, expected.dtype)
    result = np.asarray(lazy.compute())
    if expected.dtype.kind == "f" or atol:
        assert_allclose(result, expected, rtol, atol, strict=True)
    else:
        assert_array_equal(result, expected, strict=True)


@pytest.mark.parametrize("name", NAMES)
def test_filters(name, random):
    for seed in range(8):
        draw = Draw(name, seed, longest=30, mixes_wrap=False)
        function = getattr(ndi, name)
        expected = function(draw.image, **draw.arguments)
        atol = 1e-3 if expected.dtype.kind == "f" else 0
        require_equal(function(chunked(draw.image, random), **draw.arguments), expected, atol=atol)


@pytest.mark.parametrize("op", OPS)
def test_reductions(op, random):
    with_nan = np.where(random.random((5, 6, 7)) < 0.3, np.nan, random.integers(-2, 3, (5, 6, 7)))
    huge = random.choice([-(2**63), 2**63 - 1, 2**62, -1, 2], (5, 6, 7))
    arrays = [
        with_nan,
        with_nan.astype(np.float32),
        huge,
        huge.view(np.uint64),
        huge < 0,
        random.integers(-128, 128, (5, 6, 7), np.int8),
    ]
    for array in arrays:
        for axis in (None, 1, (0, 2)):
            given = {
                "keepdims": random.random() < 0.5,
                "nan": random.choice(["skip", "propagate"]),
                "ddof": op in ("var", "std"),
            }
            require_equal(
                hl.reduce(chunked(array, random), op, axis, **given),
                hl.reduce(array, op, axis, **given),
            )


def test_what_plain_merging_would_lose():
    require_equal(hl.reduce(da.from_array(np.int64([2**62] * 4 + [-(2**62)] * 3), 4)), 2**62)
    require_equal(hl.reduce(da.from_array(np.int64([2**62, 2, -1]), 2), "prod"), -(2**63))
    close = 1e15 + np.array([0, 1, 1, 0, 0, 1, 0])
    require_equal(hl.reduce(da.from_array(close, 3), "var"), 12 / 49, rtol=1e-12)
    require_equal(hl.reduce(da.zeros((0, 4), chunks=2), axis=0), np.zeros(4))


def test_products_and_counts(random):
    for left, right in (
        ((5, 7), (7, 4)),
        ((7,), (7,)),
        ((2, 1, 4, 7), (3, 7, 2)),
        ((7,), (3, 7, 2)),
        ((6, 7), (7,)),
    ):
        a, b = random.integers(-9, 9, left, np.int32), random.integers(-9, 9, right, np.int32)
        require_equal(hl.matmul(chunked(a, random), chunked(b, random)), hl.matmul(a, b))
    for bias in (3, np.arange(6)):
        require_equal(
            hl.addmv(bias, da.from_array(a, 2), b, alpha=2), hl.addmv(bias, a, b, alpha=2)
        )
    values, keys = random.random((20, 30)), random.integers(-50, 50, 30, np.int16)
    for threshold in (0.5, values[0]):
        require_equal(hl.count(da.from_array(values, 4), threshold), hl.count(values, threshold))
        found = dask.compute(*hl.count(da.from_array(values, 4), threshold, by=keys))
        for result, expected in zip(found, hl.count(values, threshold, by=keys), strict=True):
            assert_array_equal(result, expected, strict=True)


@pytest.mark.parametrize(
    "stages",
    [
        "border symmetric\n"
        "s[y, x] = a[y - 1, x + 2]\n"
        "output b[y, x] = s[y + 2, x + 1] + 3 * x - extent(y)",
        "border y: wrap, x: constant(9)\noutput b[y, x] = a[y - 3, x + a[y, x] // 64] + y",
        "output b[y, x] border interior(1, 2) = a[y, x + 1]\noutput n = count(y, x: b[y, x] > 99)",
        "m = mean(y, x: a[y, x])\noutput b[y, x] = (a[y, x] - m) / max(y, x: abs(a[y, x + 1] - m))",
        "output at = argmax(y, x: a[y, x] // 9)\n"
        "output rows[y] = min(x: a[y + 1, x])\n"
        "output t[x, y] = a[y, x] - rows[y - 1]",
        "h[v] = count(y, x) by a[y, x + 1]\nc[v] = cumsum(v: h[v])\noutput b[y, x] = c[a[y, x]]",
        "output s: f64 = sum(y, x: i64(a[y, x]) * 4611686018427387904)\n"
        "output p[x] = prod(y: a[y, x] % 3 + 1)",
    ],
)
def test_pipelines(stages, random):
    pipeline = hl.Pipeline("input a[y, x]: u8\n" + stages)
    image = random.integers(0, 256, (23, 31), np.uint8)
    for chunks in ((7, 9), (2, 30)):
        for name in pipeline.outputs:
            require_equal(
                pipeline(da.from_array(image, chunks), outputs=[name]),
                pipeline(image, outputs=[name]),
            )


def test_a_pipeline_of_several_inputs(random):
    pipeline = hl.Pipeline(
        "input a[t, x]: f32\n"
        "input dark[x]: f32\n"
        "input k[v]: f32\n"
        "output b[t, x] = a[t + 1, x] - dark[x - 1] * k[1]\n"
        "output n = sum(x: dark[x])"
    )
    a, dark, k = (random.random(shape, np.float32) for shape in ((9, 20), 20, 3))
    for given in (
        (da.from_array(a, 4), dark, k),
        (a, da.from_array(dark, 6), k),
        (da.from_array(a), dark, k),
    ):
        for lazy, expected in zip(pipeline(*given), pipeline(a, dark, k), strict=True):
            require_equal(lazy, expected, atol=1e-6)


@pytest.mark.parametrize(
    ("stages", "words"),
    [
        ("output b[y, x] = a[y, extent(x) - 1 - x]", "'b' reads along it far"),
        ("output b[y, x] = cumsum(x: a[y, x])", "runs along the whole"),
        ("axis h = x // 2\noutput b[y, h] = a[y, 2 * h]", "the extent of 'h'"),
        (
            "s[y, x] border wrap = a[y, x + 1]\noutput b[y, x] = s[y, x + 1]",
            "'b' has a wrap border",
        ),
    ],
)
def test_what_cannot_be_cut_is_refused_by_name(stages, words):
    pipeline = hl.Pipeline("input a[y, x]: u8\n" + stages)
    with pytest.raises(ValueError, match=f"axis 'x' cannot be cut: .*{words}"):
        pipeline(da.ones((8, 8), dtype=np.uint8, chunks=4))
    assert isinstance(pipeline(da.ones((8, 8), dtype=np.uint8, chunks=(4, 8))), da.Array)


def test_filters_that_cannot_be_cut_and_outputs_are_refused():
    image = da.ones((8, 8), chunks=4)
    with pytest.raises(ValueError, match="axis 0, since it repeats"):
        ndi.binary_erosion(image, iterations=0)
    with pytest.raises(ValueError, match="mix wrap"):
        ndi.gaussian_laplace(image, 1, mode=["wrap", "nearest"])
    with pytest.raises(ValueError, match="cannot be written"):
        ndi.sobel(image, output=np.ones((8, 8)))


def test_nothing_is_computed_early():
    def fail():
        raise AssertionError

    image = da.from_delayed(dask.delayed(fail)(), (8, 8, 3), np.uint8).rechunk((4, 4, 3))
    lazy = [
        ndi.sobel(image),
        hl.reduce(image, "var"),
        hl.count(image, 1, by=image)[0],
        hl.load(EDGES)(image).strong,
    ]
    assert all(isinstance(array, da.Array) for array in lazy)


def test_a_cluster_of_processes_compiles_once(tmp_path, monkeypatch, random):
    photo = random.integers(0, 256, (200, 300, 3), np.uint8)
    edges = hl.load(EDGES)
    expected = [
        edges(photo).edges,
        ndi.median_filter(photo, (5, 5, 1)),
        hl.reduce(photo, "argmin", axis=0),
        edges(photo).strong,
    ]
    cache = tmp_path / "cache"
    monkeypatch.setenv("HALATION_CACHE", str(cache))
    with (
        LocalCluster(
            n_workers=3,
            threads_per_worker=2,
            processes=True,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False},
            local_directory=tmp_path / "dask",
        ) as cluster,
        Client(cluster) as client,
    ):
        assert os.getpid() not in client.run(os.getpid).values()
        lazy = da.from_array(photo, (40, 50, 3))
        work = [
            edges(lazy).edges,
            ndi.median_filter(lazy, (5, 5, 1)),
            hl.reduce(lazy, "argmin", axis=0),
            edges(lazy).strong,
        ]
        for result, wanted in zip(client.compute(work, sync=True), expected, strict=True):
            assert_array_equal(result, wanted)
        # A process that has compiled has had children, whose time it has been charged.
        compilers = sum(times.children_user > 0.1 for times in client.run(os.times).values())
    # One entry is the pass over chunks, and the other gives the count its type.
    assert 1 <= compilers <= len(os.listdir(cache)) == 2
