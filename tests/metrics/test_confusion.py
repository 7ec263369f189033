import pickle
import random
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from pycaretfolds import CaretWarning, InputError
from pycaretfolds.metrics.confusion import confusionMatrix
from support.checks import assert_close

CONFUSION = """function(calls) lapply(calls, function(arguments) {
    if (is.data.frame(arguments$data)) arguments$data <- as.table(structure(
        as.matrix(arguments$data),
        dimnames = list(Prediction = names(arguments$data), Reference = names(arguments$data))))
    arguments$prevalence <- unlist(arguments$prevalence)
    result <- do.call(caret::confusionMatrix, arguments)
    list(table = c(result$table), overall = result$overall, byClass = result$byClass,
         text = paste(trimws(capture.output(result), "right"), collapse = "\\n"))
})"""
TRAINED = """function(method, norm) {
    set.seed(1)
    control <- caret::trainControl(method, number = 7)
    model <- caret::train(iris[1:2], iris$Species, "lda", trControl = control)
    result <- caret::confusionMatrix(model, norm)
    list(cells = unname(as.matrix(model$resampledCM[paste0("cell", 1:9)])),
         table = c(result$table), title = result$text,
         text = paste(trimws(capture.output(result), "right"), collapse = "\\n"))
}"""


def random_call(seed):
    pick, draws = random.Random(seed), np.random.RandomState(seed)
    size = pick.choice([2, 2, 2, 3, 4, 8])
    levels = [letter * pick.randint(1, 12) for letter in pick.sample("abcdefgh", size)]
    call = {"mode": pick.choice(["sens_spec", "prec_recall", "everything"])}
    if size == 2:
        call["positive"] = pick.choice(levels)
    if pick.random() < 0.2:
        shares = dict(zip(sorted(levels), draws.dirichlet([1] * size).tolist(), strict=True))
        call["prevalence"] = pick.random() if size == 2 else shares
    rates = draws.gamma(1, pick.choice([1, 5, 40, 3000]), (size, size))
    counts = draws.poisson(rates * (1 + np.eye(size) * pick.choice([0, 1, 5])))
    counts[0, 0] += not counts.any()
    if counts.sum() > 500:
        return call | {"data": pd.DataFrame(counts, levels, levels)}
    pred, obs = np.divmod(np.arange(size * size).repeat(counts.ravel()), size)
    return call | {
        "data": pd.Categorical.from_codes([*pred, -1, 0], levels),
        "reference": pd.Categorical.from_codes([*obs, 0, -1], levels),
        "dnn": pick.choice([["Prediction", "Reference"], ["P", "The truth"]]),
    }


def assert_carets(ours, theirs):
    assert_close(ours.table.to_numpy().ravel("F"), theirs["table"])
    for part in ("overall", "byClass"):
        assert_close(getattr(ours, part), theirs[part])
        assert list(map(list, getattr(ours, part).axes)) == list(map(list, theirs[part].axes))
    assert str(ours) == theirs["text"][0].rstrip()


def test_random_calls_give_carets_statistics_and_printout(r):
    calls = [random_call(seed) for seed in range(150)]
    for call, theirs in zip(calls, r(CONFUSION, calls), strict=True):
        assert_carets(confusionMatrix(**call), theirs)


@pytest.mark.parametrize(
    "counts",
    [
        [[5, 0], [0, 0]],
        [[0, 3], [2, 0]],
        [[0, 0], [4, 3]],
        [[2100, 0], [0, 1700]],
        [[900, 10], [10, 900]],
        [[3, 2], [2, 4]],
        [[1.5, 2], [3, 4.25]],
        [[10, 3, 1], [2, 12, 4], [0, 0, 0]],
    ],
    ids=str,
)
def test_edge_tables_are_carets(r, counts):
    levels = list("xyz"[: len(counts)])
    call = {"data": pd.DataFrame(counts, levels, levels), "mode": "everything"}
    assert_carets(confusionMatrix(**call), r(CONFUSION, [call])[0])


@pytest.mark.parametrize(
    ("pred", "obs"),
    [
        (["b", "B", "a", "a"], ["a", "B", "B", "a"]),
        ([True, True, True], [False, True, True]),
        ([10, 2, 2], [2.0, 2.0, 10.0]),
    ],
    ids=["text", "booleans", "numbers"],
)
def test_plain_vectors_are_factors_with_the_levels_of_both(r, pred, obs):
    code = """function(pred, obs) {
        both <- levels(factor(c(pred, obs)))
        list(data = factor(pred, both), reference = factor(obs, both))}"""
    assert_carets(confusionMatrix(pred, obs), r(CONFUSION, [r(code, pred, obs)])[0])


def test_the_references_level_order_rules(r):
    pred, obs = pd.Categorical(list("aab")), pd.Categorical(list("abb"), ["b", "a"])
    theirs = r(CONFUSION, [{"data": pred, "reference": obs}])[0]

    assert_carets(confusionMatrix(pred, obs), theirs)
    assert_carets(confusionMatrix(list(pred), obs), theirs)
    assert_carets(confusionMatrix(pred.reorder_categories(["b", "a"]), list(obs)), theirs)


def test_positive_may_be_spelt_either_way_and_follow_a_table():
    pred, obs = [True, False, True], [True, False, False]
    crossed = pd.crosstab(pd.Series(pred, name="said"), pd.Series(obs, name="was"))

    for result in (confusionMatrix(pred, obs, True), confusionMatrix(crossed, "TRUE")):
        assert (result.positive, result.byClass["Sensitivity"]) == (True, 1)
    assert (result.table.index.name, result.table.columns.name) == ("said", "was")
    assert confusionMatrix([[3, 1], [2, 4]]).table.index.tolist() == ["A", "B"]
    assert str(pickle.loads(pickle.dumps(result))) == str(result)


def test_positive_among_many_classes_warns():
    with pytest.warns(CaretWarning, match="`positive` is ignored"):
        confusionMatrix(list("abc"), list("abc"), "b")


@pytest.mark.parametrize(
    ("method", "norm"),
    [("cv", "overall"), ("boot", "overall"), ("boot", "average"), ("cv", "none")],
)
def test_a_trained_models_matrix_is_carets(r, method, norm):
    theirs = r(TRAINED, method, norm)
    counts = np.asarray(theirs["cells"], np.int64).reshape(7, 3, 3).transpose(0, 2, 1)
    description = theirs["title"][0].removesuffix(" Confusion Matrix")
    levels = ("setosa", "versicolor", "virginica")
    model = SimpleNamespace(resampled_confusion=lambda: (counts, levels, description))

    for ours in (confusionMatrix(model, norm), confusionMatrix(model, norm=norm)):
        assert_close(ours.table.to_numpy().ravel("F"), theirs["table"])
        assert str(ours) == theirs["text"][0].rstrip()


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (([0.2, 0.7], [0, 1]), {}, "Turn probabilities into classes"),
        (([0, 1], [21.5, 33.0]), {}, "`reference` must hold classes"),
        ((np.arange(1e5), np.arange(1e5)), {}, "at most 5,000 classes"),
        (([True, False], [1, 0]), {}, "same labels"),
        ((["a", "c"], pd.Categorical(["a", "b"])), {}, "also holds 'c'"),
        ((["a", "a"], ["a", "a"]), {}, "at least 2 classes"),
        ((["a", None], [None, "b"]), {}, "a complete pair"),
        ((["a", "b"], ["a"]), {}, "has 2 for 1 rows"),
        ((["a", "b"],), {}, "`reference` must hold the observed"),
        (([[1, 2, 3], [4, 5, 6]],), {}, "square table"),
        (([[1, -2], [3, 4]],), {}, "negative or missing"),
        (([[0, 0], [0, 0]],), {}, "a complete pair"),
        ((pd.DataFrame(np.eye(2), ["a", "b"], ["b", "a"]),), {}, "same order"),
        ((["no", "yes"], ["no", "yes"]), {"positive": "Yes"}, "Did you mean 'yes'"),
        ((np.eye(2),), {"prevalence": 2}, "`prevalence` must be a number"),
        ((np.eye(3),), {"prevalence": [0.2, 0.3, 0.5]}, "a dict with a share"),
        ((np.eye(2),), {"mode": "all"}, "`mode` must be one of"),
        ((np.eye(2),), {"dnn": "ab"}, "two titles"),
        ((np.eye(2),), {"norm": "none"}, "only when `data` is a trained model"),
    ],
)
def test_bad_input_is_refused(arguments, options, message):
    with pytest.raises(InputError, match=message):
        confusionMatrix(*arguments, **options)
