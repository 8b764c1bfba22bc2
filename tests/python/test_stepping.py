"""The guide's wave and Poisson problem, beside their exact solutions."""

import os
import signal
import threading

import numpy as np
import pytest
from gpu_pipelines import MEMBRANE, POISSON
from numpy.testing import assert_allclose

import halation as hl


def mode(cells, p, q):
    inside = np.linspace(0, 1, cells + 1)[1:-1]
    return np.outer(np.sin(p * np.pi * inside), np.sin(q * np.pi * inside))


def test_a_standing_wave(place):
    membrane = hl.load(MEMBRANE)
    for cells, steps in ((100, 37), (801, 101), (1000, 0)):
        start = mode(cells, 3, 4)
        height = place.get(membrane(place.put(start.astype(np.float32)), steps=steps))
        on_grid = 2 * np.arcsin(0.5 * np.hypot(*np.sin(np.array([3, 4]) * np.pi / 2 / cells)))
        assert_allclose(height, np.cos(on_grid * steps) * start, atol=1e-4)
        assert_allclose(height, np.cos(5 * np.pi * 0.5 * steps / cells) * start, atol=1e-3)


def test_poisson_converges_at_second_order(place):
    poisson = hl.load(POISSON)
    errors = []
    for cells in (64, 128):
        exact = mode(cells, 1, 2)
        potential, sweeps = map(place.get, poisson(place.put(5 * np.pi**2 * exact)))
        on_grid = 4 * cells**2 * (np.sin(np.array([1, 2]) * np.pi / 2 / cells) ** 2).sum()
        assert_allclose(potential, 5 * np.pi**2 / on_grid * exact, atol=1e-9)
        assert 3 * cells < sweeps < 6 * cells
        errors.append(abs(potential - exact).max())
    assert errors[0] / errors[1] == pytest.approx(4, rel=0.01)


def test_a_negative_count_is_refused():
    with pytest.raises(ValueError, match="would take -3 steps"):
        hl.load(MEMBRANE)(np.zeros((99, 99), np.float32), steps=-3)


def test_ctrl_c_stops_a_long_run(place):
    membrane, start = hl.load(MEMBRANE), place.put(np.zeros((99, 99), np.float32))
    membrane(start)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        membrane(start, steps=2**31 - 1)
    signal.signal(signal.SIGINT, before)
    assert not place.get(membrane(start)).any()
