import os
import pickle
import signal
import subprocess
import sys
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from gpu_pipelines import EDGES
from numpy.testing import assert_array_equal

import halation as hl

STEP = np.repeat(np.uint8([[[0] * 3, [0] * 3, [100] * 3, [100] * 3]]), 2, axis=0)
SLOW = "input a[y, x]: f64\noutput b[y, x] = median(j in -5..5, i in -5..5: a[y + j, x + i])"


@pytest.fixture
def edges():
    return hl.load(EDGES)


def test_it_describes_itself(edges):
    assert edges.inputs == {"photo": ("uint8", ("y", "x", "c"))}
    assert edges.params == {"level": ("int32", 200)}
    assert edges.outputs == {"edges": ("uint8", ("y", "x")), "strong": ("int64", ())}
    assert edges.halo == {"y": 1, "x": 1, "c": None}
    assert "halo" in edges.explain()


def test_it_runs_in_each_library(edges, place):
    photo = place.put(STEP)
    result = edges(photo)
    assert (type(result.edges), result.edges.device) == (type(photo), photo.device)
    assert place.get(result.edges).tolist() == [[0, 255, 255, 0]] * 2
    assert place.get(result.strong) == 4
    assert place.get(edges(photo=photo, level=400, outputs=["strong"])) == 0


def test_outputs_are_chosen_and_given(edges):
    picture, number = np.zeros((2, 4), np.uint8), np.zeros((), np.int64)
    assert edges(STEP, out={"strong": number}) is number
    assert edges(STEP, outputs="edges", out=picture) is picture
    assert (number, picture.max()) == (4, 255)
    assert edges(STEP, outputs=["strong", "edges"])._fields == ("strong", "edges")
    pair = hl.Pipeline("input a[x]: u8\noutput b[x] = a[x]\noutput c[x] = a[x]")
    with pytest.raises(ValueError, match="two outputs overlap"):
        pair(picture[0], out=[picture[1], picture[1]])


def test_it_and_its_results_pickle(edges):
    result = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(edges))(STEP)))
    assert result.strong == 4


def test_inputs_are_converted_where_no_value_changes(edges):
    assert edges(STEP.tolist()).strong == edges(STEP.astype(float)).strong == 4
    for photo in (STEP + 0.5, STEP.astype(int) - 1):
        with pytest.raises(TypeError, match="input photo is uint8"):
            edges(photo)


def test_params_and_derived_extents():
    halves = hl.Pipeline(
        "input a[x]: f32\n"
        "param p: f32\n"
        "param n: i8 = -2\n"
        "axis h = x // 2\n"
        "output b[h] = a[2 * h] * p + n"
    )
    assert halves.params == {"p": ("float32", None), "n": ("int8", -2)}
    assert halves(np.float32([1, 2, 3, 4, 5]), p=np.array(0.5)).tolist() == [-1.5, -0.5]
    assert hl.Pipeline("param out: u64\noutput b = out")(out=2**64 - 1) == 2**64 - 1
    with pytest.raises(TypeError, match="param p is missing"):
        halves([1])


@pytest.mark.parametrize(
    ("error", "words", "arrays", "named"),
    [
        (TypeError, "photo is missing", [], {}),
        (TypeError, "was given 2", [STEP, STEP], {}),
        (TypeError, "twice", [STEP], {"photo": STEP}),
        (TypeError, "did you mean 'level'", [STEP], {"levl": 1}),
        (TypeError, "real number", [STEP], {"level": "1"}),
        (ValueError, "does not hold", [STEP], {"level": 0.5}),
        (ValueError, "does not hold", [STEP], {"level": 2**31}),
        (ValueError, "no output 'grey'", [STEP], {"outputs": ["grey"]}),
        (ValueError, "one or more", [STEP], {"outputs": []}),
        (ValueError, r"photo\[y, x, c\]", [STEP[0]], {}),
        (ValueError, "index 2", [STEP[..., :2]], {}),
        (TypeError, "strong is int64", [STEP], {"out": {"strong": np.zeros(())}}),
    ],
)
def test_wrong_calls_raise(edges, error, words, arrays, named):
    with pytest.raises(error, match=words):
        edges(*arrays, **named)


def test_a_fault_is_a_syntax_error_with_its_line_and_caret(tmp_path):
    path = tmp_path / "a.pipe"
    path.write_bytes(b"\xef\xbb\xbfinput a[x]: u8\r\noutput b[x] = ab[x] # \xff\r\n")
    with pytest.raises(SyntaxError) as caught:
        hl.load(path)
    assert (caught.value.filename, caught.value.lineno, caught.value.offset) == (str(path), 2, 15)
    assert "\n" + " " * 18 + "^" in "".join(traceback.format_exception_only(caught.value))


def test_a_schedule_is_followed(tmp_path):
    (tmp_path / "e.pipe").write_bytes(EDGES.read_bytes())
    plain = hl.load(tmp_path / "e.pipe").explain()
    (tmp_path / "e.schedule").write_text("version 1\nstage grey store")
    assert hl.load(tmp_path / "e.pipe").explain() != plain
    with pytest.raises(SyntaxError, match="no stage"):
        hl.Pipeline("output b = 1", "version 1\nstage c store")


def test_threads_compile_at_once(tmp_path, monkeypatch):
    monkeypatch.setenv("HALATION_CACHE", str(tmp_path))

    def times(factor):
        return hl.Pipeline(f"input threaded[x]: u8\noutput b[x] = {factor} * threaded[x]")([1, 2])

    with ThreadPoolExecutor(6) as pool:
        assert_array_equal(
            list(pool.map(times, [3, 3, 3, 4, 4, 5]))[2:], [[3, 6], [4, 8], [4, 8], [5, 10]]
        )
    assert len(os.listdir(tmp_path)) == 3


def start(text, folder):
    program = f"import halation, numpy; print(halation.Pipeline({text!r})(numpy.ones((1, 1))))"
    environment = os.environ | {"HALATION_CACHE": str(folder), "TMPDIR": str(folder), "PATH": ""}
    return subprocess.Popen(
        [
            sys.executable,
            "-c",
            "import signal; signal.signal(2, signal.default_int_handler);" + program,
        ],
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def test_processes_compile_at_once_with_nothing_on_the_path(tmp_path):
    children = [
        start("input a[y, x]: f64\noutput b = sum(y, x: exp(a[y, x] - 1))", tmp_path)
        for _ in range(3)
    ]
    assert [child.communicate()[0] for child in children] == ["1.0\n"] * 3
    assert len(os.listdir(tmp_path)) == 1


def test_ctrl_c_ends_a_compile_and_leaves_nothing(tmp_path):
    child = start(SLOW, tmp_path)
    while child.poll() is None and not list(tmp_path.glob(".halation-*/0.log")):
        time.sleep(0.01)
    child.send_signal(signal.SIGINT)
    assert child.communicate()[0].endswith("KeyboardInterrupt\n")
    assert os.listdir(tmp_path) == []


def test_an_abort_of_halides_is_an_exception(tmp_path):
    child = start(SLOW, tmp_path)
    lowering = []
    while child.poll() is None and not lowering:
        time.sleep(0.01)
        if list(tmp_path.glob(".halation-*/0.log")):
            lowering = Path(f"/proc/{child.pid}/task/{child.pid}/children").read_text().split()
    os.kill(int(lowering[0]), signal.SIGABRT)
    assert "RuntimeError: <pipeline> is valid, but could not be compiled" in child.communicate()[0]
    assert child.returncode == 1
