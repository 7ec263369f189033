"""resamples, its summary and differences, and varImp."""

import numpy as np
import pandas as pd
import pytest

from pycaretfolds import InputError, kfoldLM, resamples, train, trainControl, varImp
from support.checks import assert_close
from support.datasets import dataset

BOSTON = dataset("BostonHousing")[::3]
CARET = """function(d, adjustment) {
    fit <- function(formula, method) {
        set.seed(1)
        train(formula, d, method = method, trControl = trainControl("repeatedcv", 4, 2))
    }
    fits <- list(all = fit(medv ~ ., "lm"), knn = fit(medv ~ ., "knn"),
                 rooms = fit(medv ~ rm, "lm"))
    scores <- resamples(fits)
    differences <- diff(scores, adjustment = adjustment)
    tests <- unlist(differences$statistics, recursive = FALSE)
    list(values = scores$values, statistics = summary(scores)$statistics, difs = differences$difs,
         tests = t(unname(sapply(tests, function(x)
             c(x$estimate, x$conf.int, x$statistic, x$p.value)))),
         summary = capture.output(summary(scores)), diff = capture.output(summary(differences)),
         importance = capture.output(varImp(fits$all)))
}"""


def fit(formula, method, seed=1, **control):
    control = trainControl(**{"method": "repeatedcv", "number": 4, "repeats": 2} | control)
    return train(formula, BOSTON, method, trControl=control, seed=seed)


def words(lines, start):
    text = lines if isinstance(lines, str) else " ".join(lines)
    return text[text.index(start) :].split()


@pytest.mark.parametrize("adjustment", ["bonferroni", "none"])
def test_comparison_is_carets(r, adjustment):
    theirs = r(CARET, BOSTON, adjustment)
    fits = {
        "all": fit("medv ~ .", "lm"),
        "knn": fit("medv ~ .", "knn", returnResamp="all"),
        "rooms": fit("medv ~ rm", "lm"),
    }
    scores = resamples(fits)
    differences = scores.diff(adjustment=adjustment)

    assert list(scores.values.columns) == list(theirs["values"].columns)
    assert_close(scores.values.sort_values("Resample").iloc[:, 1:], theirs["values"].iloc[:, 1:])
    for metric in scores.metrics:
        assert_close(scores.summary().statistics[metric], theirs["statistics"][metric])
        assert_close(differences.difs[metric].sort_index(), theirs["difs"][metric])
    assert_close(
        differences.statistics[["estimate", "lower", "upper", "t", "p_value"]], theirs["tests"]
    )
    assert words(str(scores.summary()), "Models") == words(theirs["summary"], "Models")
    assert words(str(differences.summary()), "Upper") == words(theirs["diff"], "Upper")
    assert words(str(varImp(fits["all"])), "lm") == words(theirs["importance"], "lm")


def test_kfold_lm_sits_beside_train_and_equal_models_differ_by_nothing():
    model = fit("medv ~ rm", "lm")
    scores = resamples([model, kfoldLM(BOSTON, formula="medv ~ rm", folds=model.control.index)])

    assert_close(scores.diff().statistics["estimate"], np.zeros(3))
    assert pd.isna(resamples([model, model]).diff().statistics["p_value"]).all()


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ({"seed": 2}, "different resamples"),
        ({"repeats": 1}, "equally many resamples"),
        ({"returnResamp": "none"}, "no scores per resample"),
    ],
)
def test_models_that_cannot_be_paired_are_refused(other, message):
    with pytest.raises(InputError, match=message):
        resamples({"a": fit("medv ~ rm", "lm"), "b": fit("medv ~ rm", "lm", **other)}).diff()
