"""Recording loses no answer, tells questions apart, and shows a change in a diff."""

import difflib
import itertools
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from support import codec

TWO_TESTS = """
def test_first(r):
    r("function(x) x", {first})

def test_{second}(r):
    r("function(x) x", 2)
"""
TWO_ENVIRONMENTS = """
import pytest

def test_main(r):
    r("function(x) x", 1)

@pytest.mark.environment("older")
def test_older(r):
    assert r("function() Sys.getenv('PYCARETFOLDS_ENVIRONMENT')")[0] == "older"
"""
CRASHES = """
import os, pathlib, pytest

def crash_once(name):
    if not pathlib.Path(name).exists():
        pathlib.Path(name).touch()
        os._exit(1)

@pytest.mark.live
def test_once_in_r():
    crash_once("in_r")

@pytest.mark.live
def test_always_in_r():
    os._exit(1)

def test_once_without_r():
    crash_once("without_r")
"""


def test_different_questions_have_different_fingerprints():
    six = np.arange(6.0)
    questions = [
        *(np.array([1, value]) for value in (0.0, np.nan, np.inf, 1e300)),
        *(six, six.reshape(2, 3), six.reshape(3, 2)),
        *(np.array([True, False]), 1, "1", True, "True", None, "None"),
    ]
    assert len(set(map(codec.fingerprint, questions))) == len(questions)


def test_a_fingerprint_ignores_what_varies_between_processors():
    values = np.array([0.1, np.nan])
    assert codec.fingerprint(values) == codec.fingerprint(np.array([0.1 + 1e-16, -np.nan]))


def test_a_changed_value_changes_one_short_line(tmp_path):
    values, texts = np.arange(1000) / 7, []
    for values[500] in (0.5, np.pi):
        codec.write(tmp_path / "answer.json", codec.encode({"values": values}))
        texts.append((tmp_path / "answer.json").read_text("utf-8").splitlines())
    (added,) = [line for line in difflib.ndiff(*texts) if line.startswith("+")]
    assert repr(np.pi) in added
    assert len(added) < 250
    assert (codec.decode(codec.read(tmp_path / "answer.json"))["values"] == values).all()


@pytest.fixture
def run_pytest(tmp_path):
    """Run a file of tests in a project of its own, and return the report."""
    (tmp_path / "tests").mkdir()
    (tmp_path / "pytest.ini").write_text("[pytest]\nmarkers = live", "utf-8")
    folders = os.pathsep.join(map(str, [Path(__file__).parent, *sys.path]))

    def run(source, *arguments, environment=""):
        (tmp_path / "tests" / "test_two.py").write_text(source, "utf-8")
        ended = subprocess.run(
            [sys.executable, "-B", "-m", "pytest", "-p", "support.plugin", *arguments],
            cwd=tmp_path,
            env={**os.environ, "PYTHONPATH": folders, "PYCARETFOLDS_ENVIRONMENT": environment},
            capture_output=True,
            text=True,
        )
        return ended.stdout

    return run


@pytest.mark.live
def test_recording_some_tests_keeps_the_answers_of_the_others(run_pytest, tmp_path):
    def record(first, second, *arguments):
        run_pytest(TWO_TESTS.format(first=first, second=second), "--record", *arguments)
        answers = codec.read(tmp_path / "tests" / "recorded" / "test_two.json")["answers"]
        return list(itertools.chain(*map(codec.decode, answers.values())))

    assert record(1, "second") == [1, 2]
    assert record(10, "second", "-k", "first") == [10, 2]
    assert record(100, "second", "tests/test_two.py::test_first") == [100, 2]
    assert record(100, "renamed") == [100, 2]


@pytest.mark.live
def test_another_environment_records_its_own_tests_for_the_main_one_to_replay(run_pytest):
    unrecorded = run_pytest(TWO_ENVIRONMENTS, "--record")
    assert "with_r.py --environment older pytest --record" in unrecorded
    assert "1 failed, 2 passed, 1 deselected" in unrecorded
    assert "2 passed, 2 deselected" in run_pytest(TWO_ENVIRONMENTS, "--record", environment="older")
    assert "= 2 passed, 2 deselected" in run_pytest(TWO_ENVIRONMENTS, "-m", "not live")


@pytest.mark.live
def test_only_a_live_test_gets_a_second_run_after_a_crash_and_only_one(run_pytest):
    assert "2 failed, 1 passed, 2 rerun" in run_pytest(CRASHES, "-n1", "--max-worker-restart=9")
