import dataclasses
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import mean_absolute_error, r2_score, roc_auc_score

from pycaretfolds import InputError
from pycaretfolds.metrics.classification import area_under_roc
from pycaretfolds.metrics.regression import regression_scores
from pycaretfolds.metrics.scoring import HeldOut, needs_probabilities, score
from pycaretfolds.metrics.summaries import defaultSummary, mnLogLoss, twoClassSummary
from pycaretfolds.rbase.factor import as_factor
from support.checks import assert_close

SIZES = {"short": [0, 9, 1, 0, 2, 30, 0], "long": [400, 0, 1, 700]}
SCORE = """function(name, candidates, resample, n) lapply(candidates, function(data)
    do.call(rbind, lapply(split(data, factor(resample, 1:n)), function(part)
        getExportedValue("caret", name)(part, levels(data$obs)) + 0)))"""


def held_out(sizes, n_classes):
    """Four candidates: sound, partly failed, wholly failed and constant."""
    draws, n_rows = np.random.RandomState(n_classes), sum(sizes)
    offsets, rows = np.cumsum([0, *sizes]), draws.permutation(n_rows)
    failed = np.array([[0], [0.3], [1], [0]]) > draws.rand(4, n_rows)
    if not n_classes:
        obs = draws.normal(size=n_rows)
        pred = obs + draws.normal(size=(4, n_rows))
        pred[3], pred[failed] = 0.1, np.nan
        return HeldOut(obs, pred, offsets, rows)
    obs, pred = draws.randint(n_classes, size=n_rows), draws.randint(n_classes, size=(4, n_rows))
    prob = draws.dirichlet([1] * n_classes, (4, n_rows)).round(1)
    pred[3], prob[3], pred[failed], prob[failed] = 0, 1 / n_classes, -1, np.nan
    outcome = as_factor(pd.Series(list("abc"[:n_classes])), "y")
    return HeldOut(obs, pred, offsets, rows, outcome, prob)


def frames_seen(held):
    seen = []
    score(lambda data, lev, model: seen.append((data, lev, model)) or {"n": 0}, held, "knn")
    return seen


@pytest.mark.parametrize("sizes", SIZES)
@pytest.mark.parametrize(
    ("summary", "n_classes"),
    [(defaultSummary, 0), (defaultSummary, 3), (twoClassSummary, 2), (mnLogLoss, 3)],
)
def test_built_in_summaries_score_each_resample_as_caret(r, summary, n_classes, sizes):
    held = held_out(SIZES[sizes], n_classes)
    resample = np.repeat(np.arange(len(SIZES[sizes])), SIZES[sizes]) + 1
    whole = dataclasses.replace(held, offsets=held.offsets[[0, -1]])
    frames = [data for data, _, _ in frames_seen(whole)]
    theirs = r(SCORE, summary.__name__, frames, resample, len(SIZES[sizes]))

    ours = score(summary, held, "knn")

    assert list(ours) == theirs[0].columns.tolist()
    for name, values in ours.items():
        assert_close(values, [candidate[name] for candidate in theirs])


def test_own_summary_gets_carets_table():
    held = dataclasses.replace(held_out([3, 4], 2), weights=np.arange(7.0))
    data, lev, model = frames_seen(held)[1]

    assert data.columns.tolist() == ["pred", "obs", "a", "b", "weights", "rowIndex"]
    assert (lev, model, data.index.tolist()) == (["a", "b"], "knn", [0, 1, 2, 3])
    assert data["obs"].cat.codes.tolist() == held.obs[3:].tolist()
    assert data["rowIndex"].tolist() == held.rows[3:].tolist()
    assert data["b"].tolist() == held.prob[0, 3:, 1].tolist()
    assert frames_seen(held_out([3], 0))[0][1] is None


def test_own_summary_may_wrap_a_built_in_one_and_edit_its_table():
    def wrapped(data, lev, model):
        result = twoClassSummary(data, lev, model)
        data["a"] = 0.0
        return result

    held = held_out([9, 1, 30], 2)
    ours, fast = score(wrapped, held, "glm"), score(twoClassSummary, held, "glm")

    assert list(ours) == list(fast)
    assert_close(list(ours.values()), list(fast.values()))
    assert [needs_probabilities(f) for f in (wrapped, defaultSummary, mnLogLoss)] == [0, 0, 1]


@pytest.mark.parametrize(
    ("summary", "message"),
    [
        (lambda data, lev, model: 0.5, "a dict or Series"),
        (lambda data, lev, model: pd.Series([0.5]), "a dict or Series"),
        (lambda data, lev, model: {"a": "high"}, "a dict or Series"),
        (lambda data, lev, model: {f"n{len(data)}": 1}, "same metrics every time"),
        (twoClassSummary, "classProbs=True"),
    ],
)
def test_unusable_summaries_are_refused(summary, message):
    with pytest.raises(InputError, match=message):
        score(summary, held_out([3, 4], 0), "lm")


def test_resamples_that_span_blocks_score_as_in_scikit_learn():
    draws = np.random.RandomState(0)
    offsets = np.cumsum([0, 50_000, 2, 15_534, 7, 40_000])
    obs = 1e6 + draws.normal(size=offsets[-1])
    pred = obs + draws.normal(size=(2, len(obs)))

    ours = regression_scores(pred, obs, offsets)

    for resample, rows in enumerate(map(slice, offsets[:-1], offsets[1:])):
        pair = obs[rows], pred[1, rows]
        assert_close(ours["RsquaredTraditional"][1, resample], r2_score(*pair))
        assert_close(ours["MAE"][1, resample], mean_absolute_error(*pair))
        assert_close(ours["Rsquared"][1, resample], np.corrcoef(*pair)[0, 1] ** 2)


def test_one_row_resamples_have_errors_but_no_r_squared():
    obs = np.arange(70_000.0)
    ours = regression_scores(2 * obs[None], obs, np.arange(len(obs) + 1))

    assert_close([ours["RMSE"][0], ours["MAE"][0]], [obs, obs])
    assert np.isnan([ours["Rsquared"], ours["RsquaredTraditional"]]).all()


def test_long_resamples_need_little_memory():
    obs = np.arange(2e6)
    tracemalloc.start()
    regression_scores(obs[None], obs, np.array([0, 10**6, len(obs)]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert peak < obs.nbytes / 8


@given(st.lists(st.tuples(st.integers(-3, 3), st.booleans())))
def test_area_under_roc_is_scikit_learns(rows):
    scores, is_event = map(np.array, zip((0.5, True), (0.5, False), *rows, strict=True))
    assert_close(area_under_roc(scores, is_event), roc_auc_score(is_event, scores))
