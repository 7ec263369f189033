"""The quick slice of the sweep, and proof that the sweep notices a wrong answer."""

import itertools
import re
from pathlib import Path

import pytest

from sweep.cases import SWEPT, draw_case
from sweep.in_python import ask_python
from sweep.in_r import ask_r
from sweep.rules import JUNK, LISTED, RULES
from sweep.verdicts import CRASH, FAILURES, MATCHED, MISMATCH, compare, judge

SEEDS = range(1, 7)
RARE_CASES = [
    ("gbm", 388),
    ("gbm", 458),
    ("glm", 651),
    ("leapBackward", 2030),
    ("lmStepAIC", 2016),
    ("pls", 396),
    ("rpart", 435),
    ("rpart", 528),
    ("treebag", 2059),
]


@pytest.mark.parametrize(("method", "seed"), [*itertools.product(SWEPT, SEEDS), *RARE_CASES])
def test_a_case_is_accounted_for(r, method, seed):
    case = draw_case(method, seed)
    ending = judge(r, case)
    assert ending.verdict not in FAILURES, f"{ending.reason}\n{case}"


def nudged(name, column):
    return lambda ours: {name: ours[name].assign(**{column: ours[name][column] * (1 + 1e-6)})}


SPOILT = {
    "a score": nudged("results", "RMSE"),
    "the grid": nudged("results", "cp"),
    "the choice": nudged("bestTune", "cp"),
    "a held-out prediction": nudged("pred", "pred"),
    "a lost held-out row": lambda ours: {"pred": ours["pred"].drop(index=3)},
    "a new row": lambda ours: {"raw": ours["raw"] + 1e-6},
    "a lost new row": lambda ours: {"raw": ours["raw"][1:]},
    "a missing prediction": lambda ours: {"raw": ours["raw"] * float("nan")},
    "the resamples": lambda ours: {"index": ours["index"].showing("test")},
    "the stream": lambda ours: {"after": ours["after"] / 2},
    "the stream after predicting": lambda ours: {"last": ours["last"] / 2},
    "a refusal": lambda ours: {"errors": {"train": "No."}},
}


def test_a_spoilt_answer_fails(r):
    case = draw_case("rpart", 0)
    ours, theirs = ask_python(case), ask_r(r, case)
    assert compare(case, ours, theirs).verdict == MATCHED

    found = {
        name: compare(case, ours | spoil(ours), theirs).verdict for name, spoil in SPOILT.items()
    }
    assert found == dict.fromkeys(SPOILT, MISMATCH)
    caught = {"failures": {"error": ["IndexError: out of bounds"]}}
    assert compare(case, ours | caught, theirs).verdict == CRASH


def test_each_refusal_of_junk_and_each_difference_names_its_test():
    sources = (path.read_text("utf-8") for path in Path(__file__).parents[1].rglob("test_*.py"))
    tests = {name for source in sources for name in re.findall(r"def (test_\w+)", source)}
    rows = {rule.row for rule in RULES if rule.row or rule.verdict in (JUNK, LISTED)}
    assert rows <= tests
    page = (Path(__file__).parents[2] / "docs" / "differences.md").read_text("utf-8")
    assert {row for row in rows if f"`{row}`" not in page} == set()
