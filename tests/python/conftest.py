"""The Python package, which must be importable. Tests of a library that is not installed skip."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pytest


@dataclass
class Place:
    """A library and a device."""

    put: Any
    get: Any = np.asarray
    on_gpu: bool = False
    is_writable: bool = True


def torch_on(device):
    torch = pytest.importorskip("torch")
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("there is no GPU")
    return Place(
        lambda a: torch.from_numpy(np.array(a)).to(device),
        lambda t: t.cpu().numpy(),
        device == "cuda",
    )


def jax_on(platform):
    jax = pytest.importorskip("jax")
    try:
        device = jax.devices(platform)[0]
    except RuntimeError:
        pytest.skip("there is no GPU")

    def put(array):
        with jax.enable_x64(True):
            return jax.device_put(np.array(array), device)

    return Place(put, on_gpu=platform == "cuda", is_writable=False)


def cupy_on_gpu():
    cupy = pytest.importorskip("cupy")
    if not cupy.cuda.is_available():
        pytest.skip("there is no GPU")
    return Place(cupy.array, cupy.asnumpy, True)


PLACES = {
    "numpy": lambda: Place(np.array),
    "dlpack": lambda: Place(pytest.importorskip("array_api_strict").asarray, np.from_dlpack),
    "torch": lambda: torch_on("cpu"),
    "jax": lambda: jax_on("cpu"),
    "cupy": cupy_on_gpu,
    "torch-cuda": lambda: torch_on("cuda"),
    "jax-cuda": lambda: jax_on("cuda"),
}


@pytest.fixture(params=PLACES)
def place(request):
    return PLACES[request.param]()


@pytest.fixture
def random():
    return np.random.default_rng(1)


@pytest.fixture(autouse=True)
def jax_shares_the_gpu(monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
