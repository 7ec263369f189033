import random

import numpy as np
import pandas as pd
import pytest

from pycaretfolds import CaretWarning, InputError
from pycaretfolds.metrics.summaries import (
    MAE,
    R2,
    RMSE,
    defaultSummary,
    mnLogLoss,
    postResample,
    twoClassSummary,
)
from support.checks import assert_close

EACH = """function(name, tables) sapply(tables, function(data)
    getExportedValue("caret", name)(data, levels(data$obs)), simplify = FALSE)"""


def random_numbers(seed):
    pick, draws = random.Random(seed), np.random.RandomState(seed)
    size, offset = pick.choice([1, 2, 3, 8, 60]), pick.choice([0, 0, 1e6])
    obs = draws.normal(size=size).round(pick.choice([0, 6]))
    pred = pick.choice([obs + draws.normal(size=size), -obs, np.full(size, 0.1)])
    table = pd.DataFrame({"pred": pred + offset, "obs": obs + offset})
    return table.mask(draws.rand(size, 2) < pick.choice([0, 0, 0.2]))


def random_classes(seed, n_classes):
    pick, draws = random.Random(seed), np.random.RandomState(seed)
    size, levels = pick.choice([1, 2, 5, 40, 300]), pick.sample(["u", "v", "w", "x"], n_classes)
    prob = draws.dirichlet([0.6] * n_classes, size).round(pick.choice([0, 1, 9]))
    codes = draws.choice(n_classes, (2, size), p=draws.dirichlet([1] * n_classes))
    codes[draws.rand(2, size) < pick.choice([0, 0, 0.2])] = -1
    prob[draws.rand(size) < pick.choice([0, 0, 0.2])] = np.nan
    pred, obs = (pd.Categorical.from_codes(side, levels) for side in codes)
    return pd.DataFrame({"pred": pred, "obs": obs} | dict(zip(levels, prob.T, strict=True)))


@pytest.mark.parametrize(
    ("summary", "n_classes"),
    [
        (defaultSummary, 0),
        (defaultSummary, 2),
        (defaultSummary, 4),
        (twoClassSummary, 2),
        (mnLogLoss, 2),
        (mnLogLoss, 3),
    ],
)
def test_random_summaries_are_carets(r, summary, n_classes):
    tables = [random_classes(s, n_classes) if n_classes else random_numbers(s) for s in range(70)]

    for table, theirs in zip(tables, r(EACH, summary.__name__, tables), strict=True):
        ours = summary(table)
        assert ours.index.tolist() == theirs.index.tolist()
        assert_close(ours, theirs)


@pytest.mark.filterwarnings("ignore:As in caret, SSE")
@pytest.mark.parametrize("na_rm", [False, True])
def test_random_single_measures_are_carets(r, na_rm):
    tables = [table for table in map(random_numbers, range(90)) if len(table.dropna())]
    code = """function(tables, rm) t(sapply(tables, function(d) with(d, c(
        caret::RMSE(pred, obs, rm), caret::MAE(pred, obs, rm),
        caret::R2(pred, obs, "corr", rm), caret::R2(pred, obs, "traditional", rm)))))"""
    ours = [
        [RMSE(d.pred, d.obs, na_rm), MAE(d.pred, d.obs, na_rm)]
        + [R2(d.pred, d.obs, formula, na_rm) for formula in ("corr", "traditional")]
        for d in tables
    ]

    assert_close(ours, r(code, tables, na_rm))


def test_infinite_predictions_score_as_in_caret(r):
    pred, obs = [1, np.inf, 2], [1, 2, 4]
    assert_close(postResample(pred, obs), r("caret::postResample", pred, obs))


def test_traditional_r2_on_unequal_rows_warns():
    with pytest.warns(CaretWarning, match="Drop incomplete pairs"):
        R2([1, None, 3, 5], [1, 2, 4, 4], "traditional", na_rm=True)


def test_vectors_pair_by_position_not_index():
    assert RMSE(pd.Series([1, 2], [1, 2]), pd.Series([1, 2], dtype="Int64")) == 0


def test_plain_labels_need_not_show_every_class(r):
    pred, obs = ["c", "a", "a", "c"], ["a", "a", "b", "b"]
    code = "function(p, o) caret::postResample(factor(p, letters[1:3]), factor(o, letters[1:3]))"

    assert_close(postResample(pred, obs), r(code, pred, obs))
    assert postResample(["a"], ["b"])["Accuracy"] == 0


def test_predicted_class_unknown_to_the_factor_is_refused_where_caret_drops_it(r):
    pred, obs = pd.Categorical(["a", "b", "c"]), pd.Categorical(["a", "b", "b"])

    assert r("caret::postResample", pred, obs)["Accuracy"] == 1
    with pytest.raises(InputError, match="also holds 'c'"):
        postResample(pred, obs)


def test_lev_chooses_the_event_and_defaults_to_the_levels_of_obs():
    data = {"obs": [True, True, False], "pred": [True, False, False], True: [0.9, 0.2, 0.4]}
    data[False] = [0.1, 0.8, 0.6]

    assert twoClassSummary(data, [True, False]).tolist() == [0.5, 0.5, 1]
    assert twoClassSummary(data).tolist() == [0.5, 1, 0.5]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: postResample([1, 2], [1, 2, 3]), "has 2 for 3 rows"),
        (lambda: postResample([0.2, 0.9], ["a", "b"]), "Turn probabilities into classes"),
        (lambda: postResample([0.2, 0.9], [False, True]), "Turn probabilities into classes"),
        (lambda: postResample([0, 1], ["no", "yes"]), "same labels"),
        (lambda: RMSE(["a"], [1]), "`pred` must hold numbers"),
        (lambda: MAE([], []), "is empty"),
        (lambda: R2([1], [1], "trad"), "`formula` must be one of"),
        (lambda: defaultSummary({"pred": [1], "y": [1]}), "lacks 'obs'"),
        (lambda: twoClassSummary(random_classes(0, 3)), "needs two classes"),
        (lambda: twoClassSummary({"pred": ["a", "b"], "obs": ["a", "b"]}), "classProbs=True"),
        (lambda: mnLogLoss({"pred": ["a"], "obs": ["a"], "a": [90]}), "from 0 to 1"),
        (lambda: mnLogLoss({"pred": ["a"], "obs": ["b"]}, ["a", "c"]), "also holds 'b'"),
        (lambda: mnLogLoss({"pred": ["a"], "obs": ["a"]}, ["a", "a"]), "each class once"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()
