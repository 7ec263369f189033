"""The splitters, draws and metrics take R's arguments: by name, by position and as vectors."""

import inspect

import numpy as np
import pandas as pd
import pytest

import pycaretfolds as pcf
from support.checks import assert_close

pytestmark = pytest.mark.filterwarnings("ignore:.*values are missing")

FUNCTIONS = [
    *("createFolds", "createMultiFolds", "createDataPartition", "createResample"),
    *("createTimeSlices", "groupKFold", "upSample", "downSample", "runif", "rnorm", "sample"),
    *("postResample", "RMSE", "MAE", "R2", "defaultSummary", "twoClassSummary", "mnLogLoss"),
    "confusionMatrix",
]
# R works these defaults out from the other arguments, or leaves them missing. Ours are None.
WORKED_OUT = {"groups", "size", "reference"}
X, CLASSES = pd.DataFrame({"row": range(7), "Class": 1.0}), pd.Categorical(list("abbabbb"))


def in_r(default):
    if default is inspect.Parameter.empty:
        return ""
    if isinstance(default, tuple):
        return f"c({', '.join(map(in_r, default))})"
    if isinstance(default, str):
        return f'"{default}"'
    return "NULL" if default is None else str(default).upper()


@pytest.mark.parametrize("name", FUNCTIONS)
def test_names_order_and_defaults_are_rs(r, name):
    code = """function(name) {
        method <- getS3method(name, "default", optional = TRUE)
        vapply(formals(if (is.null(method)) name else method), deparse1, "")
    }"""
    theirs = {key.replace(".", "_"): text for key, text in r(code, name).items() if key != "..."}
    parameters = inspect.signature(getattr(pcf, name)).parameters.values()
    ours = {p.name: in_r(p.default) for p in parameters if p.kind is not p.KEYWORD_ONLY}
    worked_out = {"k"} if name == "groupKFold" else WORKED_OUT & set(theirs)

    assert list(ours) == list(theirs)
    assert ours == theirs | dict.fromkeys(worked_out, "NULL")


@pytest.mark.parametrize("name", ["upSample", "downSample"])
def test_the_third_argument_of_balancing_is_list(r, name):
    code = f"function(x, y) {{set.seed(1); list({name}(x, y, TRUE), {name}(x, y, FALSE, 'to'))}}"
    apart, together = r(code, X, CLASSES)
    pcf.set_seed(1)
    first, second = (getattr(pcf, name)(X, CLASSES, *rest) for rest in ([True], [False, "to"]))

    assert list(first) == list(apart)
    assert first["x"].to_dict("list") == apart["x"].to_dict("list")
    assert first["y"].tolist() == list(apart["y"])
    assert second.to_dict("list") == together.to_dict("list")


DRAWS = {
    "one mean each": ("rnorm", 4, [1.0, 2, 3, 4], 2),
    "recycled": ("rnorm", 7, [0.0, 10], [1.0, 2, 3]),
    "longer than n": ("rnorm", 2, pd.Series([5, 6, 7]), 1),
    "no spread": ("rnorm", 5, 1, np.array([1.0, 0])),
    "no spread at all": ("rnorm", 3, [1.0, 2], 0),
    "a missing mean": ("rnorm", 4, [1, np.nan], 1),
    "a missing sd": ("rnorm", 4, 1, [np.nan, 2]),
    "booleans": ("rnorm", 3, [True, False], 1),
    "a vector as n": ("rnorm", [9, 9, 9], 0, 1),
    "one number as n": ("rnorm", [3], 0, 1),
    "none": ("rnorm", 0, [1.0, 2], 1),
    "bounds": ("runif", 7, [0.1, -3], [1.0, 2.7, 30]),
    "equal bounds": ("runif", 5, [0.0, 1], 1),
    "a missing bound": ("runif", 4, 0, [np.nan, 2]),
}


@pytest.mark.parametrize("case", DRAWS)
def test_vectors_of_parameters_are_recycled(r, case):
    name, *arguments = DRAWS[case]
    code = f"function(...) {{set.seed(1); c(suppressWarnings({name}(...)), runif(1))}}"
    pcf.set_seed(1)
    ours = [*getattr(pcf, name)(*arguments), *pcf.runif(1)]

    np.testing.assert_array_equal(ours, r(code, *arguments))


def test_missing_parameters_are_warned_of():
    with pytest.warns(pcf.CaretWarning, match="2 of the 4 values are missing"):
        pcf.rnorm(4, [1, None])


def test_a_table_is_followed_by_positive_prevalence_and_mode(r):
    code = """function(counts) {
        found <- confusionMatrix(as.table(counts), "B", 0.25, "everything")
        found[c("positive", "mode", "byClass")]
    }"""
    counts = np.array([[9, 2], [4, 7]])
    theirs, ours = r(code, counts), pcf.confusionMatrix(counts, "B", 0.25, "everything")

    assert (ours.positive, ours.mode) == (theirs["positive"][0], theirs["mode"][0])
    assert_close(ours.byClass, theirs["byClass"])
    assert pcf.confusionMatrix(pd.DataFrame(counts), 1).positive == 1


def test_a_model_is_followed_by_norm_and_dnn():
    data = {"y": list("ab") * 6, "x": np.arange(12) % 5}
    fit = pcf.train("y ~ x", data, "lda", trControl=pcf.trainControl("cv", 2))
    table = pcf.confusionMatrix(fit, "none", ["Guess", "Truth"]).table

    assert (table.index.name, table.columns.name, table.sum().sum()) == ("Guess", "Truth", 12)


@pytest.mark.parametrize("n_rows", [10, 6000])
@pytest.mark.parametrize(
    "call",
    [
        lambda p, y: pcf.confusionMatrix(p["no"], y),
        lambda p, y: pcf.confusionMatrix(y, p["no"].to_numpy()),
        lambda p, y: pcf.confusionMatrix(p[["no"]], y),
        lambda p, y: pcf.confusionMatrix(p, y),
        lambda p, y: pcf.confusionMatrix(p.to_numpy(), y),
        lambda p, y: pcf.confusionMatrix(p),
        lambda p, y: pcf.postResample(p, y),
    ],
)
def test_probabilities_given_for_classes_are_named(call, n_rows):
    chances = pcf.runif(n_rows)
    table = pd.DataFrame({"no": chances, "yes": 1 - chances})
    with pytest.raises(pcf.InputError, match="it (holds|is a table of class) probabilities"):
        call(table, pd.Categorical(np.where(chances > 0.5, "no", "yes")))


@pytest.mark.live
@pytest.mark.parametrize(
    "call",
    [
        (pcf.upSample, X, CLASSES, True),
        (pcf.downSample, X, CLASSES, False, "to"),
        (pcf.rnorm, 5, [1, 2], [1, 0, 3]),
        (pcf.sample, range(9), 4),
        (pcf.sample, range(1, 9), 4),
        (pcf.sample, np.arange(9), 4),
        (pcf.sample, pd.Index([4, 9, 2])),
        (pcf.confusionMatrix, np.array([[9, 2], [4, 7]]), "B", 0.25, "everything"),
    ],
    ids=lambda call: call[0].__name__,
)
def test_the_twins_take_the_same_arguments(call):
    import r_compat

    assert r_compat.verify(*call)
