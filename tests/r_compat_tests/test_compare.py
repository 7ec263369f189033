"""compare and its report, neither of which needs R."""

import json
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pycaretfolds import Folds, InputError, Rows, Stream, createFolds, kfoldLM, train, trainControl
from pycaretfolds.core.tolerances import EXACT
from r_compat import compare
from support.datasets import dataset

CARS = dataset("mtcars")
FOLDS = createFolds(CARS["mpg"], 3, seed=1)


def listed(*sets, side="train"):
    return Folds.from_rows(sets, 4, side=side, base=0)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (1.0, 1 + EXACT / 2),
        (1e9, 1e9 + 1),
        ([1, np.nan, np.inf], np.array([1, np.nan, np.inf])),
        (pd.Series([1, None], dtype="Int64"), pd.Series([1.0, np.nan])),
        (pd.Categorical([1, 2]), ["1", "2"]),
        (FOLDS, pickle.loads(pickle.dumps(FOLDS))),
        (Stream(1), Stream(1)),
    ],
    ids=range(7),
)
def test_matches(ours, theirs):
    compare(ours, theirs).raise_for_mismatch()


@pytest.mark.parametrize(
    ("ours", "theirs", "where"),
    [
        (1.0, 1 + 2 * EXACT, ""),
        ([10**12], [10**12 + 1], "position 0"),
        ([1, np.nan], [1, 2], "position 1"),
        ([1, 2], [1, np.nan], "position 1"),
        ([np.inf], [-np.inf], "position 0"),
        ([1.0], [np.inf], "position 0"),
        ([1, 2], [1], "number of rows"),
        ([1.5], ["a"], "position 0"),
        (pd.Series({"a": 1}), pd.Series({"b": 1}), "row name at position 0"),
        (CARS, CARS.iloc[:, :-1], "column name at position 10"),
        (Rows([1], 3), Rows([1], 4), "size of the table"),
        (FOLDS, FOLDS.showing("train"), ""),
        (FOLDS, FOLDS.showing("test", list("abc")), "position 0"),
        (listed([0, 0, 1]), listed([0, 1, 1]), "Resample1, same rows but position 1"),
        (listed([0], [1]), listed([0]), "position 1"),
        (Stream(1), Stream(1, "Rounding"), "sample kind"),
    ],
    ids=range(16),
)
def test_mismatches_say_where_and_are_strict_json(ours, theirs, where):
    report = compare(ours, theirs)

    assert not report
    assert report.mismatches[0].first.where == where
    assert json.loads(json.dumps(report.to_dict(), allow_nan=False))["passed"] is False


@given(st.lists(st.floats(-1e6, 1e6), min_size=1), st.data())
def test_any_one_changed_number_is_found(values, data):
    position = data.draw(st.integers(0, len(values) - 1))
    changed = np.array(values)
    changed[position] += 1e-6 * max(1, abs(changed[position]))
    (check,) = compare(changed, values).checks

    assert (check.differing, check.first.where) == (1, f"position {position}")
    assert check.largest == pytest.approx(1e-6)


@pytest.mark.parametrize(
    "empty", [[], np.nan, None, [np.nan], pd.DataFrame(), CARS.iloc[:0], Rows([], 3)], ids=range(7)
)
def test_comparing_nothing_is_not_a_pass(empty):
    with pytest.raises(AssertionError, match="Nothing was compared"):
        compare(empty, empty).raise_for_mismatch()


@pytest.mark.parametrize(
    ("ours", "theirs", "message"),
    [
        (FOLDS, FOLDS.to_r(), "Folds.from_rows"),
        (object(), 1, "but it is a object"),
        (FOLDS, 1, "one kind"),
    ],
)
def test_results_of_other_kinds_are_refused(ours, theirs, message):
    with pytest.raises(InputError, match=message):
        compare(ours, theirs)


def test_different_models_are_a_mismatch_not_an_error():
    control = trainControl("cv", 3)
    fits = [
        train("mpg ~ wt + hp", CARS, m, trControl=control, seed=1)
        for m in ("lm", "knn", "glm", "rf")
    ]
    for other in fits[1:]:
        for pair in ((fits[0], other), (other, fits[0])):
            assert compare(*pair).mismatches[0].quantity == "method and metric"
    assert not compare(kfoldLM(CARS, 3, "mpg ~ wt"), kfoldLM(CARS[:20], 4, "mpg ~ hp"))


def test_what_one_run_did_not_save_is_noted_and_what_it_lost_is_a_mismatch():
    controls = [trainControl("cv", 3, savePredictions=saved) for saved in (True, False)]
    full, lean = (train("mpg ~ wt", CARS, "lm", trControl=c, seed=1) for c in controls)

    assert compare(full, lean)
    assert "`savePredictions` differs" in compare(full, lean).notes[0]
    assert not compare(full, replace(full, pred=None))


def test_leave_one_out_compares_a_bounded_number_of_models():
    fit = kfoldLM(dataset("BostonHousing"), 506, "medv ~ rm")
    assert compare(fit, fit).notes == (
        "Coefficients were compared on 30 of the 506 folds, evenly spaced.",
    )


def test_the_printout():
    assert str(
        compare(pd.Series({"RMSE": 2.5, "MAE": 1.0}), pd.Series({"RMSE": 2.0, "MAE": 1.0}))
    ) == (
        "Mismatch in 1 of 1 quantity: values\n\n"
        "        values  largest gap  tolerance    outcome\n"
        "values       2         0.25      1e-08  1 DIFFERS\n\n"
        "First difference in values, at RMSE\n"
        "  ours:   2.5\n"
        "  theirs: 2.0"
    )


def test_a_report_pickles_and_saves(tmp_path):
    report = compare(FOLDS, createFolds(CARS["mpg"], 3, seed=2))
    for name in ("report.json", "report.HTML"):
        report.save(tmp_path / name)

    assert str(pickle.loads(pickle.dumps(report))) == str(report)
    assert json.loads((tmp_path / "report.json").read_text("utf-8")) == report.to_dict()
    assert "<h1>Mismatch in 2 of 3 quantities</h1>" in (tmp_path / "report.HTML").read_text("utf-8")


def test_a_bad_name_writes_nothing(tmp_path):
    for name, message in [("report.txt", ".json or .html"), ("absent/report.json", "no folder")]:
        with pytest.raises(InputError, match=message):
            compare(1, 1).save(tmp_path / name)
    assert not list(tmp_path.iterdir())
