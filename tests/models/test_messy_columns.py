"""Dates, aliased columns, gaps and scarce levels, from training through to new rows."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from pycaretfolds import CaretWarning, InputError, kfoldLM, train, trainControl
from pycaretfolds.core.tolerances import EXACT, LOST_DIGITS
from support.checks import assert_close
from support.train_parity import train_both

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")

ROWS = 60
CV = {"method": "cv", "number": 3, "savePredictions": "all"}


def table():
    draws = np.random.RandomState(3)
    x = pd.DataFrame(draws.randn(ROWS, 3).round(3), columns=["a", "b", "c"])
    return x, (x["a"] - x["b"] + draws.randn(ROWS).round(3)).rename("y")


def classes_of(y):
    return pd.cut(y, [-np.inf, 0.4, np.inf], labels=["low", "high"], ordered=False)


def dates(kind):
    days = np.datetime64("2021-03-01") + np.random.RandomState(4).randint(0, 700, ROWS)
    return days.astype(object) if kind == "date" else pd.to_datetime(days)


def with_gaps(column, rows=(2, 11, 30, 47)):
    return column.mask(column.index.isin(rows))


@pytest.mark.parametrize("method", ["lm", "glm"])
@pytest.mark.parametrize("kind", ["date", "timestamp"])
def test_preprocessing_passes_over_a_date_in_x(r, method, kind):
    x, y = table()
    x["when"] = dates(kind)
    train_both(r, (x, y), None, method, control=CV, preProcess="pca", newdata=x[:5]).assert_same()


@pytest.mark.parametrize("kind", ["date", "timestamp"])
def test_rpart_cuts_a_date_in_x_as_a_number(r, kind):
    x, y = table()
    x["when"] = dates(kind)
    y += 3 * (x["when"].rank() > 25)
    x["when"] = with_gaps(x["when"])
    both = train_both(r, (x, y), None, "rpart", control=CV, preProcess="center", newdata=x[:15])
    both.assert_same()
    with pytest.raises(InputError, match="when"):
        both.ours.predict(x.assign(when=1.0))


@pytest.mark.parametrize("method", ["lm", "glm"])
def test_a_gap_in_an_aliased_column_costs_no_prediction(r, method):
    x, y = table()
    x["copy"] = with_gaps(x["a"])
    both = train_both(r, (x, y), None, method, control=CV, newdata=x[:15])
    both.assert_same()
    assert both.ours.pred["pred"].notna().all()


LOOP = """function(formula, data, k) {
    set.seed(1)
    pred <- numeric(nrow(data))
    for (fold in createFolds(data$y, k))
        pred[fold] <- predict(lm(as.formula(formula), data[-fold, ]), data[fold, ])
    pred
}"""


@pytest.mark.parametrize("engine", ["auto", "statsmodels"])
@pytest.mark.parametrize("k", [4, ROWS])
@pytest.mark.parametrize("formula", ["y ~ .", "y ~ . - copy"])
def test_kfoldlm_scores_a_row_that_misses_only_what_has_no_coefficient(r, formula, k, engine):
    x, y = table()
    data = x.assign(b=with_gaps(x["b"], [2, 5]), copy=with_gaps(x["a"]), y=y)
    found = kfoldLM(data, k, formula, engine=engine, seed=1)
    assert_close(found.pred.sort_values("rowIndex")["pred"], r(LOOP, formula, data, k))
    assert "(5 with missing predictors, not fitted)" in str(found)


@pytest.mark.live
@pytest.mark.parametrize("formula", ["y ~ .", "y ~ . - copy"])
def test_the_twin_scores_those_rows_too(formula):
    import r_compat

    x, y = table()
    data = x.assign(copy=with_gaps(x["a"]), g=["u", "v"] * 29 + ["w", "w"], y=y)
    data.loc[2, ["b", "g"]] = np.nan, "beside"
    ours, theirs = (call(data, 4, formula, seed=1) for call in (kfoldLM, r_compat.kfoldLM))
    assert_close(ours.pred["pred"], theirs.pred["pred"])


@pytest.mark.parametrize("gaps", [(2,), (2, 11)])
def test_a_level_that_reaches_no_fit_costs_the_resample_as_in_r(r, gaps):
    x, y = table()
    x["g"] = pd.Series(["u", "v"] * 30).mask(x.index.isin([2, 11]), "scarce")
    x["b"] = with_gaps(x["b"], gaps)
    both = train_both(r, (x, y), None, "lm", control={"method": "cv", "number": 5})
    both.assert_same()
    assert both.ours.failures["error"].str.contains("lack level 'scarce'").any()


def test_a_boolean_that_a_resample_never_sees_true_costs_nothing(r):
    x, y = table()
    x = x.assign(g=["u", "v"] * 30, flag=x.index == 7)
    train_both(r, (x, y), None, "lm", control=CV).assert_same()


@pytest.mark.parametrize("method", ["pls", "pcr"])
def test_component_models_leave_out_rows_with_gaps(r, method):
    x, y = table()
    x["b"] = with_gaps(x["b"])
    train_both(r, (x, y), None, method, control=CV, newdata=x[:5]).assert_same()


def test_component_models_say_when_no_row_is_complete():
    x, y = table()
    with pytest.raises(InputError, match="Every row has a missing predictor"):
        train(x.assign(b=np.nan), y, "pcr")


def test_gbms_probabilities_near_zero_round_as_rs(r):
    x, y = table()
    control = CV | {"classProbs": True, "summaryFunction": "mnLogLoss"}
    grid = {"n_trees": 1500, "interaction_depth": 2, "shrinkage": 0.6, "n_minobsinnode": 3}
    arguments = {"control": control, "tuneGrid": grid, "metric": "logLoss", "verbose": False}
    both = train_both(r, (x, classes_of(y)), None, "gbm", **arguments)
    both.assert_same()
    assert (both.ours.pred["high"] == 0).any()


@pytest.mark.parametrize(("method", "steps"), [("rpart", None), ("lm", "medianImpute")])
def test_a_new_level_beside_a_gap_is_refused_unless_the_row_is_left_out(r, method, steps):
    x, y = table()
    data = x.assign(g=["u", "v"] * 30, y=y)
    new = data[:3].assign(a=[np.nan, 1, 2], g=["novel", "u", "v"])
    code = """function(data, method, new) {
        fit <- train(y ~ ., data, method = method, trControl = trainControl("cv", 3))
        list(kept = length(predict(fit, new)),
             why = tryCatch(predict(fit, new, na.action = na.pass), error = conditionMessage))
    }"""
    theirs = r(code, data, method, new)
    fit = train("y ~ .", data, method, steps, trControl=trainControl("cv", 3))

    assert len(fit.predict(new)) == theirs["kept"][0]
    assert "new levels novel" in theirs["why"][0]
    with pytest.raises(InputError, match="new levels.*'novel'"):
        fit.predict(new, na_action="na.pass")


def test_new_rows_with_no_prediction_get_a_warning():
    x, y = table()
    fit = train(x, y, "knn", trControl=trainControl("cv", 3))
    with pytest.warns(CaretWarning, match=r"4 of 60 rows get no prediction \(first at position 2"):
        fit.predict(x.assign(b=with_gaps(x["b"])))


def test_new_columns_match_by_name_where_caret_takes_them_by_position(r):
    x, y = table()
    backwards = x.iloc[:9, ::-1]
    in_order, reversed_ = (
        train_both(r, (x, y), None, "knn", control=CV, newdata=new) for new in (x[:9], backwards)
    )
    assert_close(in_order.ours.predict(backwards), in_order.theirs["raw"])
    assert np.abs(reversed_.theirs["raw"] - in_order.theirs["raw"]).max() > 0.5


def test_one_new_row_with_a_gap_costs_only_its_own_prediction(r):
    x, y = table()
    new = x[:5].assign(b=with_gaps(x["b"]))
    whole, complete = (
        train_both(r, (x, classes_of(y)), None, "svmLinear", control=CV, newdata=rows)
        for rows in (new, new.dropna())
    )
    assert pd.isna(whole.theirs["raw"]).all()
    ours = whole.ours.predict(new)
    assert ours.isna().tolist() == [False, False, True, False, False]
    assert list(ours.dropna()) == list(complete.theirs["raw"])


def test_labels_in_x_are_refused_where_glmnet_turns_them_to_na(r):
    x, y = table()
    x["g"] = ["u", "v"] * 30
    code = """function(x, y) {
        fit <- train(x, y, "glmnet", trControl = trainControl("cv", 3))
        max(abs(fit$finalModel$beta["g", ]))
    }"""
    y += 5 * (x["g"] == "u")
    assert r(code, x, y) == 0
    with pytest.raises(InputError, match="needs numbers in `x`"):
        train(x, y, "glmnet")


def test_rpart_scores_text_as_r_scores_a_factor(r):
    x, y = table()
    text = x.assign(g=["rare"] + ["u", "v"] * 29 + ["u"])
    as_text, as_factor = (
        train_both(r, (one, y), None, "rpart", control=CV)
        for one in (text, text.astype({"g": "category"}))
    )
    assert as_text.theirs["resample"]["RMSE"].isna().sum() == 1
    as_text.theirs = as_factor.theirs
    as_text.assert_same()


def test_rf_keeps_the_meaning_of_text_where_r_renumbers_it(r):
    x, y = table()
    x["g"] = ["u", "v"] * 30
    y += 20 * (x["g"] == "v")
    only_v = x[x["g"] == "v"]
    arguments = {"control": CV, "tuneGrid": {"mtry": 4}, "ntree": 20, "newdata": only_v}
    both = train_both(r, (x, y), None, "rf", **arguments)

    assert both.theirs["raw"].max() < 10 < both.ours.predict(only_v).min()
    with pytest.raises(InputError, match="new levels"):
        both.ours.predict(x.assign(g="novel"))


def test_a_boolean_with_a_gap_keeps_its_type_through_imputation(r):
    x, y = table()
    x["flag"] = with_gaps((x["a"] > x["c"]).astype("boolean"))
    imputing, plain = (
        train_both(r, (x, y), None, "lm", **steps) for steps in ({"preProcess": "medianImpute"}, {})
    )
    assert imputing.theirs["resample"]["RMSE"].isna().any()
    assert_close(imputing.ours.results["RMSE"], plain.theirs["results"]["RMSE"])


def exact_pls(x, y, count):
    """Martens and Naes's fitted values, in rational arithmetic."""
    x, y = (np.vectorize(Fraction, otypes=[object])(part) for part in (x, y))
    x, left = x - x.sum(axis=0) / len(x), y - y.sum() / len(y)
    for _ in range(count):
        scores = x @ (x.T @ left)
        share = scores / (scores @ scores)
        x, left = x - np.outer(share, scores @ x), left - share * (scores @ left)
    return (y - left).astype(float)


def test_pls_keeps_its_digits_on_columns_of_very_different_sizes(r):
    x, y = (part[:20] for part in table())
    x = x.assign(d=x["a"] * x["b"], c=(x["c"] + 30) * 3e6)
    once = {"control": {"method": "none"}, "tuneGrid": {"ncomp": 3}, "newdata": x}
    both = train_both(r, (x, y), None, "pls", **once)

    assert_close(both.ours.predict(x), exact_pls(x, y, 3))
    assert 100 * EXACT < np.abs(both.ours.predict(x) - both.theirs["raw"]).max() < LOST_DIGITS
