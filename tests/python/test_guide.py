"""The code of the manual and of the example runs, and prints what it shows."""

import doctest
import re
import subprocess
import sys
from pathlib import Path

import pytest
from gpu_pipelines import MEMBRANE, POISSON
from numpy.testing import assert_allclose

import halation.ndimage as ndi

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("page", ["python.md", "applications.md", "stepping.md"])
def test_the_guide(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    outcome = doctest.testfile(str(ROOT / "docs/guide" / page), module_relative=False)
    assert outcome.attempted > 0
    assert outcome.failed == 0


def test_the_guide_shows_the_files_that_it_runs():
    blocks = re.findall(
        r"```pipe\n(.*?)```", (ROOT / "docs/guide/stepping.md").read_text(), re.DOTALL
    )
    assert blocks == [MEMBRANE.read_text(), POISSON.read_text()]


def test_the_readme(tmp_path):
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL))
    (tmp_path / "sharpen.pipe").write_text(blocks["pipe"])
    printed = subprocess.check_output(
        [sys.executable, "-c", blocks["python"]], cwd=tmp_path, text=True
    )
    assert printed.splitlines() == re.findall("# prints (.*)", blocks["python"])


def test_the_zarr_example(tmp_path):
    zarr = pytest.importorskip("zarr")
    folder = tmp_path / "new"
    command = [sys.executable, ROOT / "examples/zarr_volume.py", folder, "--planes", "5"]
    assert "100% Completed" in subprocess.check_output(command, text=True)
    volume, soft = (zarr.open(folder / name)[...] for name in ("volume.zarr", "soft.zarr"))
    assert_allclose(soft, ndi.gaussian_filter(volume, (1, 2, 2)), atol=1e-6)
