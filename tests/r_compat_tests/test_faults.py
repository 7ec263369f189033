"""Faults planted in Python's side, which verify must catch and name."""

import functools
from dataclasses import replace

import numpy as np
import pytest

import r_compat
from pycaretfolds import Folds, Stream, createFolds, kfoldLM, runif, train, trainControl
from r_compat import compare, verify
from support.datasets import dataset

pytestmark = pytest.mark.live

CARS = dataset("mtcars")
CV = trainControl("cv", 3)


def spoilt(function, fault):
    @functools.wraps(function)
    def faulty(*args, **kwargs):
        result = function(*args, **kwargs)
        return fault(result, kwargs.get("seed")) or result

    return faulty


def only_mismatch(report):
    assert not report
    (check,) = report.mismatches
    return check


def test_one_row_in_another_fold():
    def move(folds, _):
        rows = {
            "Fold1": folds[0][1:],
            "Fold2": np.sort([*folds[1], folds[0][0]]),
            "Fold3": folds[2],
        }
        return Folds.from_rows(rows, 32, side="test", base=0)

    report = verify(spoilt(createFolds, move), CARS["mpg"], 3, seed=1)
    check, row = report.mismatches[0], report.theirs[0][0]

    assert not report
    assert (check.quantity, check.differing) == ("held-out rows per fold", 1)
    assert check.first.where == f"Fold1, row {row} (R's {row + 1})"
    assert (check.first.ours, check.first.theirs) == ("lacks it", "has it")


@pytest.mark.parametrize("column", ["Rsquared", "TrainRsquared"])
def test_a_change_of_one_millionth_in_r_squared(column):
    def nudge(fit, _):
        fit.resample.loc[1, column] += 1e-6

    check = only_mismatch(verify(spoilt(kfoldLM, nudge), CARS, 3, "mpg ~ wt"))

    assert check.first.where == f"Fold2, {column}"
    assert check.largest == pytest.approx(1e-6)


def test_a_nan_on_one_side():
    def blank(fit, _):
        fit.results.loc[0, "MAE"] = np.nan

    check = only_mismatch(verify(spoilt(train, blank), "mpg ~ wt", CARS, "lm", trControl=CV))
    assert (check.first.where, check.first.ours) == ("intercept = True, MAE", "missing")


@pytest.mark.parametrize("seed", [None, 1])
def test_an_extra_draw(seed):
    def draw(_, stream):
        runif(1, seed=stream)

    check = only_mismatch(verify(spoilt(createFolds, draw), CARS["mpg"], 3, seed=seed))

    assert check.quantity == "random stream afterwards"
    assert check.first.ours.endswith("(1 draw ahead)")


def test_a_wrong_sample_kind():
    @functools.wraps(createFolds)
    def as_in_old_r(y, k, seed):
        seed.move_to(Stream(1, "Rounding"))
        return createFolds(y, k, seed=seed)

    verified = verify(as_in_old_r, CARS["mpg"], 3, seed=1)
    for report in (verified, compare(verified.ours, r_compat.createFolds(CARS["mpg"], 3, seed=1))):
        assert report.mismatches[0].quantity == "held-out rows per fold"
        assert "The sample kinds differ: Rounding and Rejection." in report.notes


def test_another_best_candidate():
    def choose_another(fit, _):
        return replace(fit, bestTune=fit.bestTune + 2)

    report = verify(spoilt(train, choose_another), "mpg ~ wt", CARS, "knn", trControl=CV)
    assert only_mismatch(report).quantity == "bestTune"


def test_the_last_bit_of_a_draw():
    @functools.wraps(runif)
    def nudged(n):
        return np.nextafter(runif(n), 1)

    assert only_mismatch(verify(nudged, 3)).differing == 3


def test_a_forest_of_other_trees():
    @functools.wraps(train)
    def shallow(*args, **kwargs):
        return train(*args, **kwargs, nodesize=6)

    options = {"trControl": CV, "ntree": 5, "tuneGrid": {"mtry": 3}, "seed": 1}
    report = verify(shallow, "mpg ~ .", CARS, "rf", **options)

    assert "scores per resample" in [check.quantity for check in report.mismatches]
