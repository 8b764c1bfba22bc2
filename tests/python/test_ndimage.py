import inspect
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import scipy.ndimage
from numpy.testing import assert_allclose, assert_array_equal
from random_calls import NAMES, SUMS, Draw

import halation.ndimage as ndi


def from_scipy(name, image, arguments):
    """In f64, where SciPy neither truncates nor wraps."""
    image = image.astype(np.float64)
    if image.ndim == 1 and name in ("median_filter", "rank_filter", "percentile_filter"):
        # Its way for one axis ignores the holes of a footprint.
        return getattr(scipy.ndimage, name)(image[None], **arguments | {"axes": [1]})[0]
    return getattr(scipy.ndimage, name)(image, **arguments)


def require_agreement(name, draw, result):
    expected = from_scipy(name, draw.image, draw.arguments)
    assert result.dtype == (bool if name.startswith("binary") else draw.image.dtype)
    slack = 0
    if name.startswith(SUMS) or "tophat" in name:
        largest = max(np.abs(expected).max(), 120)
        slack = largest * (1e-12 if result.dtype == np.float64 else 1e-5)
    if result.dtype.kind in "iu":
        expected = expected.clip(np.iinfo(result.dtype).min, np.iinfo(result.dtype).max)
        expected, slack = (expected, slack + 0.5) if slack else (expected.round(), 0)
    assert_allclose(result, expected, rtol=0, atol=slack, err_msg=str(draw.arguments))


@pytest.mark.parametrize("name", NAMES)
def test_random_calls_agree_with_scipy(name):
    for seed in range(150):
        draw = Draw(name, seed)
        require_agreement(name, draw, getattr(ndi, name)(draw.image, **draw.arguments))


def require_agreement_in(place, name, draw):
    image = place.put(draw.image)
    arguments = {
        key: place.put(value) if isinstance(value, np.ndarray) else value
        for key, value in draw.arguments.items()
    }
    result = getattr(ndi, name)(image, **arguments)
    assert (type(result), result.device) == (type(image), image.device)
    require_agreement(name, draw, place.get(result))


@pytest.mark.parametrize("name", NAMES)
def test_every_library_gives_that_result(name, place):
    for seed in range(6):
        require_agreement_in(place, name, Draw(name, seed, longest=40))


@pytest.mark.parametrize("name", NAMES)
def test_a_short_last_axis_is_filtered_too(name, place):
    for seed, shape in enumerate([(70, 3), (50, 60, 4), (130, 16), (2, 3, 49, 2)]):
        require_agreement_in(place, name, Draw(name, seed, shape=shape))


def test_scipys_own_tests_differ_only_as_the_manual_says():
    pytest.importorskip("scipy", minversion="1.17")
    suite = Path(__file__).with_name("scipy_suite.py")
    printed = subprocess.check_output([sys.executable, suite], text=True, cwd=suite.parent)
    counts = json.loads(printed.splitlines()[-1])
    assert counts["pass"] > 3000
    assert "differ for an unknown cause" not in counts, printed


@pytest.mark.parametrize("name", ndi.__all__)
def test_signatures_are_scipys(name):
    ours = inspect.signature(getattr(ndi, name)).parameters
    theirs = inspect.signature(getattr(scipy.ndimage, name)).parameters.values()
    expected = [(p.name, p.default, p.kind) for p in theirs if p.kind != p.VAR_KEYWORD]
    assert [(p.name, p.default, p.kind) for p in ours.values()][: len(expected)] == expected
    assert getattr(ndi, name).__doc__


def test_integers_round_once_and_saturate():
    assert ndi.uniform_filter1d(np.uint8([0, 1, 1, 0]), 3).tolist() == [0, 1, 1, 0]
    assert ndi.sobel(np.uint8([200, 0, 200, 0]), mode="nearest").tolist() == [0, 0, 0, 0]
    assert ndi.correlate1d(np.uint8([200, 100]), [2]).tolist() == [255, 200]
    assert ndi.sobel(np.uint8([200, 0, 0]), output=np.int16).tolist() == [-200, -200, 0]
    large = np.int64([2**62 + 1, 2**62 + 3, 2**62 + 2])
    assert ndi.median_filter(large, 3).tolist() == [2**62 + 1, 2**62 + 2, 2**62 + 2]


def test_nan_stays_in_its_window_or_is_skipped():
    line = np.array([1, np.nan, 3, 4, 5, 6.0])
    assert_allclose(ndi.uniform_filter(line, 3), [np.nan] * 3 + [4, 5, 17 / 3])
    assert_allclose(ndi.uniform_filter(line, 3, nan="skip"), [1, 2, 3.5, 4, 5, 17 / 3])
    assert_array_equal(ndi.median_filter(line, 3, nan="skip"), [1, 3, 4, 4, 5, 6])
    cross = ndi.generate_binary_structure(4, 1)
    assert_array_equal(
        ndi.maximum_filter(line.reshape(6, 1, 1, 1), footprint=cross, nan="skip").ravel(),
        [1, 3, 4, 5, 6, 6],
    )


def test_complex_numbers(random, place):
    image = random.normal(size=(7, 9, 2)).view(complex)[..., 0]
    weights = random.normal(size=(2, 3, 2)).view(complex)[..., 0]
    for name in ("correlate", "convolve"):
        for a, w, cval in (
            (image, weights, 1 + 2j),
            (image, weights.real, 2j),
            (image.real, weights, 3),
        ):
            result = getattr(ndi, name)(place.put(a), w, mode="constant", cval=cval)
            assert_allclose(
                place.get(result), getattr(scipy.ndimage, name)(a, w, mode="constant", cval=cval)
            )


def test_bool_stays_true_or_false():
    image = np.array([True, True, False, False, False])
    assert ndi.correlate1d(image, [1, 1, 1]).view(np.uint8).tolist() == [1, 1, 1, 0, 0]
    assert ndi.minimum_filter(image, 3, mode="constant", cval=5).view(np.uint8).tolist() == [
        1,
        0,
        0,
        0,
        0,
    ]


def test_binary_morphology_repeats_until_nothing_changes(random):
    mask, seed = random.random((40, 50)) < 0.7, random.random((40, 50)) < 0.01
    for iterations in (0, 10**9):
        assert_array_equal(
            ndi.binary_dilation(seed, iterations=iterations, mask=mask),
            scipy.ndimage.binary_propagation(seed, mask=mask),
        )


def test_what_is_not_served_says_so():
    image = np.zeros((3, 3, 3, 3))
    with pytest.raises(NotImplementedError, match="flat"):
        ndi.grey_erosion(image[0, 0], structure=np.eye(3))
    with pytest.raises(NotImplementedError, match="three axes"):
        ndi.median_filter(image, 3)
    with pytest.raises(NotImplementedError, match="three axes"):
        ndi.gaussian_filter(image, 1, nan="skip")
