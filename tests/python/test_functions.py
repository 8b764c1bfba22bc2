"""reduce, matmul, addmv and count, in each library."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import halation as hl


@pytest.mark.parametrize("op", ["sum", "mean", "prod", "min", "max", "var", "std"])
@pytest.mark.parametrize("dtype", ["bool", "uint8", "int32", "float32", "float64"])
def test_reductions_are_numpys(op, dtype, place, random):
    array = random.uniform(0, 2.5, (3, 4, 5)).astype(dtype)
    for axis in (None, 1, (-1, 0), ()):
        for keepdims in (False, True):
            result = place.get(hl.reduce(place.put(array), op, axis, keepdims=keepdims))
            expected = getattr(np, op)(array, axis, keepdims=keepdims)
            assert (result.shape, result.dtype.itemsize) == (
                expected.shape,
                expected.dtype.itemsize,
            )
            assert_allclose(result, expected, rtol=1e-5)


def test_a_reductions_options():
    scores = np.array([[[1, np.nan], [7, 2]], [[9, 9], [0, 3]]])
    assert hl.reduce(scores, "argmax", axis=(1, 2)).tolist() == [1, 0]
    assert hl.reduce(scores, "argmax", axis=(1, 2), nan="skip").tolist() == [2, 0]
    assert hl.reduce([1, 2, 6], "var", ddof=1) == 7
    assert hl.reduce(np.uint8([200, 200]), dtype=np.uint8) == 255
    assert hl.reduce(np.uint8([128, 128]), dtype=bool)
    assert type(hl.reduce(np.float32([1, 2]))) is np.float32


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int64", "float32", "float64", "complex64"])
def test_products_are_numpys(dtype, place, random):
    for left, right in (((5, 7), (7, 3)), ((7,), (7,)), ((2, 1, 4, 7), (3, 7, 2)), ((3, 7), (7,))):
        a, b = (random.integers(0, 100, shape).astype(dtype) for shape in (left, right))
        wide = np.result_type(dtype, np.int64)
        assert_array_equal(place.get(hl.matmul(place.put(a), place.put(b))), a.astype(wide) @ b)
    bias = np.arange(3).astype(dtype)
    result = hl.addmv(place.put(bias), place.put(a), place.put(b), alpha=2, beta=3)
    assert_array_equal(place.get(result), 3 * bias + 2 * (a.astype(wide) @ b))
    assert_array_equal(
        place.get(hl.addmv(0.5, place.put(a), place.put(b))), 0.5 + a.astype(wide) @ b
    )


def test_a_products_types():
    byte, single = np.full((2, 2), 100, np.int8), np.ones(2, np.float32)
    assert hl.matmul(byte, byte).dtype == np.int32
    assert hl.matmul(byte, byte, dtype=np.uint8).max() == 255
    assert hl.matmul(byte, single).dtype == np.float32
    assert hl.addmv(1, byte, single, alpha=1j).tolist() == [1 + 200j] * 2
    assert hl.addmv(np.int64([2**40, 0]), byte, byte[0]).tolist() == [2**40 + 20000, 20000]
    assert hl.addmv(single * np.nan, byte, single, beta=0).tolist() == [200, 200]
    assert hl.addmv(single, byte, single, out=single).tolist() == [201, 201]
    with pytest.raises(ValueError, match="must fit int32"):
        hl.matmul([2**40], [1])


@pytest.mark.parametrize("dtype", ["uint8", "int64", "float32"])
def test_counts_are_numpys(dtype, place, random):
    values = random.uniform(0, 100, (30, 50)).astype(dtype)
    for keys in (random.integers(-3, 9, (30, 50), np.int8), random.integers(0, 2**63, 50)):
        for threshold in (40, random.uniform(0, 100, 50)):
            level = threshold if np.isscalar(threshold) else place.put(threshold)
            found = hl.count(place.put(values), level, by=place.put(keys))
            expected = np.unique(
                np.broadcast_to(keys, values.shape)[values > threshold], return_counts=True
            )
            for result, wanted in zip(found, expected, strict=True):
                assert_array_equal(place.get(result), wanted, strict=True)
            assert (
                place.get(hl.count(place.put(values), level, comparison="<="))
                == (values <= threshold).sum()
            )


def test_a_counts_comparisons():
    assert hl.count(np.float32([0.1, 0.2]), 0.1) == 1
    assert hl.count([1, np.nan, 2], 1, comparison="!=") == 1
    assert hl.count(np.int64([2**60, 2**60 + 1]), 2**60) == 1
    assert hl.count(np.uint8([0, 255]), -1) == 2


def test_a_count_makes_room_for_its_keys(monkeypatch):
    monkeypatch.setattr("halation._count._FIRST_ROOM", 2)
    keys, counts = hl.count(np.ones(4), 0, by=[7, 5, 7, 6])
    assert (keys.tolist(), counts.tolist()) == ([5, 6, 7], [1, 1, 2])
