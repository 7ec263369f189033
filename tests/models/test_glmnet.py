"""glmnet's final model, and the input it refuses."""

import pickle

import numpy as np
import pytest

from pycaretfolds import CaretWarning, InputError, train, trainControl
from support.checks import assert_close
from support.datasets import dataset

FINAL = """function(data, family) {
    fit <- glmnet::glmnet(as.matrix(data[-1]), data[[1]], family, alpha = 0.8)
    table <- function(s) lapply(c(coef(fit, s = s)), function(part) as.data.frame(as.matrix(part)))
    list(lambda = fit$lambda, df = fit$df, explained = fit$dev.ratio, some = table(c(0.3, 0.02)),
         all = table(NULL), printout = tail(capture.output(print(fit)), length(fit$lambda) + 1))
}"""


def fitted(formula, data, grid=None, **options):
    grid = {"alpha": 0.8, "lambda": 0.3, **(grid or {})}
    return train(formula, data, "glmnet", trControl=trainControl("none"), tuneGrid=grid, **options)


@pytest.mark.parametrize(
    ("name", "columns", "family"),
    [
        ("mtcars", ["mpg", "wt", "hp", "qsec"], "gaussian"),
        ("tips", ["time", "tip", "total_bill"], "binomial"),
        ("tips", ["day", "tip", "total_bill"], "multinomial"),
    ],
)
def test_final_model_is_the_whole_path(r, name, columns, family):
    data = dataset(name)[columns]
    theirs = r(FINAL, data, family)
    path = pickle.loads(pickle.dumps(fitted(f"{columns[0]} ~ .", data))).finalModel

    assert (path.alpha, path.lambdaOpt) == (0.8, 0.3)
    assert_close(path.lambda_, theirs["lambda"])
    assert_close(path.dev_ratio, theirs["explained"])
    assert path.df.tolist() == theirs["df"].tolist()
    assert str(path).splitlines()[3:] == theirs["printout"].tolist()
    for ours, tables in ((path.coef([0.3, 0.02]), theirs["some"]), (path.coef(), theirs["all"])):
        for level in tables if family == "multinomial" else [0]:
            table = ours[level] if family == "multinomial" else ours
            assert table.index.tolist() == ["(Intercept)", *columns[1:]]
            assert_close(table, tables[level])


@pytest.mark.parametrize("s", [-1, np.nan, "lambda.min", [0.1, None]])
def test_coef_refuses_what_is_not_a_lambda(s):
    with pytest.raises(InputError, match="`s` must be a number of at least 0"):
        fitted("mpg ~ .", dataset("mtcars")).finalModel.coef(s)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"grid": {"alpha": 2}}, "`alpha` must be a number from 0 to 1"),
        ({"grid": {"lambda": -1}}, "`lambda` must be a number of at least 0"),
        ({"grid": {"lambda": "small"}}, "`lambda` must be a number"),
        ({"family": "binomial"}, "make the outcome a factor"),
        ({"family": "Gaussian"}, "Did you mean 'gaussian'"),
        ({"family": "poisson"}, "comparing log rates with the counts"),
        ({"standardize": "no"}, "`standardize` must be True or False"),
        ({"nlambda": 10**9}, "`nlambda` must be at most"),
        ({"thresh": 0}, "`thresh` must be above 0"),
        ({"thresh": None}, "`thresh` must be a number"),
        ({"lambda_min_ratio": 1}, "`lambda_min_ratio` must be above 0 and below 1"),
        ({"penalty_factor": [1, 2]}, "it has 2 for 10"),
        ({"penalty_factor": [0] * 10}, "above 0 and finite somewhere"),
        ({"penalty_factor": "wt"}, "`penalty_factor` must be a number or a list"),
        ({"lower_limits": 1}, "`lower_limits` must be .* from -inf to 0"),
        ({"upper_limits": [np.nan]}, "`upper_limits` must be .* from 0 to inf"),
        ({"maxit": 2}, "Raise `maxit`"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        fitted("mpg ~ .", dataset("mtcars"), **arguments)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("mpg ~ wt", "at least 2 predictors"),
        ("one ~ wt + hp", "an outcome that varies"),
        ("mpg ~ one + two", "a predictor that varies"),
        ("factor(carb) ~ wt + hp", "fewer of '6', '8'"),
    ],
)
def test_data_that_r_refuses(formula, message):
    with pytest.raises(InputError, match=message):
        fitted(formula, dataset("mtcars").assign(one=1.0, two=2.0))


def test_a_class_without_weight_is_refused():
    data = dataset("iris")
    with pytest.raises(InputError, match="'setosa' has none"):
        fitted("Species ~ .", data, weights=np.where(data["Species"] == "setosa", 0.0, 1))


def test_a_column_that_varies_only_in_its_last_rows_is_kept():
    data = dataset("BostonHousing").sort_values("chas")
    assert fitted("medv ~ chas + rm", data).finalModel.coef(0).loc["chas1"].item() > 0


def test_a_small_class_warns_as_in_r():
    with pytest.warns(CaretWarning, match="fewer than 8 training rows"):
        fitted("factor(gear) ~ wt + hp", dataset("mtcars"))


def test_caret_scores_a_poisson_path_on_the_log_scale(r):
    code = """function(data) {
        set.seed(1)
        fit <- train(breaks ~ ., data, method = "glmnet", family = "poisson",
                     tuneGrid = data.frame(alpha = 1, lambda = c(0.01, 0.02)),
                     trControl = trainControl("cv", 3, savePredictions = TRUE))
        as.vector(tapply(fit$pred$pred, fit$pred$lambda, mean))
    }"""
    smaller, largest = r(code, dataset("warpbreaks"))
    assert smaller == pytest.approx(np.log(largest), rel=0.05)
