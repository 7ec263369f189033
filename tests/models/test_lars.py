"""ridge, lasso and enet against caret and elasticnet."""

import pickle

import numpy as np
import pandas as pd
import pytest

from pycaretfolds import CaretWarning, InputError, coef, predict, train, trainControl
from pycaretfolds.core.tolerances import ILL_CONDITIONED
from pycaretfolds.models.lars.fitted import LeastAngleFit
from pycaretfolds.models.lars.path import KnotFinder
from pycaretfolds.models.linear.coefficients import sparse_predictor
from pycaretfolds.models.protocol import Sample
from support import live
from support.checks import assert_close
from support.datasets import dataset
from support.random_regressions import random_calls, random_table
from support.train_parity import train_both

CARS = dataset("mtcars")
METHODS = ["ridge", "lasso", "enet"]
PATHS = """function(tables, ridges) Map(function(d, ridge) {
    fit <- elasticnet::enet(as.matrix(d[names(d) != "y"]), d$y, ridge)
    slopes <- matrix(0, 4, ncol(d) - 1)
    at <- predict(fit, s = c(0, 0.3, 0.8, 1), type = "coef", mode = "fraction")
    slopes[, fit$allset] <- at$coefficients
    list(slopes = c(slopes), moves = unname(unlist(head(fit$actions, -1))), norms = fit$L1norm)
}, unname(tables), ridges)"""


def final(method, grid, data=CARS, formula="mpg ~ .", **options):
    return train(formula, data, method, trControl=trainControl("none"), tuneGrid=grid, **options)


def knots_of(table, ridge):
    x = table.drop(columns="y")
    sample = Sample(x.to_numpy(float), table["y"].to_numpy(float), tuple(x))
    return KnotFinder(sample, True, True).knots(ridge)


def test_the_published_check_value():
    fit = final("enet", {"lambda": 0.1, "fraction": 0.5})
    assert predict(fit, CARS).iloc[0] == pytest.approx(21.8164486, abs=5e-8)


@pytest.mark.parametrize("search", ["grid", "random"])
@pytest.mark.parametrize("method", METHODS)
def test_grids_scores_draws_and_importance(r, method, search):
    control = {"method": "cv", "number": 4, "search": search, "selectionFunction": "oneSE"}
    both = train_both(
        r, "mpg ~ .", CARS, method, control=control, newdata=CARS[:4], importance=True
    )
    both.assert_same()


@pytest.mark.parametrize("options", [{"normalize": False}, {"intercept": False}], ids=str)
def test_the_lassos_options(r, options):
    train_both(r, "mpg ~ .", CARS, "lasso", newdata=CARS[:4], **options).assert_same()


@pytest.mark.parametrize("method", METHODS)
def test_more_columns_than_rows(r, method):
    train_both(r, "mpg ~ .", CARS[:12].drop(columns=["vs", "am", "gear"]), method).assert_same()


@pytest.mark.live
def test_random_paths_have_rs_knots():
    sizes = [(20 + seed % 40, 2 + seed % 9 * (1 + 5 * (seed % 5 == 0))) for seed in range(120)]
    tables = {str(seed): random_table(seed, *size) for seed, size in enumerate(sizes)}
    ridges = np.resize([0, 0, 1e-4, 0.1, 5, 0, 0], len(tables))
    answers = live.run_r(PATHS, tables, ridges)
    for table, ridge, theirs in zip(tables.values(), ridges, answers, strict=True):
        knots = knots_of(table, ridge)
        assert knots.moves.tolist() == theirs["moves"].tolist()
        assert_close(knots.norms, theirs["norms"])
        assert_close(knots.at([0, 0.3, 0.8, 1])[:, 1:].ravel("F"), theirs["slopes"])


@pytest.mark.live
@pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")
@pytest.mark.parametrize("method", METHODS)
def test_random_calls(method):
    for arguments in random_calls(12):
        train_both(live.run_r, method=method, **arguments).assert_same()


def test_a_resample_that_lacks_a_level_fails_as_in_r(r):
    with pytest.warns(CaretWarning, match="cannot scale the constant 'factor.carb.[68]'"):
        both = train_both(r, "mpg ~ wt + factor(carb)", CARS, "enet")
    both.assert_same_table("results")


def test_duplicate_columns_share_their_slope_under_a_ridge_penalty():
    slopes = coef(
        final("enet", {"lambda": 0.1, "fraction": 0.6}, CARS.assign(copy=CARS["wt"])).finalModel
    )
    assert slopes["wt"] < 0
    assert_close(slopes["copy"], slopes["wt"])


def test_a_copy_always_shares_its_slope_where_rounding_lets_rs_join_late(r):
    def table(seed):
        values = np.random.default_rng(seed).normal(size=(30, 5)).round(3)
        drawn = pd.DataFrame(values, columns=list("abcdy"))
        return drawn.assign(copy=drawn["d"], y=drawn["y"] + drawn["a"] + 0.3 * drawn["d"])

    code = """function(tables) sapply(tables, function(d) {
        path <- elasticnet::enet(as.matrix(d[names(d) != "y"]), d$y, 7)$beta.pure
        c(path[nrow(path), "d"], max(abs(path[, "d"] - path[, "copy"])))
    })"""
    tables = list(map(table, range(60)))
    their_ends, their_gaps = np.asarray(r(code, tables))
    paths = [final("ridge", {"lambda": [7]}, one, "y ~ .").finalModel.beta_pure for one in tables]
    is_shared = their_gaps < 1e-8

    for path in paths:
        assert_close(path["d"], path["copy"])
    assert_close(np.array([path["d"].iloc[-1] for path in paths])[is_shared], their_ends[is_shared])
    assert 0.5 < is_shared.mean() < 1


def aliased_table(seed, cause):
    tall, wide = random_table(seed, 30, 4), random_table(seed, 10, 14)
    return {
        "a sum": tall.assign(both=tall["x0"] + tall["x1"]),
        "a rounded sum": tall.assign(both=(tall["x0"] / 3 + tall["x1"]).round(7)),
        "a copy": tall.assign(copy=tall["x0"]),
        "repeated rows": wide.iloc[[*range(10), 0, 1, 2]].reset_index(drop=True),
        "wide, with a copy": wide.assign(copy=wide["x0"]),
        "wide, with a sum": wide.assign(both=wide["x0"] + wide["x1"]),
        "wide, without noise": wide.assign(y=2 * wide["x0"]),
        "without noise": tall.assign(y=2 * tall["x0"]),
    }[cause]


@pytest.mark.live
@pytest.mark.parametrize(
    ("cause", "fewest_answers"),
    [
        ("a sum", 2),
        ("a rounded sum", 1),
        ("a copy", 1),
        ("repeated rows", 2),
        ("wide, with a copy", 1),
        ("wide, with a sum", 4),
        ("wide, without noise", 2),
        ("without noise", 4),
    ],
)
def test_on_aliased_columns_every_answer_given_is_rs(cause, fewest_answers):
    code = """function(tables, s) lapply(unname(tables), function(d) tryCatch({
        x <- as.matrix(d[names(d) != "y"])
        c(predict(elasticnet::enet(x, d$y, 0), x, s = s, mode = "fraction")$fit)
    }, error = function(e) rep(NaN, 4 * nrow(d))))"""
    tables = {str(seed): aliased_table(seed, cause) for seed in range(150)}
    fractions, strays = (0, 0.3, 0.8, 1), False
    answers = live.run_r(code, tables, np.array(fractions))
    for table, found in zip(tables.values(), answers, strict=True):
        knots, x = knots_of(table, 0.0), table.drop(columns="y").to_numpy(float)
        ours, theirs = LeastAngleFit(knots, 0, fractions).predict(x, []), found.reshape(4, -1)
        is_given = ~np.isnan(ours).any(axis=1)
        assert is_given.sum() >= fewest_answers
        if not np.isnan(theirs).all():
            assert_close(ours[is_given], theirs[is_given])
        strays |= not np.allclose(sparse_predictor(knots.at(fractions), x), theirs)
    assert strays or cause != "repeated rows"  # the others spoil a few paths in a hundred


@pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")
def test_fractions_that_rounding_can_spoil_get_no_score(r):
    with pytest.warns(CaretWarning, match="Some predictors determine others"):
        both = train_both(r, "y ~ .", aliased_table(0, "a sum"), "enet", control={"method": "cv"})
    ours, theirs = both.tables("results")
    is_spoilt = (ours["lambda"] == 0) & (ours["fraction"] < 1)
    assert ours["RMSE"].isna().tolist() == is_spoilt.tolist()
    assert_close(ours["RMSE"][~is_spoilt], theirs["RMSE"][~is_spoilt.to_numpy()])


@pytest.mark.parametrize(("cause", "fraction"), [("a sum", 0.5), ("a copy", 1)])
def test_a_final_fit_that_rounding_can_spoil_is_refused(cause, fraction):
    with pytest.raises(InputError, match=r"determine others.*findLinearCombos"):
        final("lasso", {"fraction": fraction}, aliased_table(0, cause), "y ~ .")


@pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")
def test_the_end_of_an_aliased_path_predicts_only_rows_that_keep_the_dependency():
    table = aliased_table(0, "a sum")
    fit = final("ridge", {"lambda": 0}, table, "y ~ .")
    plain = final("ridge", {"lambda": 0}, table, "y ~ . - both")
    assert_close(predict(fit, table * 2), predict(plain, table * 2))
    assert predict(fit, table.assign(both=table["both"] + 1e-4)).isna().all()
    assert "slopes are arbitrary" in str(fit.finalModel)
    with pytest.raises(InputError, match="slopes are arbitrary"):
        coef(fit.finalModel)


def test_on_principal_components_every_lambda_is_the_same_fit(r):
    ours, theirs = train_both(r, "mpg ~ .", CARS, "ridge", preProcess="pca").tables("results")
    assert_close(ours["RMSE"], theirs["RMSE"])
    assert np.ptp(theirs["RMSE"]) < 1e-12


def test_a_column_that_box_cox_flattens_costs_digits(r):
    data = CARS[["mpg", "wt"]].assign(day=18_000 + CARS["qsec"].round() ** 3 % 900)
    train_both(r, "mpg ~ .", data, "enet", preProcess="BoxCox").assert_same(ILL_CONDITIONED)


def test_the_final_model(r):
    code = """function(d) {
        fit <- elasticnet::enet(as.matrix(d[-1]), d$mpg, 0.1)
        at <- function(s) predict(fit, s = s, type = "coef", mode = "fraction")$coefficients
        list(chosen = at(0.5), other = at(0.9), path = c(fit$beta.pure), norms = fit$L1norm)
    }"""
    fit = pickle.loads(pickle.dumps(final("enet", {"lambda": 0.1, "fraction": 0.5})))
    path, theirs = fit.finalModel, r(code, CARS)
    assert_close(coef(path)[1:], theirs["chosen"])
    assert_close(coef(path, s=0.9)[1:], theirs["other"])
    assert_close(path.beta_pure.to_numpy().ravel("F"), theirs["path"])
    assert_close(path.L1norm, theirs["norms"])
    assert_close(CARS.iloc[:, 1:] @ coef(path)[1:] + coef(path).iloc[0], predict(fit, CARS))
    assert path.actions[0] == "+ wt"
    assert "Coefficients at fraction = 0.5:\n(Intercept)" in str(path)


def test_one_predictor_and_a_constant_outcome_get_answers():
    line = coef(final("lasso", {"fraction": 0.5}, formula="mpg ~ wt").finalModel)
    assert_close(2 * line["wt"], np.polyfit(CARS["wt"], CARS["mpg"], 1)[0])
    flat = final("lasso", {"fraction": 0.5}, CARS.assign(mpg=3.0))
    assert predict(flat, CARS).eq(3).all()
    assert "Sequence of moves" in str(flat.finalModel)


@pytest.mark.parametrize(
    ("grid", "data", "message"),
    [
        ({"fraction": 1.5, "lambda": 0}, CARS, "fraction.* from 0 to 1"),
        ({"fraction": 1, "lambda": -1}, CARS, "lambda.* at least 0"),
        ({"fraction": 1, "lambda": 1}, CARS.assign(k=0.1), "constant 'k'"),
        ({"fraction": 1, "lambda": 1}, CARS.assign(mpg=pd.cut(CARS["mpg"], 2)), "enet"),
    ],
)
def test_bad_input_is_refused(grid, data, message):
    with pytest.raises(InputError, match=message):
        final("enet", grid, data)


@pytest.mark.parametrize("method", ["lm", "lasso"])
def test_on_nearly_collinear_columns_r_strays_from_itself_too(r, method):
    """As with spectra, whose neighbouring wavelengths agree to five digits."""
    rng = np.random.default_rng(1)
    x = pd.DataFrame(rng.normal(size=(40, 1)) + 1e-6 * rng.normal(size=(40, 6))).add_prefix("x")
    x = x if method == "lm" else x + 1e-5 * rng.normal(size=x.shape)
    table = x.assign(y=x["x0"] + rng.normal(size=40))
    code = """function(d, method) sapply(list(1:40, 40:1), function(rows) {
        grid <- if (method == "lasso") data.frame(fraction = 1)
        fit <- train(y ~ ., d[rows, ], method = method, tuneGrid = grid,
                     trControl = trainControl("none"))
        unname(predict(fit, transform(d, x0 = x0 + 1)))
    })"""
    forwards, backwards = np.asarray(r(code, table, method)).T
    grid = {"fraction": [1]} if method == "lasso" else None
    fit = train("y ~ .", table, method, tuneGrid=grid, trControl=trainControl("none"))

    assert not np.array_equal(forwards, backwards)
    assert_close(predict(fit, table.assign(x0=table["x0"] + 1)), forwards, ILL_CONDITIONED)
