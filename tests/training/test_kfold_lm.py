"""kfoldLM against the loop that R users write."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from statsmodels.regression.linear_model import RegressionResultsWrapper

from pycaretfolds import CaretWarning, InputError, Stream, kfoldLM, set_seed
from support.checks import assert_close
from support.datasets import dataset

LOOP = """function(formula, data, k, repeats, w) {
    library(splines)
    formula <- as.formula(formula)
    y <- as.numeric(eval(formula[[2]], data))
    set.seed(1)
    folds <- if (repeats == 1) createFolds(y, k) else
        lapply(createMultiFolds(y, k, repeats), function(rows) seq_along(y)[-rows])
    fits <- lapply(folds, function(fold)
        do.call(lm, list(formula, data[-fold, ], weights = w[-fold])))
    preds <- Map(function(fit, fold) unname(predict(fit, data[fold, ])), fits, folds)
    scores <- Map(function(fit, fold, pred) {
        obs <- y[fold][!is.na(pred)]
        caret <- postResample(pred, y[fold])
        traditional <- 1 - sum((obs - na.omit(pred))^2) / sum((obs - mean(obs))^2)
        if (!is.finite(traditional)) traditional <- NA
        c(summary(fit)$r.squared, caret[1:2], traditional, caret[3])
    }, fits, folds, preds)
    first <- summary(fits[[1]])
    list(names = names(folds), scores = unname(do.call(rbind, scores)), after = runif(1),
         pred = unlist(preds, use.names = FALSE), rows = unlist(folds, use.names = FALSE),
         first = coef(first), fit = c(first$sigma, first$df[2]))
}"""
CARS, TIPS = dataset("mtcars"), dataset("tips")
STEP = np.arange(60.0)
NOISE = np.random.RandomState(1).normal(size=60)


def timestamps(span, unit=1):
    return pd.DataFrame({"y": STEP / 20 + NOISE, "t": (1.7e9 + STEP * span / 60) * unit})


CASES = {
    "boston": ("medv ~ .", dataset("BostonHousing"), {}),
    "repeats": ("mpg ~ wt + hp", CARS, {"repeats": 3}),
    "leave one out": ("mpg ~ wt + hp", CARS, {"k": 32}),
    "factors": ("tip ~ total_bill * sex + day", TIPS, {}),
    "log response": ("log(mpg) ~ wt + I(wt^2)", CARS, {}),
    "logical response": ("I(mpg > 20) ~ wt", CARS, {"k": 32}),
    "no intercept": ("mpg ~ 0 + factor(cyl)", CARS, {}),
    "through the origin": ("mpg ~ hp - 1", CARS, {"k": 32}),
    "intercept only": ("mpg ~ 1", CARS, {}),
    "no terms": ("mpg ~ 0", CARS, {}),
    "offset": ("mpg ~ hp + offset(wt)", CARS, {}),
    "weights": ("mpg ~ wt + hp", CARS, {"weights": np.arange(32) % 4 * 0.5}),
    "weights, one out": ("mpg ~ wt + hp", CARS, {"weights": np.arange(32) % 4 * 0.5, "k": 32}),
    "spline": ("mpg ~ ns(hp, 3)", CARS, {}),
    "orthogonal polynomial": ("mpg ~ poly(hp, 3) + scale(wt)", CARS, {}),
    "missing predictors": ("Temp ~ .", dataset("airquality"), {}),
    "missing, one out": ("Temp ~ Ozone", dataset("airquality")[:30], {"k": 30}),
    "aliased": ("mpg ~ wt + I(2 * wt) + hp + I(hp + wt) + I(0 * hp)", CARS, {}),
    "aliased, one out": ("mpg ~ wt + I(2 * wt) + hp", CARS, {"k": 32}),
    "aliased in one fold": ("mpg ~ wt + I(hp == 335) + I(wt + (carb == 6))", CARS, {}),
    "more columns than rows": ("octane ~ .", dataset("gasoline").iloc[:20, ::12], {}),
    "longley": ("Employed ~ .", dataset("longley"), {"k": 4}),
    "longley, one out": ("Employed ~ .", dataset("longley"), {"k": 16}),
    "raw degree 4": ("mpg ~ poly(hp, 4, raw = TRUE)", CARS, {}),
    "raw degree 6": ("mpg ~ poly(hp, 6, raw = TRUE)", CARS, {}),
    "a year of seconds": ("y ~ t", timestamps(3e7), {}),
    "an hour of seconds": ("y ~ t", timestamps(3600), {}),
    "five minutes of seconds": ("y ~ t", timestamps(300), {}),
    "a year of nanoseconds": ("y ~ t", timestamps(3e7, 1e9), {}),
    "tiny units": ("y ~ t", timestamps(3e7, 1e-200), {}),
    "huge units": ("y ~ t", timestamps(3e7, 1e200), {}),
    "an outlier": ("y ~ t", pd.DataFrame({"y": NOISE, "t": np.r_[1e9, STEP[1:]]}), {}),
}


@pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")
@pytest.mark.parametrize("case", CASES)
def test_both_engines_equal_rs_loop(r, case):
    formula, data, options = CASES[case]
    options = {"k": 5, "repeats": 1, "weights": None} | options
    theirs = r(LOOP, formula, data, *options.values())

    for engine in ("auto", "statsmodels"):
        stream = Stream(1)
        fit = kfoldLM(data, formula=formula, engine=engine, seed=stream, **options)

        assert fit.resample["Resample"].tolist() == theirs["names"].tolist()
        assert (fit.pred["rowIndex"] + 1).tolist() == theirs["rows"].tolist()
        assert_close(fit.pred["pred"], theirs["pred"])
        assert_close(fit.resample.drop(columns="Resample"), theirs["scores"])
        assert stream.uniforms(1) == theirs["after"]


@pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")
@pytest.mark.parametrize(
    "case",
    [
        "factors",
        "weights",
        "aliased",
        "spline",
        "longley",
        "no intercept",
        "raw degree 6",
        "a year of nanoseconds",
        "missing predictors",
    ],
)
def test_fold_models_are_statsmodels_results_with_rs_table(r, case):
    formula, data, options = CASES[case]
    options = {"k": 5, "repeats": 1, "weights": None} | options
    theirs = r(LOOP, formula, data, *options.values())
    model = kfoldLM(data, formula=formula, seed=1, **options).models["Fold1"]

    assert isinstance(model, RegressionResultsWrapper)
    assert list(model.params.index) == list(theirs["first"].index)
    assert_close(np.c_[model.params, model.bse, model.tvalues, model.pvalues], theirs["first"])
    assert_close([np.sqrt(model.scale), model.df_resid], theirs["fit"])
    assert_close(model.rsquared, theirs["scores"][0, 0])
    assert "R-squared" in str(model.summary())


def test_boston():
    set_seed(42)
    results = kfoldLM(dataset("BostonHousing"), 5, "medv ~ .").results.iloc[0]

    assert_close(
        results[["TrainRsquared", "RMSE", "Rsquared", "MAE", "RsquaredTraditional"]],
        [0.742935724295, 4.829304830401, 0.729999687532, 3.387027587288, 0.719411858355],
    )


def test_a_tutorials_helper_that_regresses_the_first_column():
    fit = kfoldLM(dataset("BostonHousing"), 5, strata="medv", seed=42)

    assert_close(
        fit.results[["TrainRsquared", "TrainRsquaredSD"]], [[0.459494340833244, 0.0183512561588439]]
    )
    assert str(fit).startswith("crim ~ .\n")


def test_pooled_leave_one_out_is_carets():
    pooled = kfoldLM(CARS, 32, "mpg ~ wt + hp").pooled.round(4)
    assert (pooled["RMSE"].item(), pooled["Rsquared"].item()) == (2.7755, 0.7830)


def test_a_level_that_a_training_fold_lacks_is_treated_as_caret_does():
    data = {"y": [1, 2, 4, 5, 9, 10], "g": list("aabbcc")}
    with pytest.warns(CaretWarning) as caught:
        fit = kfoldLM(data, folds=[1, 1, 2, 2, 3, 3])

    assert_close(fit.pred["pred"], [9.5, 9.5, 1.5, 1.5, 1.5, 1.5])
    assert any("'Fold3': The training rows lack level 'c' of 'g'" in str(w.message) for w in caught)


def test_the_printout_keeps_training_and_held_out_apart():
    fit = kfoldLM(dataset("airquality"), 5, "Temp ~ .", seed=1)
    heading, held_out, training = str(fit).split("\n\n")

    assert "153 rows (42 with missing predictors, not fitted or scored)" in heading
    assert held_out.startswith("On held-out rows")
    assert "TrainRsquared" not in held_out
    assert training.startswith("On training rows")


def test_the_result_pickles_and_outlives_edits_to_the_data():
    data = CARS.copy()
    fit, untouched = kfoldLM(data, 4, seed=1), kfoldLM(CARS, 4, seed=1)
    data.iloc[:, :] = 0.0

    for kept in (fit, pickle.loads(pickle.dumps(fit))):
        pd.testing.assert_series_equal(kept.finalModel.params, untouched.finalModel.params)
        pd.testing.assert_frame_equal(kept.pred, untouched.pred)


@pytest.mark.parametrize(
    "convert",
    [
        lambda data: data.set_axis(data.index[::-1]),
        lambda data: data.convert_dtypes(),
        lambda data: data.convert_dtypes(dtype_backend="pyarrow"),
        lambda data: data.to_dict("list"),
        lambda data: pl.DataFrame(data.to_dict("list")),
    ],
)
def test_the_container_does_not_matter(convert):
    data = TIPS.astype(dict.fromkeys(["sex", "smoker", "day", "time"], str))
    assert_close(kfoldLM(convert(data), seed=1).results, kfoldLM(data, seed=1).results)


def test_a_constant_response_has_no_training_rsquared():
    assert kfoldLM(CARS.assign(mpg=3.0), 4, "mpg ~ wt").resample["TrainRsquared"].isna().all()


def test_a_warning_per_row_is_cut_short():
    data = {"y": NOISE, "g": [*"ab" * 15, *map(str, range(30))]}
    with pytest.warns(CaretWarning) as caught:
        kfoldLM(data, 60)

    assert len(caught) == 21
    assert "more warnings" in str(caught[-1].message)


@pytest.mark.parametrize("rows", [100, 100_000])
def test_an_edit_to_a_shared_array_never_changes_the_models(rows):
    values = np.random.RandomState(0).normal(size=(rows, 3))
    expected = kfoldLM(pd.DataFrame(values.copy()), 3).finalModel.params
    fit = kfoldLM(pd.DataFrame(values, copy=False), 3)
    values[rows // 2, 1] += 100
    try:
        found = fit.finalModel.params
    except InputError as error:
        found = str(error)
    assert "has been edited" in found if isinstance(found, str) else found.equals(expected)
