"""tifffile, Pillow and GDAL write files for the apps, and read their results. SciPy filters them.

HALATION_BIN names the folder of the apps.
"""

import os
import shutil
import subprocess

import pytest


class Shell:
    def run(self, command):
        return subprocess.run(command, shell=True, capture_output=True, text=True, check=False)

    def __call__(self, command):
        """Requires success with no message, and returns what was printed."""
        outcome = self.run(command)
        assert (outcome.returncode, outcome.stderr) == (0, ""), command
        return outcome.stdout

    def refuses(self, command, *words):
        before = sorted(os.listdir())
        outcome = self.run(command)
        assert outcome.returncode in (1, 2), command
        for word in words:
            assert word in outcome.stderr
        assert sorted(os.listdir()) == before


@pytest.fixture
def sh(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", os.environ["HALATION_BIN"], prepend=os.pathsep)
    return Shell()


@pytest.fixture
def gdal():
    if not shutil.which("gdal_translate"):
        pytest.skip("GDAL's programs are not installed")
