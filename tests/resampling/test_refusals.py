"""Where caret misleads: what is refused, what is warned of, and that nothing is disturbed."""

import numpy as np
import pandas as pd
import pytest

from pycaretfolds import (
    CaretWarning,
    InputError,
    createDataPartition,
    createFolds,
    createMultiFolds,
    createResample,
    createTimeSlices,
    downSample,
    get_stream,
    groupKFold,
    rnorm,
    runif,
    sample,
    set_collation,
    set_seed,
    upSample,
)

Y = list(range(12))
X = pd.DataFrame({"row": range(4)})
UNUSED = pd.Categorical(list("abab"), list("abz"))

REFUSED = {
    "missing number": (
        lambda: createFolds([1.0, np.nan, 3.0], 2),
        "`y` must have no missing.*dropna",
    ),
    "table": (lambda: createFolds(pd.DataFrame({"a": Y, "b": Y})), "`y` must be one column"),
    "matrix": (lambda: createFolds(np.ones((5, 2))), "`y` must be one column"),
    "nested lists": (lambda: createFolds([[1, 2], [3, 4]]), "`y` must hold.*'list'"),
    "column name": (lambda: createFolds("medv"), "`y` must be a vector"),
    "mixed": (lambda: createFolds([1, "a", 2]), "one kind only"),
    "no rows": (lambda: createFolds([]), "`y` must have values"),
    "one row": (lambda: createFolds([1], 2), "none to train on"),
    "fractional k": (lambda: createFolds(Y, 2.5), "`k` must be a whole number.*2.5"),
    "k of one": (lambda: createFolds(Y, 1), "no rows to train on"),
    "huge k": (lambda: createFolds(Y, 1e12), "`k` must be at most"),
    "list": (lambda: createFolds(Y, list="no"), "`list` must be True or False"),
    "numpy seed": (lambda: createFolds(Y, seed=np.random.default_rng()), "not R's"),
    "no times": (lambda: createMultiFolds(Y, times=0), "`times`"),
    "endless repeats": (lambda: createMultiFolds(Y, times=10**9), "at most 1,000,000"),
    "endless samples": (lambda: createResample(range(10**6), 10**5), "at most 1,000,"),
    "negative p": (lambda: createDataPartition(Y, p=-0.1), "`p` must be a number from 0 to 1"),
    "percent p": (lambda: createDataPartition(Y, p=80), "`p` must be a number from 0 to 1"),
    "p as times": (lambda: createDataPartition(Y, 0.8), "`times` must be a whole number"),
    "zero p": (lambda: createDataPartition(Y, p=0), "no rows to train on"),
    "dates": (lambda: createDataPartition(pd.date_range("2020", periods=9)), "createTimeSlices"),
    "zero horizon": (lambda: createTimeSlices(Y, 3, horizon=0), "`horizon`"),
    "zero window": (lambda: createTimeSlices(Y, 0), "`initialWindow`"),
    "long window": (lambda: createTimeSlices(Y, 12), "at most the 12 rows"),
    "missing group": (lambda: groupKFold(["a", None, "b"]), "`group` must have no missing"),
    "few groups": (lambda: groupKFold(list("aabb"), 3), "number of groups, 2"),
    "one fold drawn": (lambda: groupKFold(list("aabb"), 2), "none to train on"),
    "unused level": (lambda: downSample(X, UNUSED), "Class 'z' has no rows"),
    "numeric classes": (lambda: upSample(X, [0, 1, 1, 1]), "must hold classes"),
    "missing class": (lambda: upSample(X, ["a", None, "b", "b"]), "no missing"),
    "lengths": (lambda: upSample(X, list("ab")), "2 for 4 rows"),
    "yname": (lambda: upSample(X, list("abbb"), yname="row"), "another `yname`"),
    "yname as list": (lambda: upSample(X, list("abbb"), "label"), "`list` must be True.*yname="),
    "weighted sample": (lambda: sample(3, prob=[1, 2]), "one weight for each of the 3"),
    "vast range": (lambda: sample(range(0, 10**20, 10**18), 2), r"list\(x\)"),
    "one negative sd": (lambda: rnorm(2, sd=[1, -1]), "`sd` must be at least 0"),
    "one bound out of order": (lambda: runif(2, [0, 2], 1), "`max` must be at least `min`"),
    "text for means": (lambda: rnorm(2, ["a", "b"]), "`mean` must be a number or a vector"),
    "no means": (lambda: rnorm(2, []), "`mean` must have values"),
    "infinite mean": (lambda: rnorm(2, [1, np.inf]), "`mean` must have no infinite"),
    "large sample": (lambda: sample(5, 6), "replace=True"),
    "sample of a table": (lambda: sample(X), r"df.iloc\[sample"),
    "bounds": (lambda: runif(2, 1, 0), "`max`"),
    "sd": (lambda: rnorm(2, sd=-1), "`sd`"),
    "collation": (lambda: set_collation("Swedish"), "`collation` must be"),
}
WARNED = {
    "0/1": (lambda: createFolds([0] * 90 + [1] * 10, 5), "one bin"),
    "k above n": (lambda: createFolds(Y, 20), "12 folds, not the 20"),
    "no test rows": (lambda: createDataPartition(range(1, 11), p=0.8), "No rows are left"),
    "missing class": (lambda: createDataPartition([*"aabb", None, None]), "class of their own"),
    "unused level": (lambda: createDataPartition(UNUSED), "ignores its level order"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_refusal_names_the_cause_and_leaves_the_stream(case):
    if case == "collation":
        pytest.importorskip("icu")
    call, message = REFUSED[case]
    set_seed(2)
    before = get_stream().copy()
    with pytest.raises(InputError, match=message):
        call()
    assert get_stream() == before


@pytest.mark.parametrize("case", WARNED)
def test_warning_points_at_the_caller(case):
    call, message = WARNED[case]
    with pytest.warns(CaretWarning, match=message) as caught:
        call()
    assert caught[0].filename == __file__


def test_an_unknown_argument_suggests_the_nearest():
    with pytest.raises(TypeError, match="Did you mean 'returnTrain'"):
        createFolds(Y, return_train=True)


def test_a_predictor_named_y_is_not_mistaken_for_the_outcome():
    with pytest.warns(CaretWarning, match="predictor named 'y'"):
        balanced = upSample({"y": [1, 2, 3, 4]}, list("abbb"))
    assert balanced["Class"].tolist() == list("aaabbb")


def test_strings_count_as_classes_when_balancing():
    by_text, by_factor = (
        upSample(X, y, seed=1) for y in (list("bBbb"), pd.Categorical(list("bBbb"), ["b", "B"]))
    )
    pd.testing.assert_frame_equal(by_text, by_factor)


def test_one_row_gives_one_bootstrap_sample_per_repeat():
    assert [rows.tolist() for rows in createResample([7], times=3).values()] == [[0]] * 3


def test_a_sequence_of_one_number_is_not_a_count():
    assert sample([7]) == [7]
