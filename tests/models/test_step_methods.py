"""lmStepAIC and glmStepAIC against caret."""

import pickle

import numpy as np
import pandas as pd
import pytest

from pycaretfolds import AIC, CaretWarning, InputError, coef, predict, summary, train, trainControl
from support import live
from support.checks import assert_close
from support.datasets import dataset
from support.random_regressions import random_calls, random_table
from support.train_parity import train_both

CARS, PIMA = dataset("mtcars"), dataset("PimaIndiansDiabetes")[:150]
METHODS = ["lmStepAIC", "glmStepAIC"]
NONE = trainControl("none")


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "options",
    [{}, {"direction": "both"}, {"direction": "forward"}, {"k": 5}, {"steps": 2}, {"scale": 4}],
    ids=str,
)
def test_options(r, method, options):
    both = train_both(r, "mpg ~ .", CARS, method, newdata=CARS[:3], importance=True, **options)
    both.assert_same()


@pytest.mark.parametrize("direction", ["backward", "forward", "both"])
def test_two_classes(r, direction):
    control = {"method": "cv", "number": 3, "classProbs": True}
    both = train_both(
        r,
        "diabetes ~ .",
        PIMA,
        "glmStepAIC",
        control=control,
        newdata=PIMA[:4],
        direction=direction,
    )
    both.assert_same()


def test_another_family(r):
    train_both(r, "carb ~ mpg + hp + wt + am", CARS, "glmStepAIC", family="poisson").assert_same()


@pytest.mark.live
@pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")
@pytest.mark.parametrize(("method", "classes"), [("lmStepAIC", 0), ("glmStepAIC", 2)])
def test_random_calls(method, classes):
    for arguments in random_calls(10, classes, weighted=True):
        train_both(live.run_r, method=method, **arguments).assert_same()


@pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")
@pytest.mark.parametrize("method", METHODS)
def test_aliased_and_constant_columns_leave_first(r, method):
    data = CARS.iloc[:, :7].assign(both=CARS["wt"] + CARS["hp"], one=1.0, late=CARS["am"])
    train_both(r, "mpg ~ .", data, method, newdata=data[:3]).assert_same()


@pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("effect", [0, 9])
def test_a_factor_in_x_is_one_term_whose_unseen_level_matters_only_if_kept(r, method, effect):
    group = pd.Categorical(["rare", *["a", "b", "c"] * 10, "a"])
    x, y = CARS[["wt", "hp"]].assign(group=group), CARS["mpg"] + effect * (group == "a")
    both = train_both(r, (x, y), method=method, k=4)
    both.assert_same_table("results")
    assert bool(len(both.ours.failures)) == bool(effect)


@pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")
def test_a_column_with_gaps_may_stay_but_not_leave(r):
    data = CARS[["mpg", "wt"]].assign(noise=np.where(np.arange(32) < 3, np.nan, np.arange(32) % 2))
    options = {"na_action": "na.pass", "k": 6}
    train_both(r, "mpg ~ .", data, "lmStepAIC", scope={"lower": "~ noise"}, **options).assert_same()
    with pytest.raises(InputError, match="changes the complete rows from 29 to 32"):
        train("mpg ~ .", data, "lmStepAIC", trControl=NONE, **options)


@pytest.mark.parametrize("method", METHODS)
def test_the_final_model_is_the_searchs_own(r, method):
    code = """function(d, method) {
        fit <- train(mpg ~ ., d, method = method, trControl = trainControl("none"), trace = 0,
                     scope = list(lower = ~ drat))$finalModel
        list(coef = coef(fit), errors = coef(summary(fit))[, 2], aic = AIC(fit),
             steps = as.character(fit$anova$Step), scores = fit$anova$AIC)
    }"""
    theirs = r(code, CARS, method)
    fit = train("mpg ~ .", CARS, method, trControl=NONE, scope={"lower": "~ drat"})
    model = pickle.loads(pickle.dumps(fit)).finalModel
    assert coef(model).index.tolist() == theirs["coef"].index.tolist()
    assert_close(coef(model), theirs["coef"])
    assert_close(summary(fit).coefficients.iloc[:, 1], theirs["errors"])
    assert_close([AIC(model)], theirs["aic"])
    assert model.anova["Step"].tolist() == theirs["steps"].tolist()
    assert_close(model.anova["AIC"], theirs["scores"])
    assert_close(predict(model, CARS.iloc[:, ::-1]), predict(fit, CARS))
    assert "mpg ~ drat + wt + qsec + am" in str(model)


def test_a_search_may_keep_nothing():
    fit = train("mpg ~ factor(gear)", CARS, "lmStepAIC", trControl=NONE, k=99)
    assert_close(predict(fit.finalModel, CARS[:1]), [CARS["mpg"].mean()])
    assert "mpg ~ 1" in str(fit.finalModel)


def test_a_perfect_fit_is_refused_where_r_compares_rounding_errors(r):
    code = """function(d) sapply(list(d, d[rev(seq_len(nrow(d))), ]), function(rows)
        deviance(lm(y ~ ., rows)))"""
    table = random_table(1, 8, 12).iloc[[*range(8), 0, 1, 2]]
    assert r(code, table.reset_index(drop=True)).max() < 1e-20
    with pytest.raises(InputError, match="fit these 11 rows perfectly"):
        train("y ~ .", table, "lmStepAIC", trControl=NONE)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scope": "~ .^2"}, "may name only the model's columns, but it has 'wt:hp'"),
        ({"direction": "up"}, "`direction` must be one of"),
        ({"k": "two"}, "`k` must be a number"),
        ({"family": "quasipoisson"}, "AIC is NaN"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        train("carb ~ wt + hp", CARS, "glmStepAIC", trControl=NONE, **options)


def test_warnings_of_the_many_fits_come_once():
    data = CARS[["am", "wt", "qsec", "gear"]].astype({"am": "category"})
    with pytest.warns(CaretWarning) as caught:
        train("am ~ .", data, "glmStepAIC", trControl=NONE)
    assert sum("numerically 0 or 1" in str(one.message) for one in caught) == 1


@pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")
def test_a_level_found_only_beside_gaps_costs_no_resample(r):
    """Once the search drops `drat`, the first row would count again, and R stops."""
    cars = dataset("mtcars")
    x = cars[["wt", "drat"]].assign(kind=["odd", *cars["cyl"].map(str)[1:]])
    x.iloc[0, 1] = np.nan
    code = """function(x, y) {
        fit <- function(rows) MASS::stepAIC(lm(y ~ ., cbind(x, y = y)[rows, ]), trace = 0)
        list(tryCatch(fit(1:32), error = conditionMessage), unname(fitted(fit(-1))))
    }"""
    message, without_the_row = r(code, x, cars["mpg"])
    fit = train(x, cars["mpg"], "lmStepAIC", trControl=trainControl("none"))

    assert "rows in use has changed" in message[0]
    assert_close(fit.predict(x[1:]), without_the_row)
