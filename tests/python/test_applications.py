"""Scans, lists, labels and the rest, beside NumPy and SciPy at sizes that threads share."""

import pickle

import numpy as np
import pytest
from gpu_pipelines import BINS, CARVE, LISTED, RECURSIVE, REGIONS
from numpy.testing import assert_allclose, assert_array_equal

import halation as hl

RANDOM = np.random.default_rng(5)
SOFT = """input image[y, x, ...]
param r: i32 in 0..64 = 2
output soft[y, x, ...]: type(image) = mean(j in -r..r, i in -r..r: image[y + j, x + i, ...])
"""


def test_a_recursive_filter_is_scipys(place):
    signal = pytest.importorskip("scipy.signal")
    image = RANDOM.random((301, 1203), np.float32)
    down = signal.lfilter([0.5], [1, -0.7, 0.2], image, axis=0)
    back = signal.lfilter([1], [1, -0.5], down[:, ::-1])[:, ::-1]
    assert_allclose(place.get(hl.Pipeline(RECURSIVE)(place.put(image))), back, atol=1e-5)


def test_rows_wait_for_the_whole_row_before(place):
    energy = RANDOM.integers(0, 256, (9, 200_001), np.uint8)
    cost = energy.astype(np.int32)
    for y in range(1, len(cost)):
        above = np.pad(cost[y - 1], 1, "edge")
        cost[y] += np.minimum.reduce([above[:-2], above[1:-1], above[2:]])
    assert_array_equal(place.get(hl.Pipeline(CARVE)(place.put(energy))), cost)


def test_a_list_is_argwhere(place):
    listed, frame = hl.Pipeline(LISTED), RANDOM.integers(0, 1000, (700, 901), np.uint16)
    for level in (900, 998, 1000):
        points, total = listed(place.put(frame), level=level)
        assert_array_equal(place.get(points), np.argwhere(frame > level))
        assert place.get(total) == frame[frame > level].sum()
    many = (frame > 5).sum()
    with pytest.raises(ValueError, match=f"points has {many} entries, and its limit is 100000"):
        listed(place.put(frame), level=5)


def winding(side):
    """One path that fills a square, and whose far end comes early."""
    mask = np.zeros((1, side, side), np.uint8)
    mask[:, :, ::2] = mask[:, -1, 1::4] = mask[:, 0, 3::4] = 1
    return mask


@pytest.mark.parametrize("connectivity", [1, 2, 3])
def test_labels_are_scipys(place, connectivity):
    ndimage = pytest.importorskip("scipy.ndimage")
    regions = hl.Pipeline(REGIONS.format(connectivity))
    shares = {(1, 700, 900): 0.55, (40, 90, 101): 0.3 / connectivity, (300, 1, 999): 0.5}
    masks = [np.uint8(RANDOM.random(shape) < share) for shape, share in shares.items()]
    for mask in [*masks, winding(801), np.zeros((2, 2, 2), np.uint8), np.ones((3, 2, 1), np.uint8)]:
        expected, _ = ndimage.label(mask, ndimage.generate_binary_structure(3, connectivity))
        assert_array_equal(place.get(regions(place.put(mask))), expected)


def test_each_bin_of_floats_keeps_its_own_digits(place):
    keys = RANDOM.integers(0, 7, 500_000, np.uint8)
    values = RANDOM.normal(3, 1, keys.shape) * 10.0 ** np.array([0, 300, -300, 0, 0, 0, 0])[keys]
    for key, special in ((3, np.inf), (4, np.inf), (4, -np.inf), (5, np.nan)):
        values[RANDOM.choice(np.flatnonzero(keys == key))] = special
    bins = hl.Pipeline(BINS)
    means, least = map(place.get, bins(place.put(values), place.put(keys)))
    with np.errstate(invalid="ignore"):
        assert_allclose(means, [*(values[keys == key].mean() for key in range(7)), np.nan], 1e-12)
    assert_array_equal(least, [values[keys == key].min(initial=np.inf) for key in range(8)])
    with hl.threads(1):
        assert (
            place.get(bins(place.put(values), place.put(keys)).means).tobytes() == means.tobytes()
        )


@pytest.mark.parametrize("frames", [4, 130])
def test_ranks_along_an_axis_are_numpys(frames):
    ranks = hl.Pipeline("""input a[t, x]: i8
        output middle[x] = median(t: a[t, x])
        output high[x] = percentile(90, t: a[t, x])""")
    stack = RANDOM.integers(-128, 128, (frames, 70), np.int8)
    assert_allclose(ranks(stack), np.percentile(stack.astype(float), [50, 90], axis=0), 1e-6)


def test_the_functions_are_within_16_roundings():
    special = pytest.importorskip("scipy.special")
    functions = {name: getattr(np, name) for name in ("sin", "cos", "tan", "tanh", "log2")}
    functions |= {"asin": np.arcsin, "acos": np.arccos, "atan": np.arctan, "erf": special.erf}
    functions |= {"log1p": np.log1p, "expm1": np.expm1, "round": np.rint, "ceil": np.ceil}
    lines = [f"output {name}[x] = {name}(a[x])" for name in functions]
    pair = "output hypot[x] = hypot(a[x], a[x + 1])\noutput atan2[x] = atan2(a[x], a[x + 1])"
    every = np.arange(0, 1 << 32, 4099, np.uint32).view(np.float32)
    ends = [0, -0.0, 1, -1, 8, np.inf, -np.inf, np.inf, 1, np.nan, 0, 0, -0.0, -0.0, 2.5]
    a = np.concatenate([every, np.float32(np.arange(9999) * np.pi / 2), np.float32(ends)])
    found = hl.Pipeline("\n".join(["input a[x]: f32", *lines, pair]))(a)
    with np.errstate(all="ignore"):
        wide = a.astype(float)
        after = np.append(wide[1:], wide[-1])
        expected = [function(wide) for function in functions.values()]
        expected += [np.hypot(wide, after), np.arctan2(wide, after)]
        for name, own, right in zip(found._fields, found, expected, strict=True):
            assert_allclose(own, np.float32(right), 16 * 2.0**-24, 2.0**-126, err_msg=name)
    assert hl.Pipeline("input a[x]: f32\noutput o[x] = log2(a[x])")(
        2.0 ** np.arange(-9, 9)
    ).tolist() == [*range(-9, 9)]


def test_a_file_with_its_callees_outlives_them(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/soft.pipe").write_text(SOFT)
    main = tmp_path / "main.pipe"
    main.write_text('use "parts/soft.pipe"\ninput a[y, x]: u8\noutput b = soft(a, r = 1)')
    image = np.uint8([[0, 90, 0, 0]])
    kept = pickle.dumps(hl.load(main))
    (tmp_path / "parts/soft.pipe").write_text(SOFT.replace("mean", "max"))
    assert hl.load(main)(image).tolist() == [[90, 90, 90, 0]]
    (tmp_path / "parts/soft.pipe").unlink()
    assert pickle.loads(kept)(image).tolist() == [[30, 30, 30, 0]]
    with pytest.raises(SyntaxError, match="no such file"):
        hl.load(main)


def test_an_open_input_takes_each_calls_type():
    soft = hl.Pipeline(SOFT)
    assert soft(np.int16([[0, -90, 0]]), r=1).tolist() == [[-30] * 3]
    assert soft(np.ones((2, 2, 1, 2, 1, 3), np.float32), r=0).shape == (2, 2, 1, 2, 1, 3)
    with pytest.raises(ValueError, match="r is 65; give one from 0 to 64"):
        soft(np.int16([[0]]), r=65)
    with pytest.raises(TypeError, match="given"):
        soft.explain()
    assert soft.given("input image[y, x, c]: u8").outputs == {"soft": ("uint8", ("y", "x", "c"))}


def test_chunks_give_the_whole_arrays_result():
    dask = pytest.importorskip("dask.array")
    mixed = hl.Pipeline("""input a[y, x]: u8
        param r: i32 in 0..3 = 1
        s[y, x]: i32 along x = s[y, x - 1] // 2 + max(j in -r..r: a[y + j, x])
        output most[v] = max(y, x: s[y, x] / 2) by a[y, x] % 3 bins 3""")
    image = RANDOM.integers(0, 256, (30, 20), np.uint8)
    assert_array_equal(mixed(dask.from_array(image, (7, 20)), r=2).compute(), mixed(image, r=2))
    with pytest.raises(ValueError, match="runs along the whole"):
        mixed(dask.from_array(image, (30, 7)))
    with pytest.raises(ValueError, match="is a list"):
        hl.Pipeline(LISTED)(dask.from_array(np.uint16(image)))
