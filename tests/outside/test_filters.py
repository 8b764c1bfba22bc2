"""halation-stencil's windows mean what SciPy's do."""

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

MODES = {"edge": "nearest", "symmetric": "reflect", "reflect101": "mirror", "wrap": "wrap"}
LOPSIDED = np.array([[0, 1, 1, 0], [1, 0, 0, 0], [1, 1, 0, 1]], bool)


def disk(radius, axes=2):
    offsets = np.indices((2 * radius + 1,) * axes) - radius
    return (offsets**2).sum(axis=0) <= radius**2


def noise(shape, kind):
    return (np.random.default_rng(1).random(shape) * 60_000).astype(kind)


def filtered(sh, image, flags):
    np.save("in.npy", image)
    sh(f"halation-stencil in.npy {flags} -o out.npy")
    return np.load("out.npy")


@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("median", ndimage.median_filter),
        ("percentile:35", lambda *given, **named: ndimage.percentile_filter(*given, 35, **named)),
        ("rank:-2", lambda *given, **named: ndimage.rank_filter(*given, -2, **named)),
        ("erode", ndimage.minimum_filter),
        ("dilate", ndimage.maximum_filter),
        ("open", ndimage.grey_opening),
        ("close", ndimage.grey_closing),
        ("tophat", ndimage.white_tophat),
        ("black-tophat", ndimage.black_tophat),
    ],
)
def test_footprints(sh, name, function):
    image = noise((31, 70), "f4")
    np.save("mask.npy", LOPSIDED)
    footprints = {
        "disk:4": disk(4),
        "cross": disk(1),
        "box:2,5": np.ones((2, 5)),
        "mask.npy": LOPSIDED,
        "'0,1,1,0;1,0,0,0;1,1,0,1'": LOPSIDED,
    }
    for (words, footprint), border in zip(footprints.items(), [*MODES, "edge"], strict=True):
        found = filtered(sh, image, f"--filter {name} --footprint {words} --border {border}")
        np.testing.assert_array_equal(
            found, function(image, footprint=footprint, mode=MODES[border]), words
        )


def test_a_disk_is_a_ball_in_a_volume(sh):
    volume = noise((9, 12, 20), "u2")
    found = filtered(sh, volume, "--volume --filter tophat --footprint disk:2")
    assert found.dtype == volume.dtype
    expected = ndimage.white_tophat(volume, footprint=disk(2, 3), mode="nearest")
    np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        ("gaussian:0.5,2,0", {"sigma": (0.5, 2, 0)}),
        ("gaussian:50 --volume", {"sigma": 50}),
        ("gaussian:2 --order 0,1,2", {"sigma": 2, "order": (0, 1, 2)}),
        ("gaussian:1,2,3 --truncate 2.5", {"sigma": (1, 2, 3), "truncate": 2.5}),
    ],
)
def test_gaussians(sh, flags, named):
    volume = noise((7, 30, 41), "f8")
    found = filtered(sh, volume, f"--filter {flags} --border edge,wrap,reflect101")
    expected = ndimage.gaussian_filter(volume, mode=("nearest", "wrap", "mirror"), **named)
    np.testing.assert_allclose(found, expected, atol=1e-8)


def test_a_median_along_rows_skips_nan(sh):
    image = noise((5, 200), "f8")
    image[np.random.default_rng(2).random(image.shape) < 0.3] = np.nan

    def upper_middle(values):
        numbers = np.sort(values[~np.isnan(values)])
        return numbers[len(numbers) // 2]

    np.testing.assert_array_equal(
        filtered(sh, image, "--filter median:1,31 --nan skip --border edge,wrap"),
        ndimage.generic_filter(image, upper_middle, (1, 31), mode="wrap"),
    )


def test_long_integers_and_bool(sh):
    image = noise((20, 30), "i8") + 2**62
    np.testing.assert_array_equal(
        filtered(sh, image, "--filter median:3") - 2**62,
        ndimage.median_filter(image - 2**62, 3, mode="nearest"),
    )
    sums = ndimage.correlate(image - 2**62, np.ones((3, 3)), mode="nearest")
    np.testing.assert_array_equal(filtered(sh, image, "--filter box:3") - 2**62, (sums + 4) // 9)
    mask = image % 5 > 0
    np.testing.assert_array_equal(
        filtered(sh, mask, "--filter open --footprint cross --border constant"),
        ndimage.binary_opening(mask),
    )


def test_a_footprint_of_the_wrong_rank(sh):
    Image.fromarray(noise((8, 9, 3), "u2").astype("u1")).save("in.png")
    np.save("ball.npy", disk(1, 3))
    np.save("line.npy", np.ones(3))
    np.save("volume.npy", noise((5, 6, 7), "f4"))
    sh.refuses("halation-stencil in.png --filter erode --footprint ball.npy -o out.png", "3 axes")
    sh.refuses("halation-stencil in.png --filter erode --footprint line.npy -o out.png", "2 axes")
    sh.refuses(
        "halation-stencil volume.npy --volume --filter median --footprint '1,1;1,1' -o out.npy",
        "3 axes",
    )
