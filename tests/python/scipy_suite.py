"""Runs SciPy's installed tests of filters and morphology on halation.ndimage.

python scipy_suite.py [PYTEST OPTIONS] prints each test that differs, and then the counts as JSON.
"""

import functools
import json
import re
import sys
from collections import Counter

import pytest
import scipy.ndimage
from scipy._lib._array_api import xp_capabilities_table

import halation.ndimage

MODULES = ["scipy.ndimage.tests.test_filters", "scipy.ndimage.tests.test_morphology"]


def cause_of(item, failure):
    name = item.originalname
    dtype = getattr(item, "callspec", None) and item.callspec.params.get("dtype")
    if "Regex pattern did not match" in str(failure.value):
        return "in the words of an error"
    if "int" in str(dtype) and re.match(
        r"test_(sobel|prewitt|gaussian_(lap|grad)|generic_lap)", name
    ):
        return "in how integers are stored"
    return {
        "test_uniform_filter1d_roundoff_errors": "in how integers are stored",
        "test_gauss03": "in the last bits of floats",
        "test_multiple_modes_sequentially": "in the last bits of floats",
        "test_gaussian_filter_float16": "in that float16 is served",
    }.get(name, "for an unknown cause")


class StandIn:
    def __init__(self):
        self.calls = 0
        self.outcomes = Counter()
        self.differing = {}
        for name in set(halation.ndimage.__all__) - {"generate_binary_structure"}:
            self.replace(name)

    def replace(self, name):
        original = getattr(scipy.ndimage, name)

        @functools.wraps(original)
        def ours(*arguments, **named):
            self.calls += 1
            return getattr(halation.ndimage, name)(*arguments, **named)

        xp_capabilities_table[ours] = xp_capabilities_table[original]
        setattr(scipy.ndimage, name, ours)

    def pytest_runtest_makereport(self, item, call):
        if call.when == "setup":
            self.calls = 0
        if call.when != "call":
            return
        if call.excinfo and call.excinfo.errisinstance(pytest.skip.Exception):
            outcome = "skipped by SciPy"
        elif self.calls == 0:
            outcome = "of other functions"
        elif not call.excinfo:
            outcome = "pass"
        elif call.excinfo.errisinstance(NotImplementedError):
            outcome = "not served"
        else:
            outcome = f"differ {cause_of(item, call.excinfo)}"
            self.differing[item.nodeid.split("::", 1)[1]] = " ".join(call.excinfo.exconly().split())
        self.outcomes[outcome] += 1


if __name__ == "__main__":
    stand_in = StandIn()
    options = ["-q", "--tb=no", "-rN", "-p", "no:cacheprovider", "-W", "ignore", *sys.argv[1:]]
    pytest.main([*options, "--pyargs", *MODULES], [stand_in])
    for test, cause in stand_in.differing.items():
        print(test, cause[:300])
    print(json.dumps(stand_in.outcomes))
