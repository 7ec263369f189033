"""Settings that cut across the methods, each against caret."""

import numpy as np
import pandas as pd
import pytest

from pycaretfolds import Stream, train, trainControl
from pycaretfolds.formula.contrasts import polynomial_contrasts
from pycaretfolds.models.registry import METHODS, model_class
from support.checks import assert_close
from support.datasets import dataset
from support.r_arithmetic import needs_reference_exp
from support.train_parity import train_both

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")

PIMA = dataset("PimaIndiansDiabetes")[:200]
GAPPY = PIMA.assign(insulin=PIMA["insulin"].replace(0, np.nan))
CLASSIFIERS = [name for name in METHODS if "classification" in model_class(name).tasks]
FEW_ROUNDS = {
    **{"nrounds": [5, 15], "max_depth": [1, 3], "eta": 0.3, "gamma": 0},
    **{"colsample_bytree": 0.6, "min_child_weight": 1, "subsample": 0.5},
}


def options(method):
    return {
        "rf": {"ntree": 10},
        "ranger": {"num_trees": 10},
        "gbm": {"verbose": False},
        "xgbTree": {"tuneGrid": FEW_ROUNDS, "verbosity": 0, "nthread": 1},
    }.get(method, {})


@pytest.mark.parametrize("method", METHODS)
def test_imputing_inside_each_resample(r, method):
    formula = "diabetes ~ ." if method in CLASSIFIERS else "mass ~ ."
    both = train_both(
        r,
        formula,
        GAPPY,
        method,
        preProcess="medianImpute",
        na_action="na.pass",
        tuneLength=2,
        **options(method),
    )
    both.assert_same()


@pytest.mark.parametrize("method", CLASSIFIERS)
@pytest.mark.parametrize(
    "control",
    [
        {"method": "cv", "number": 3, "sampling": "up"},
        {"method": "boot632", "number": 3, "selectionFunction": "oneSE"},
        {"method": "LOOCV"},
    ],
    ids=lambda control: control["method"],
)
def test_other_schemes(r, method, control):
    data = PIMA[:60] if control["method"] == "LOOCV" else PIMA
    both = train_both(
        r,
        "diabetes ~ .",
        data,
        method,
        control=control,
        tuneLength=2,
        newdata=PIMA[-9:],
        **options(method),
    )
    both.assert_same()


@pytest.mark.parametrize("method", ["knn", "rpart", "gbm"])
def test_ties_among_ordered_factors(r, request, method):
    ours, theirs = polynomial_contrasts(10).T, r("function() unname(contr.poly(10))")
    if request.node.get_closest_marker("live") and (ours != theirs).any():
        pytest.skip("this R's BLAS rounds the contrasts differently from the recorded one")
    data = dataset("BreastCancer").iloc[:300, [1, 2, 3, 10]]
    train_both(r, "Class ~ .", data, method, **options(method)).assert_same()


def trees_on_components(r):
    arguments = {"control": {"number": 12}, "preProcess": "pca", "tuneLength": 2}
    return train_both(r, "y ~ .", dataset("UScrime"), "gbm", verbose=False, **arguments)


@pytest.mark.xfail(
    raises=AssertionError,
    strict=False,
    reason="ties follow the last bits of the components, which vary with the processor",
)
def test_trees_on_principal_components_of_repeated_rows(r):
    trees_on_components(r).assert_same()


def test_trees_on_principal_components_score_within_two_percent(r):
    ours, theirs = (table["RMSE"] for table in trees_on_components(r).tables("results"))
    assert_close(ours, theirs, 0.02)


PRINTING = {
    "gbm": {"keep_data": False},
    "glmnet": {"trace_it": 1},
    "multinom": {"Hess": True, "model": True},
    "rf": {"do_trace": 10, "keep_inbag": True},
    "rpart": {"model": True},
}


@pytest.mark.parametrize("method", METHODS)
def test_arguments_that_only_steer_rs_printing_change_nothing(method, capsys):
    formula = "diabetes ~ ." if method in CLASSIFIERS else "mass ~ ."
    shared = {"trControl": trainControl("cv", 2), "tuneLength": 1, "seed": 1}
    plain = train(formula, PIMA, method, **shared)
    noisy = train(
        formula, PIMA, method, verbose=1, trace=True, **PRINTING.get(method, {}), **shared
    )

    assert noisy.results.equals(plain.results)
    assert not capsys.readouterr().out
    with pytest.raises(TypeError, match="Did you mean 'verbose'"):
        train(formula, PIMA, method, verbos=False)


def test_an_aliased_column_stays_out_of_a_separated_glm(r):
    data, control = dataset("GermanCredit").iloc[:300, :30], {"method": "cv", "number": 4}
    train_both(r, "Class ~ .", data, "glm", control=control, seed=1466).assert_same()


def test_a_glm_that_diverges_depends_on_rounding_in_r_too(r):
    code = """function(d) {
        deviances <- function(rows) sapply(list(rows, rev(rows)), function(order)
            glm(Class ~ ., binomial, d[order, ])$deviance)
        set.seed(1)
        sapply(createResample(d$Class, 40), deviances)
    }"""
    forwards, backwards = r(code, dataset("GermanCredit").iloc[600:800]).to_numpy()
    assert np.abs(forwards - backwards).max() > 1


@pytest.mark.parametrize("method", ["knn", "lda", "qda", "multinom", "nnet", "treebag", "ranger"])
def test_predicting_tied_rows_draws_what_r_draws_for_each_type(r, method):
    rng = np.random.default_rng(0)
    table, new = (pd.DataFrame(rng.integers(0, 4, (n, 3)), columns=list("abc")) for n in (90, 40))
    classes = (table["a"] + rng.integers(0, 3, 90)) // 2
    # Far out, one class takes all, and the other two tie at zero.
    table, new = table.assign(y=pd.Categorical.from_codes(classes, list("pqr"))), new * 9 - 9
    table["a"] *= 1 + table["y"].cat.codes
    chosen = {
        "nnet": {"tuneGrid": pd.DataFrame({"size": [3], "decay": [0.0]})},
        "treebag": {"nbagg": 4},
        "ranger": {"num_trees": 4},
    }.get(method, {})
    code = """function(table, new, method, chosen) {
        control <- trainControl("none", classProbs = TRUE)
        names(chosen) <- sub("_", ".", names(chosen))
        set.seed(1)
        fit <- do.call(train, c(list(y ~ ., table, method = method, trControl = control), chosen))
        sapply(c("raw", "prob"), function(type) {set.seed(2); predict(fit, new, type); runif(1)})
    }"""
    control = trainControl("none", classProbs=True)
    fit = train("y ~ .", table, method, trControl=control, seed=1, **chosen)
    after = {}
    for type in ("raw", "prob"):
        fit.predict(new, type, seed=(stream := Stream(2)))
        after[type] = stream.uniforms(1)[0]

    needs_reference_exp(r)
    assert after == r(code, table, new, method, chosen).to_dict()
    assert after["raw"] != Stream(2).uniforms(1)[0]
