"""sensitivity and its kin, prSummary and multiClassSummary, against caret."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import pycaretfolds
import r_compat
from pycaretfolds import (
    F_meas,
    InputError,
    get_stream,
    multiClassSummary,
    posPredValue,
    precision,
    prSummary,
    sensitivity,
    specificity,
    train,
    trainControl,
)
from support.checks import assert_close
from support.datasets import dataset

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")

RATES = "sensitivity specificity posPredValue negPredValue precision recall F_meas".split()  # noqa: SIM905
LEVELS = ["yes", "no", "maybe", "never"]


def classes(rng, n, k, missing=0.0):
    codes = rng.choice(k, n, p=rng.dirichlet(np.ones(k)))
    return pd.Categorical.from_codes(np.where(rng.random(n) < missing, -1, codes), LEVELS[:k])


def rate_call(name, seed):
    rng = np.random.default_rng(seed)
    n, k, options = rng.integers(1, 40), 2, {}
    if seed % 3:
        inputs = [classes(rng, n, 2, rng.choice([0, 0, 0.2])) for _ in range(2)]
    else:
        k = rng.integers(2, 5)
        inputs = [pd.DataFrame(rng.poisson(2, (k, k)) + np.eye(k), LEVELS[:k], LEVELS[:k])]
    if k > 2 or rng.random() < 0.6:
        chosen = rng.choice(LEVELS[:k], rng.integers(1, k), replace=False).tolist()
        inputs.append(chosen[0] if len(chosen) == 1 else chosen)
    if "Pred" in name and rng.random() < 0.5:
        options["prevalence"] = rng.random()
    if "Pred" not in name and rng.random() < 0.5:
        options["na_rm"] = False
    if name == "F_meas":
        options["beta"] = rng.choice([0.5, 1, 2])
    return inputs, options


@pytest.mark.parametrize("name", RATES)
def test_a_rate_is_carets(r, name):
    code = """function(name, calls) sapply(calls, function(call) {
        inputs <- lapply(call[[1]], function(x) if (is.data.frame(x)) {
            as.table(`rownames<-`(as.matrix(x), names(x)))
        } else x)
        options <- setNames(call[[2]], chartr("_", ".", names(call[[2]])))
        as.numeric(do.call(name, c(inputs, options)))
    })"""
    calls, before = [rate_call(name, seed) for seed in range(120)], get_stream().copy()

    ours = [getattr(pycaretfolds, name)(*inputs, **options) for inputs, options in calls]

    assert_close(ours, r(code, name, calls))
    assert get_stream() == before


def test_more_classes_in_vectors_count_as_in_their_table():
    pred, obs = list("aabbccc"), list("abbcccb")
    table = pd.crosstab(np.array(pred), np.array(obs))

    assert sensitivity(pred, obs, "b") == sensitivity(table, "b") == 1 / 3
    assert specificity(pred, obs, ["b", "c"]) == specificity(table, ["b", "c"]) == 5 / 6
    assert precision(pred, obs, ["b", "c"]) == 1


def test_a_rate_takes_booleans_numbers_and_one_column_tables():
    assert sensitivity([True, False, True], [True, True, True], True) == 2 / 3
    assert precision(np.array([[1], [0], [1]]), pd.DataFrame({"y": [1, 1, 0]}), 1) == 0.5


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sensitivity(["no", "yes"], ["no", "yes"], "Yes"), "Did you mean 'yes'"),
        (lambda: sensitivity([0.2, 0.9], [0, 1]), "holds probabilities"),
        (lambda: sensitivity(["a", "b"]), "`reference` must hold the observed classes"),
        (lambda: specificity(np.eye(3)), "no default for `negative`"),
        (lambda: sensitivity(["a"], ["a"]), "at least 2 classes"),
        (lambda: precision(["a", "b"], ["a"]), "one value per row"),
        (lambda: posPredValue([[1, 2], [3, 4]], "A", 0.1), "After a table comes `positive`"),
        (lambda: posPredValue([[1, 2], [3, 4]], prevalence=10), "from 0 to 1"),
        (lambda: F_meas([[1, 2], [3, 4]], beta=-1), "`beta` must be"),
        (lambda: prSummary({"pred": list("abc"), "obs": list("abc")}), "prSummary needs two"),
        (lambda: prSummary({"pred": list("ab"), "obs": list("ab")}), "classProbs=True"),
        (lambda: trainControl(summaryFunction=prSummary), "Add classProbs=True"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()


def held_out(seed, k):
    rng = np.random.default_rng(seed)
    n = rng.integers(2, 50)
    table = pd.DataFrame(
        {"pred": classes(rng, n, k, 0.1 * (seed % 5 == 0)), "obs": classes(rng, n, k)}
    )
    prob = rng.multinomial(rng.choice([1, 4, 1000]), np.ones(k) / k, n)
    prob = prob / prob.sum(axis=1, keepdims=True)
    prob[table["pred"].isna()] = np.nan
    return table.assign(**dict(zip(LEVELS, prob.T, strict=False)))


@pytest.mark.parametrize("summary", [prSummary, multiClassSummary])
def test_a_summary_is_carets(r, summary):
    code = "function(name, tables) lapply(tables, function(x) get(name)(x, levels(x$obs)))"
    tables = [held_out(seed, 2 if summary is prSummary else 2 + seed % 3) for seed in range(100)]
    if summary is multiClassSummary:
        tables[::4] = [table[["pred", "obs"]] for table in tables[::4]]

    for table, theirs in zip(tables, r(code, summary.__name__, tables), strict=True):
        ours = summary(table)
        assert ours.index.tolist() == theirs.index.tolist()
        assert_close(ours, theirs)


@pytest.mark.live
@pytest.mark.parametrize(
    ("formula", "name", "method", "control"),
    [
        ("diabetes ~ .", "PimaIndiansDiabetes", "knn", {"summaryFunction": prSummary}),
        ("diabetes ~ .", "PimaIndiansDiabetes", "glm", {"summaryFunction": multiClassSummary}),
        ("Species ~ .", "iris", "rpart", {"summaryFunction": multiClassSummary}),
        ("Species ~ .", "iris", "knn", {"summaryFunction": multiClassSummary, "classProbs": False}),
        ("Species ~ .", "iris", "lda", {"summaryFunction": multiClassSummary, "method": "LOOCV"}),
    ],
)
def test_a_summary_serves_train_on_both_sides(formula, name, method, control):
    settings = trainControl(**{"method": "cv", "number": 3, "classProbs": True} | control)
    report = r_compat.verify(train, formula, dataset(name)[::4], method, trControl=settings, seed=1)

    report.raise_for_mismatch()
    assert len(report.ours.perfNames) in (4, 11, 14)


def test_many_candidates_and_resamples_score_as_each_does_alone():
    control = trainControl("cv", 4, classProbs=True, summaryFunction=multiClassSummary)
    one_by_one = trainControl(
        "cv", 4, classProbs=True, summaryFunction=lambda *given: multiClassSummary(*given)
    )
    fits = [
        train("Type ~ .", dataset("Glass"), "knn", trControl=settings, seed=1)
        for settings in (control, one_by_one)
    ]
    assert_close(*(fit.results for fit in fits))
    with pytest.raises(InputError, match="multiClassSummary needs classes"):
        train(
            "mpg ~ wt",
            dataset("mtcars"),
            "lm",
            trControl=trainControl(summaryFunction=multiClassSummary),
        )


@pytest.mark.parametrize("summary", [prSummary, multiClassSummary])
def test_the_command_line_takes_a_summary(summary):
    path, name = "examples/data/PimaIndiansDiabetes.csv", summary.__name__
    options = f"--formula diabetes~. --method glm --number 2 --seed 1 --summary {name}"
    command = [sys.executable, "-m", "pycaretfolds", "train", path, *options.split()]
    control = trainControl(number=2, classProbs=True, summaryFunction=summary)
    fit = train("diabetes~.", pycaretfolds.read_table(path), "glm", trControl=control, seed=1)

    assert str(fit) in subprocess.run(command, capture_output=True, text=True, check=True).stdout
