"""The standard pipelines give what their peers do, and refuse what has no answer."""

import pickle

import numpy as np
import pytest
from conftest import PLACES
from library_peers import EVERY, KINDS, cases_of

import halation as hl


@pytest.mark.parametrize("device", ["numpy", "cupy"])
@pytest.mark.parametrize(("name", "dtype"), EVERY)
def test_equal_to_its_peer(name, dtype, device):
    place = PLACES[device]()
    for case in cases_of(name, dtype):
        found = getattr(hl.library, name)(*map(place.put, case.inputs), **case.params)
        pairs = (
            zip(found, case.expected, strict=True)
            if isinstance(found, tuple)
            else [(found, case.expected)]
        )
        for own, right in pairs:
            told = f"of shape {case.inputs[0].shape}, with {case.params}"
            assert own.shape == right.shape, told
            np.testing.assert_allclose(
                place.get(own).astype(float), right, 0, case.tolerance, False, told
            )


def test_every_file_is_tried_and_says_what_it_does():
    assert dir(hl.library) == sorted(KINDS)
    for name in KINDS:
        summary = getattr(hl.library, name).__doc__.splitlines()[0]
        assert summary.startswith("# ")
        assert summary.endswith(".")


def test_an_unknown_name_gets_the_nearest():
    with pytest.raises(AttributeError, match="did you mean 'canny'"):
        hl.library.cany  # noqa: B018


def test_a_size_of_0_is_refused():
    image = np.zeros((5, 5, 3), np.uint8)
    with pytest.raises(ValueError, match="height is 0; give one from 1"):
        hl.library.resize_linear(image, height=0, width=3)
    with pytest.raises(ValueError, match="axis y has extent 0"):
        hl.library.resize_linear(image[:0], height=3, width=3)
    with pytest.raises(ValueError, match="tiles is 0"):
        hl.library.clahe(image[..., 0], tiles=0)
    with pytest.raises(ValueError, match="sigma is nan"):
        hl.library.gaussian(image, sigma=np.nan)
    assert hl.library.gaussian(image[:0]).shape == (0, 5, 3)


def test_a_nan_stays_in_its_own_area():
    image = np.ones((6, 6, 4), np.float32)
    image[2, 2] = np.nan
    found = pickle.loads(pickle.dumps(hl.library.resize_area))(image, height=3, width=3)
    assert np.argwhere(np.isnan(found[..., 0])).tolist() == [[1, 1]]


def test_pipelines_fuse_after_use(random):
    fused = hl.Pipeline("""
        use nv12_to_rgb
        use resize_linear
        use to_tensor
        input luma[y, x]: u8
        input chroma[v, u, k = 2]: u8
        param side: i32 = 224
        const mean = [0.5, 0.4, 0.3]
        output result = to_tensor(resize_linear(nv12_to_rgb(luma, chroma), side, side), mean, mean)
    """)
    luma, chroma = (random.integers(256, size=s, dtype=np.uint8) for s in ((71, 90), (36, 45, 2)))
    small = hl.library.resize_linear(hl.library.nv12_to_rgb(luma, chroma), height=50, width=50)
    mean = np.array([0.5, 0.4, 0.3])
    expected = hl.library.to_tensor(small, mean, mean)
    np.testing.assert_allclose(fused(luma, chroma, side=50), expected, atol=1e-6)
