"""Every fitted linear model is statsmodels results that predict by name, as R's models do."""

import io
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from statsmodels.genmod.generalized_linear_model import GLMResultsWrapper
from statsmodels.regression.linear_model import RegressionResultsWrapper
from statsmodels.stats.anova import anova_lm

import pycaretfolds as p
from support.checks import assert_close
from support.datasets import dataset

BOSTON = dataset("BostonHousing").astype({"chas": float})
CARS, TIPS = dataset("mtcars"), dataset("tips")
ONCE = p.trainControl("none")
X, Y = BOSTON.drop(columns="medv"), BOSTON["medv"]

MODELS = {
    "lm": lambda: p.lm("medv ~ .", BOSTON),
    "glm": lambda: p.glm("medv ~ .", data=BOSTON),
    "kfoldLM": lambda: p.kfoldLM(BOSTON, 5, "medv ~ .").finalModel,
    "train lm": lambda: p.train("medv ~ .", BOSTON, "lm", trControl=ONCE).finalModel,
    "train glm": lambda: p.train("medv ~ .", BOSTON, "glm", trControl=ONCE).finalModel,
    "train x y": lambda: p.train(X, Y, "lm", trControl=ONCE).finalModel,
}


@pytest.mark.parametrize("name", MODELS)
def test_a_table_is_read_by_name(r, name):
    theirs = r("function(d) unname(predict(lm(medv ~ ., d), d[1:2, ]))", BOSTON)
    assert theirs.round(3).tolist() == [30.004, 25.026]
    model = pickle.loads(pickle.dumps(MODELS[name]()))
    new = BOSTON[:2].set_axis(["first", "second"])
    matrix = p.model_matrix("medv ~ .", new)

    assert isinstance(model, GLMResultsWrapper if "glm" in name else RegressionResultsWrapper)
    for table in (new, new.iloc[:, ::-1], new.assign(extra="x"), matrix, matrix.iloc[:, ::-1]):
        for found in (model.predict(table), p.predict(model, table)):
            assert found.index.tolist() == ["first", "second"]
            assert_close(found, theirs)
        assert_close(model.get_prediction(table).predicted_mean, theirs)
    records = new.to_dict("records")
    for other in (matrix.to_numpy(), new.to_dict("list"), records, pl.DataFrame(records)):
        assert_close(model.predict(other), theirs)
    for one_row in (new.iloc[0], records[0], matrix.to_numpy()[0]):
        assert_close(model.predict(one_row), theirs[:1])
    assert "medv" in str(model.summary())
    assert "formula = medv ~ ." in str(model)
    assert_close(pickle.loads(pickle.dumps(model)).predict(new), theirs)


def test_each_folds_model_predicts_its_held_out_rows():
    fit = p.kfoldLM(TIPS, 4, "tip ~ ns(total_bill, 3) + day + offset(size / 9)", seed=1)
    for name, rows in fit.folds.items():
        held_out = fit.pred.loc[fit.pred["Resample"] == name, "pred"]
        assert_close(fit.models[name].predict(TIPS.iloc[rows]), held_out)
        assert_close(p.coef(p.update(fit.models[name])), p.coef(fit.models[name]))
    assert_close(fit.predict(TIPS), p.fitted(fit.finalModel))
    assert str(p.summary(fit)) == str(p.summary(p.lm(fit.formula, TIPS)))


def test_prediction_intervals_are_rs():
    bands = MODELS["kfoldLM"]().get_prediction(BOSTON[:1]).summary_frame()
    assert bands[["mean", "obs_ci_lower", "obs_ci_upper"]].round(2).to_numpy().tolist() == [
        [30.00, 20.60, 39.41]
    ]


def test_fitted_values_include_the_offset():
    model = p.kfoldLM(BOSTON, 5, "medv ~ lstat + offset(rm)").finalModel
    for fitted in (model.fittedvalues, model.predict(), model.get_prediction().predicted_mean):
        assert np.round(fitted[:2], 2).tolist() == [29.65, 25.79]
    assert_close(model.fittedvalues + model.resid, Y)

    matrix = p.model_matrix("~ lstat", BOSTON)
    assert_close(model.predict(matrix, offset=BOSTON["rm"]), model.fittedvalues)
    with pytest.raises(p.InputError, match="has an offset, which a model matrix lacks"):
        model.predict(matrix)


@pytest.mark.filterwarnings("ignore:Dropped")
@pytest.mark.parametrize("weights", [None, TIPS["size"] - 1])
def test_anova_lm_gives_rs_tables(r, weights):
    formula = "tip ~ total_bill * sex + day + I(2 * total_bill) + poly(size, 2)"
    code = """function(f, d, w) {
        fit <- do.call(lm, list(as.formula(f), d, weights = w))
        free <- do.call(lm, list(tip ~ total_bill * sex + day, d, weights = w))
        list(first = as.matrix(anova(fit)), second = as.matrix(car::Anova(free)))
    }"""
    theirs = r(code, formula, TIPS, weights)
    table = anova_lm(p.lm(formula, TIPS, weights=weights))
    assert table.index[:-1].tolist() == theirs["first"].index[:-1].tolist()
    assert_close(table, theirs["first"])
    free = p.lm("tip ~ total_bill * sex + day", TIPS, weights=weights)
    assert_close(anova_lm(free, typ=2), theirs["second"])
    assert free.wald_test_terms(scalar=True).table.index.tolist()[1:3] == ["total_bill", "sex"]


def test_robust_errors_and_influence(r):
    code = """function(d) {
        fit <- lm(mpg ~ wt + I(hp * 1e9) + offset(qsec), d)
        list(errors = sqrt(diag(car::hccm(lm(I(mpg - qsec) ~ wt + hp, d)))), fitted = fitted(fit),
             cooks = cooks.distance(fit), student = rstudent(fit))
    }"""
    theirs = r(code, CARS)
    model = p.lm("mpg ~ wt + I(hp * 1e9) + offset(qsec)", CARS)
    for robust in (model.get_robustcov_results("HC3"), model.model.fit(cov_type="HC3")):
        assert_close(robust.bse * [1, 1, 1e9], theirs["errors"])
        assert_close(robust.predict(CARS.iloc[:, ::-1]), theirs["fitted"])
    influence = model.get_influence()
    assert_close(influence.cooks_distance[0], theirs["cooks"])
    assert_close(influence.resid_studentized_external, theirs["student"])


def test_influence_with_weights():
    model = p.lm("mpg ~ wt", CARS, weights="carb - 1")
    assert_close(model.get_influence().cooks_distance[0], p.cooks_distance(model))


def test_a_model_of_unnamed_columns_reads_an_array_as_wide_by_position():
    array = BOSTON.to_numpy()
    expected = p.fitted(MODELS["lm"]())
    assert_close(p.lm("V14 ~ .", array).predict(array), expected)
    model = p.train(array[:, :13], Y, "lm", trControl=ONCE).finalModel
    for new in (array[:, :13], pd.DataFrame(array[:, :13]), np.c_[np.ones(506), array[:, :13]]):
        assert_close(model.predict(new), expected)


def test_coefficients_may_share_a_name(r):
    table = CARS.assign(g=CARS["am"].astype(int).astype(str), g1=CARS["wt"], Intercept=CARS["hp"])
    theirs = r("function(d) unname(as.matrix(anova(lm(mpg ~ g + g1 + Intercept, d))))", table)
    model = p.lm("mpg ~ g + g1 + Intercept", table)
    assert p.coef(model).index.tolist() == ["(Intercept)", "g1", "g1", "Intercept"]
    assert_close(anova_lm(model), theirs)
    assert_close(model.predict(table), p.fitted(model))


def test_a_glms_own_refit_predicts_by_name():
    model = p.glm("cbind(carb, 8 - carb) ~ wt + offset(am)", p.binomial, CARS)
    robust = model.model.fit(cov_type="HC0", start_params=model.params)
    assert_close(robust.predict(CARS.iloc[:, ::-1]), p.fitted(model), 1e-6)  # it iterates further
    assert_close([model.llf, model.deviance], [p.logLik(model), p.deviance(model)])


def test_aic_is_statsmodels_and_capital_aic_is_rs():
    model, gamma = MODELS["kfoldLM"](), p.glm("carb ~ hp + wt", p.Gamma, CARS)
    assert np.round([p.AIC(model), p.BIC(model), p.AIC(gamma)], 3).tolist() == [
        3027.609,
        3091.007,
        99.717,
    ]
    assert_close(model.aic, p.AIC(model) - 2)


@pytest.mark.parametrize("method", ["lm", "glm"])
def test_a_preprocessed_final_model_refuses_a_raw_table(method):
    fit = p.train("medv ~ .", BOSTON, method, ["center", "scale"], trControl=ONCE)
    model = fit.finalModel
    for predict in (model.predict, model.get_prediction, lambda new: p.predict(model, new)):
        with pytest.raises(p.InputError, match=r"Use predict\(fit, newdata\)"):
            predict(BOSTON)
    matrix = p.predict(fit.preProcess, X).assign(**{"(Intercept)": 1.0})
    assert_close(model.predict(matrix), p.predict(fit, BOSTON))


@pytest.mark.parametrize("by_formula", [True, False])
def test_trains_terms_are_carets(r, by_formula):
    code = """function(d, by_formula) {
        none <- trainControl("none")
        fit <- if (by_formula) train(tip ~ ., d, method = "lm", trControl = none)
               else train(d[-2], d$tip, method = "lm", trControl = none)
        list(anova = as.matrix(anova(fit$finalModel)), table = coef(summary(fit)))
    }"""
    theirs = r(code, TIPS, by_formula)
    inputs = ("tip ~ .", TIPS) if by_formula else (TIPS.drop(columns="tip"), TIPS["tip"])
    fit = p.train(*inputs, "lm", trControl=ONCE)

    assert p.anova(fit.finalModel).index.tolist() == theirs["anova"].index.tolist()
    assert_close(p.anova(fit.finalModel), theirs["anova"])
    assert_close(p.coef(p.summary(fit)), theirs["table"])
    with pytest.raises(p.InputError, match="cannot be refitted"):
        p.step(fit.finalModel)


def test_trains_rows_keep_their_labels():
    table = dataset("airquality").set_axis(range(1000, 1153))
    model = p.train("Temp ~ .", table, "lm", na_action="na.omit", trControl=ONCE).finalModel
    assert model.fittedvalues.index.equals(table.dropna().index)
    assert_close(table["Temp"].dropna()[model.resid.index] - model.resid, p.fitted(model))


def test_a_bare_array_must_fit_the_coefficients():
    model = MODELS["lm"]()
    with pytest.raises(p.InputError, match=r"each of the 14 coefficients.*\(506, 13\)"):
        model.predict(X.to_numpy())
    with pytest.warns(p.CaretWarning, match="not the intercept's ones"):
        model.predict(BOSTON.to_numpy())


@pytest.mark.parametrize("family", [None, "poisson"])
def test_saving_without_data_keeps_no_row(family):
    secret = 123456.789
    table = CARS.assign(unused=secret, wt=CARS["wt"].mask(CARS.index == 3, secret / 1e5))
    formula = "carb ~ wt + factor(cyl) + offset(am)"
    model = p.lm(formula, table) if family is None else p.glm(formula, family, table)
    expected, printout, file = model.predict(CARS), str(model), io.BytesIO()
    model.save(file, remove_data=True)

    assert not any(np.float64(x).tobytes() in file.getvalue() for x in (secret, secret / 1e5))
    loaded = pickle.loads(file.getvalue())
    pd.testing.assert_series_equal(loaded.predict(CARS), expected)
    assert str(loaded) == printout
    with pytest.raises(p.InputError, match="remove_data"):
        p.summary(loaded)
