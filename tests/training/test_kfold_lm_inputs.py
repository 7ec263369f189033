"""The folds that kfoldLM accepts, and the input it refuses."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    LeaveOneOut,
    ShuffleSplit,
    TimeSeriesSplit,
    cross_validate,
)

import pycaretfolds as pcf
from pycaretfolds import InputError, kfoldLM
from support.checks import assert_close
from support.datasets import dataset

CARS, TIPS = dataset("mtcars"), dataset("tips")


def test_a_published_scikit_learn_tutorial():
    fit = kfoldLM(TIPS, formula="tip ~ total_bill", folds=KFold(5, shuffle=True, random_state=0))
    squared = fit.resample["RMSE"] ** 2

    assert_close([squared.mean(), squared.std(ddof=0)], [1.080211088394392, 0.16170100507039514])


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "cv",
    [
        LeaveOneOut(),
        GroupKFold(3),
        ShuffleSplit(4, train_size=0.5, test_size=0.2, random_state=0),
        TimeSeriesSplit(3),
        pcf.CaretBootstrap(4, random_state=1),
        pcf.CaretGroupKFold(3, random_state=1),
        pcf.CaretTimeSlices(12, 4, fixed_window=False),
    ],
    ids=repr,
)
def test_any_splitter_gives_scikit_learns_scores(cv):
    fit = kfoldLM(CARS, formula="mpg ~ wt + hp", folds=cv, groups="carb")
    scoring, x = "neg_mean_absolute_error", CARS[["wt", "hp"]]
    theirs = cross_validate(
        LinearRegression(), x, CARS["mpg"], groups=CARS["carb"], cv=cv, scoring=scoring
    )

    assert_close(fit.resample["MAE"], -theirs["test_score"])


def test_every_form_of_the_same_folds_agrees():
    folds = pcf.createFolds(CARS["mpg"], 4, seed=1)
    numbers = pcf.createFolds(CARS["mpg"], 4, list=False, seed=1)
    masks = [(numbers != fold, numbers == fold) for fold in range(1, 5)]
    forms = [
        folds,
        folds.showing("train"),
        numbers,
        numbers - 1,
        numbers.tolist(),
        folds.splits(),
        masks,
    ]

    for form in [*forms, pcf.CaretKFold(4)]:
        assert_close(kfoldLM(CARS, folds=form, seed=1).results, kfoldLM(CARS, 4, seed=1).results)


ROWS = list(range(32))
REFUSED = {
    "missing response": ({"data": CARS.assign(mpg=[np.nan, *CARS["mpg"][1:]])}, "`mpg`.*dropna"),
    "text response": ({"data": CARS.assign(mpg="a")}, "must be numbers.*glm"),
    "infinite predictor": ({"data": CARS.assign(wt=np.inf)}, "wt.*infinite"),
    "infinite response": ({"data": CARS.assign(mpg=[np.inf, *CARS["mpg"][1:]])}, "mpg.*infinite"),
    "no rows": ({"data": CARS[:0]}, "`data` must have rows"),
    "no columns": ({"data": CARS[[]]}, "`data` must have columns"),
    "no complete rows": ({"data": CARS.assign(wt=np.nan)}, "most gaps.*'wt'"),
    "file name": ({"data": "cars.csv"}, "`data` must be a table"),
    "repeated names": ({"data": CARS[["mpg", "wt", "wt"]]}, "Rename 'wt'"),
    "fractional k": ({"k": 2.5}, "`k` must be a whole number"),
    "formula as k": ({"k": "mpg ~ wt"}, "Pass a formula third"),
    "unknown column": ({"formula": "mpg ~ wtt"}, "Did you mean 'wt'"),
    "one-sided": ({"formula": "~ wt"}, "response on its left"),
    "unknown strata": ({"strata": "cyls"}, "`strata` must name a column.*'cyl'"),
    "table as strata": ({"strata": CARS}, "`strata` must be one column"),
    "negative weights": ({"weights": [-1] * 32}, "`weights` must be zero or more"),
    "short weights": ({"weights": [1, 2]}, "2 for 32 rows"),
    "engine": ({"engine": "statsmodel"}, "Did you mean 'statsmodels'"),
    "folds and k": ({"k": 3, "folds": KFold(5)}, "`folds` replaces `k`"),
    "stray groups": ({"groups": "cyl"}, "`groups` is for a splitter"),
    "a count as folds": ({"folds": 5}, "`folds` must be Folds"),
    "overlap": ({"folds": [(ROWS[:20], ROWS[19:])]}, "both trains and tests on 1 rows"),
    "out of range": ({"folds": [(ROWS[:20], [31, 32])]}, "R counts from 1"),
    "negative row": ({"folds": [(ROWS[:20], [-1])]}, "from 0 to 31"),
    "repeated test row": ({"folds": [(ROWS[:20], [25, 25])]}, "holds out a row twice"),
    "lists of rows": ({"folds": [ROWS[:16], ROWS[16:]]}, r"\(train, test\) pair"),
    "bare rows": ({"folds": pcf.createResample(ROWS, 1, list=False, seed=1)}, "list=True"),
    "dict": ({"folds": {"a": ROWS[:16]}}, "Folds.from_rows"),
    "one fold": ({"folds": [1] * 32}, "no rows to train on"),
    "nothing held out": ({"folds": [(ROWS, [])]}, "no rows to test on"),
    "fold of -1": ({"folds": [-1, 0, 1, 1] * 8}, "PredefinedSplit"),
    "other table's folds": ({"folds": pcf.createFolds(range(30), seed=1)}, "made for 30 rows"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_refusal_names_the_cause_and_changes_nothing(case):
    arguments, message = REFUSED[case]
    data, stream = CARS.copy(), pcf.get_stream().copy()
    with pytest.raises(InputError, match=message):
        kfoldLM(**{"data": data} | arguments)

    pd.testing.assert_frame_equal(data, CARS)
    assert pcf.get_stream() == stream
