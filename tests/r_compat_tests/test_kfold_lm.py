"""R's loop over lm, beside kfoldLM."""

import pickle

import numpy as np
import pytest
from sklearn.model_selection import GroupKFold, KFold, LeaveOneOut, TimeSeriesSplit

import pycaretfolds as ours
import r_compat
from pycaretfolds import InputError, kfoldLM
from pycaretfolds.resampling.row_sets import Complements
from r_compat import verify
from support.checks import assert_close
from support.datasets import dataset

pytestmark = [pytest.mark.live, pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")]

CARS = dataset("mtcars")


def test_the_twin_gives_the_reference_figures():
    fit = r_compat.kfoldLM(dataset("BostonHousing"), 5, "medv ~ .", seed=42)
    expected = [0.742935724295, 4.829304830401, 0.729999687532, 0.719411858355, 3.387027587288]

    assert_close(fit.results.iloc[0, :5], expected)
    assert fit.folds["Fold1"].to_r()[:8].tolist() == [7, 13, 20, 21, 27, 38, 39, 43]
    assert fit.provenance.software.startswith("R ")
    assert str(pickle.loads(pickle.dumps(fit))) == str(fit)


def test_its_models_are_rs_lm(in_r):
    fit = r_compat.kfoldLM(CARS, 3, "mpg ~ wt + I(2 * wt) + hp", seed=1)
    code = "function(d, fold) coef(summary(lm(mpg ~ wt + I(2 * wt) + hp, d[-fold, ])))"
    model, table = fit.models["Fold3"], in_r(code, CARS, fit.folds[2].to_r())

    assert list(fit.models[-1].params.index) == ["(Intercept)", "wt", "hp"]
    assert_close(np.transpose([model.params, model.bse, model.tvalues, model.pvalues]), table)
    assert "on 32 rows" in str(fit.finalModel)
    assert "Fold4" not in fit.models


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        (None, {"strata": "cyl"}),
        ("log(mpg) ~ ns(hp, 3) + scale(wt)", {"repeats": 2}),
        ("mpg ~ 0 + wt", {"weights": CARS["carb"] - 1}),
        ("I(mpg > 20) ~ wt", {"weights": "hp", "engine": "statsmodels"}),
        ("mpg ~ 1", {}),
        ("mpg ~ wt\n  + hp  # power", {}),
        ("mpg ~ wt", {"k": 32}),
    ],
    ids=str,
)
def test_options(formula, options):
    verify(kfoldLM, CARS, formula=formula, **{"k": 4} | options).raise_for_mismatch()


def test_missing_predictors_are_not_fitted_and_scored_only_if_removed():
    report = verify(kfoldLM, dataset("airquality"), 4, "Temp ~ . - Solar.R")

    report.raise_for_mismatch()
    assert report.theirs.n_incomplete == 42
    assert report.theirs.pred["pred"].isna().sum() == 37  # the rows without Ozone


@pytest.mark.parametrize("kind", [str, "category"])
@pytest.mark.parametrize("formula", ["mpg ~ carb + poly(wt, 2)", "mpg ~ 0 + carb:wt"])
def test_a_level_that_training_lacks(kind, formula):
    data = CARS.assign(carb=CARS["carb"].astype(kind))
    verify(kfoldLM, data, 4, formula, weights="hp").raise_for_mismatch()


def test_an_offset_reaches_the_predictions_of_a_lacking_level():
    # Not the whole report: R 4.2 counts the offset in its training R², and R 4.5 does not.
    report = verify(kfoldLM, CARS.astype({"carb": str}), 4, "mpg ~ carb + offset(wt)")
    assert_close(report.theirs.pred["pred"], report.ours.pred["pred"])


def test_a_lacking_level_is_predicted_as_carets_formula_interface_does():
    data = {"y": [1, 2, 4, 5, 9, 10], "g": list("aabbcc")}
    fit = r_compat.kfoldLM(data, folds=data["g"])
    assert_close(fit.pred["pred"].iloc[[0, -1]], [9.5, 1.5])


@pytest.mark.parametrize(
    "folds",
    [
        ours.createResample(CARS["mpg"], 3, seed=1),
        ours.createTimeSlices(CARS["mpg"], 20, 4),
        np.arange(32) % 11,
        list(TimeSeriesSplit(3).split(CARS)),
        KFold(3, shuffle=True),
        KFold(3, shuffle=True, random_state=np.random.RandomState(1)),
        LeaveOneOut(),
        ours.CaretKFold(3),
        ours.CaretKFold(3, ours.Stream(2), as_classes=True),
        ours.CaretRepeatedKFold(3, 2, 1),
        ours.CaretPartition(2, 0.7),
        ours.CaretBootstrap(2),
        ours.CaretTimeSlices(20, 4),
    ],
    ids=lambda folds: type(folds).__name__,
)
def test_given_folds(folds):
    verify(kfoldLM, CARS, formula="mpg ~ wt", folds=folds).raise_for_mismatch()


def test_groups_and_splits_that_can_be_read_only_once():
    for folds in (GroupKFold(3), ours.CaretGroupKFold(3)):
        assert verify(kfoldLM, CARS, formula="mpg ~ wt", folds=folds, groups="carb")
    assert verify(kfoldLM, CARS, formula="mpg ~ wt", folds=KFold(3).split(CARS))


def test_leave_one_out_never_spells_out_its_training_rows(monkeypatch):
    def spelt_out(*_):
        raise AssertionError

    monkeypatch.setattr(Complements, "__getitem__", spelt_out)
    report = verify(ours.createFolds, range(500), 500, returnTrain=True)
    fit = r_compat.kfoldLM(CARS, 32, "mpg ~ wt + hp")

    assert report
    assert len(pickle.dumps(report.theirs)) < 50 * 500
    assert fit.pooled["RMSE"].round(4).tolist() == [2.7755]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"formula": "~ wt"}, "numeric response"),
        ({"weights": [1, 2]}, "must have 32 values"),
        ({"strata": "cyll"}, "Did you mean 'cyl'"),
        ({"folds": [([0, 1], [32])]}, "rows from 0 to 31"),
        ({"folds": {"a": [1]}}, "`folds` must be"),
        ({"folds": KFold(2), "k": 3}, "leave out `k`"),
    ],
    ids=str,
)
def test_what_r_would_silently_misread_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        r_compat.kfoldLM(CARS, **options)
