"""glmnet and cv_glmnet, called directly, against R's."""

import pickle

import numpy as np
import pandas as pd
import pytest

import pycaretfolds as p
import r_compat
from pycaretfolds import CaretWarning, InputError, coef, cv_glmnet, glmnet, predict, varImp
from pycaretfolds.core.threads import using_threads
from support import live
from support.checks import assert_close
from support.datasets import dataset
from support.direct_parity import assert_same_as_r
from support.glmnet_cases import random_call

CARS, IRIS, TIPS = dataset("mtcars"), dataset("iris"), dataset("tips")
X, Y = CARS.iloc[:, 1:], CARS["mpg"]
BILLS, FLOWERS = TIPS[["tip", "total_bill", "size"]], IRIS.iloc[:, :4]
OUTCOMES = {"gaussian": TIPS["tip"] ** 2, "binomial": TIPS["time"], "multinomial": TIPS["day"]}


def test_the_published_check_values():
    fit = cv_glmnet(X, Y, seed=1)
    assert (fit.lambda_min, fit.lambda_1se) == pytest.approx((0.664758167, 1.39925222), abs=5e-9)
    assert fit.lambda_[fit.index].tolist() == [fit.lambda_min, fit.lambda_1se]


@pytest.mark.parametrize("family", OUTCOMES)
@pytest.mark.parametrize(
    "options", [{"nlambda": 12}, {"lambda_": [0, 0.1, 0.01, 5], "alpha": 0.5}], ids=["own", "given"]
)
def test_paths(r, family, options):
    assert_same_as_r(r, glmnet, BILLS, OUTCOMES[family], family, newdata=BILLS[:4], **options)


@pytest.mark.parametrize(
    ("family", "measure"),
    [
        *(("gaussian", one) for one in ("mse", "deviance", "mae")),
        *(("binomial", one) for one in ("deviance", "class", "auc", "mse", "mae")),
        *(("multinomial", one) for one in ("deviance", "class", "mse", "mae")),
    ],
)
def test_measures(r, family, measure):
    options = {"family": family, "type_measure": measure, "nlambda": 8, "nfolds": 4, "seed": 2}
    assert_same_as_r(r, cv_glmnet, BILLS, OUTCOMES[family], newdata=BILLS[:3], **options)


@pytest.mark.live
@pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")
def test_random_calls_in_full():
    for seed in range(24):
        x, y, options = random_call(seed, seed % 2)
        assert_same_as_r(None, cv_glmnet if seed % 2 else glmnet, x, y, seed=seed, **options)


@pytest.mark.live
@pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")
def test_random_curves_and_paths():
    code = """function(x, y, options, seed) {
        set.seed(seed)
        fit <- do.call(glmnet::cv.glmnet, c(list(as.matrix(x), y), options))
        slopes <- lapply(c(coef(fit, "lambda.min")), as.vector)
        unname(c(with(fit, c(lambda, cvm, cvsd, lambda.1se)), unlist(slopes), runif(1)))
    }"""
    for seed in range(120, 320):
        (x, y, options), stream = random_call(seed, True), p.Stream(seed)
        options |= {} if seed % 5 == 0 else {"nfolds": 3, "nlambda": 25}  # for speed
        fit = cv_glmnet(x, y, seed=stream, **options)
        slopes = fit.glmnet_fit.path.at([fit.lambda_min]).ravel()
        ours = np.r_[fit.lambda_, fit.cvm, fit.cvsd, fit.lambda_1se, slopes, stream.uniforms(1)]
        named = {name.rstrip("_").replace("_", "."): value for name, value in options.items()}
        assert_close(ours, live.run_r(code, x, y, named, seed))


def test_control_holds_the_stopping_rule(r):
    fit = assert_same_as_r(r, glmnet, X, Y, nlambda=5, control={"thresh": 1e-3}, newdata=X[:2])
    assert fit.npasses < glmnet(X, Y, nlambda=5).npasses


@pytest.mark.parametrize(
    "y",
    [CARS["am"], CARS["am"] > 0, np.where(CARS["am"], "manual", "Auto")],
    ids=["0", "bool", "text"],
)
def test_any_labels_are_classes_and_come_back_as_they_were(r, y):
    fit = assert_same_as_r(r, glmnet, X[["wt", "hp"]], y, "binom", nlambda=6, newdata=X[:3])
    assert set(predict(fit, X, s=0.01, type="class")) == set(y)


def test_a_model_matrix_with_or_without_its_intercept_and_a_bare_array(r):
    matrix = p.model_matrix("mpg ~ factor(cyl) + wt * hp", CARS)
    fit = assert_same_as_r(r, glmnet, matrix.iloc[:, 1:], Y, nlambda=6, newdata=matrix[:3])
    expected = predict(fit, matrix, s=0.1)
    assert_close(predict(glmnet(matrix, Y, nlambda=6), matrix, s=0.1), expected)
    array = matrix.iloc[:, 1:].to_numpy()
    bare = glmnet(array, Y.to_numpy(), nlambda=6)
    assert_close(predict(bare, newx=array, s=0.1), expected)
    assert coef(bare).index.tolist()[:2] == ["(Intercept)", "V1"]
    with pytest.raises(InputError, match="must have 5 columns"):
        predict(bare, array[:, 1:])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"nfolds": 40}, "grouped=False is used"),
        ({"type_measure": "class"}, "so 'mse' is used"),
        ({"family": "binomial", "type_measure": "auc", "nfolds": 4}, '"auc" needs 10 rows a fold'),
    ],
)
def test_fallbacks_are_rs_and_are_announced(r, options, message):
    with pytest.warns(CaretWarning, match=message):
        assert_same_as_r(r, cv_glmnet, X[["wt", "hp"]], X["vs"], nlambda=6, **options)


def test_a_fold_of_one_class_has_no_area(r):
    folds = np.where((TIPS["time"] == "Dinner") & (np.arange(244) < 30), 4, np.arange(244) % 3 + 1)
    options = {"family": "binomial", "type_measure": "auc", "foldid": folds, "nlambda": 6}
    assert_same_as_r(r, cv_glmnet, BILLS, TIPS["time"], newdata=BILLS[:3], **options)


def test_where_classes_tie_only_that_lambdas_error_rate_may_differ(r):
    code = """function(x, y) {
        set.seed(1)
        fit <- glmnet::cv.glmnet(as.matrix(x), y, family = "multinomial", type.measure = "class")
        fit[c("cvm", "lambda.min", "lambda.1se")]
    }"""
    theirs = r(code, FLOWERS, IRIS["Species"])
    options = {"family": "multinomial", "type_measure": "class", "seed": 1}
    fit = cv_glmnet(FLOWERS, IRIS["Species"], **options)
    assert_close(fit.cvm[1:], theirs["cvm"][1:])
    assert_close([fit.lambda_min, fit.lambda_1se], [*theirs["lambda.min"], *theirs["lambda.1se"]])
    with pytest.warns(CaretWarning, match="At the chosen lambda the classes tie"):
        cv_glmnet(FLOWERS, IRIS["Species"], lambda_=[5, 9], **options)


def test_an_exact_prediction_fits_again(r):
    code = """function(x, y, w) {
        x <- as.matrix(x)
        fit <- glmnet::glmnet(x, y, weights = w, alpha = 0)
        c(predict(fit, x[1:4, ], s = c(0, 2), exact = TRUE, x = x, y = y, weights = w))
    }"""
    fit, again = glmnet(X, Y, weights=X["carb"], alpha=0), {"x": X.iloc[:, ::-1], "y": Y}
    ours = predict(fit, s=[0, 2], newx=X[:4], exact=True, weights=X["carb"], **again)
    assert_close(ours.to_numpy().ravel("F"), r(code, X, Y, X["carb"]))
    with pytest.raises(InputError, match="needs 'weights' again"):
        coef(fit, 0, exact=True, **again)


def test_a_huge_first_lambda_costs_the_digits_that_it_costs_r(r):
    """The grid of An Introduction to Statistical Learning. R measures each s from 1e10."""
    grid, wanted = np.logspace(10, -2, 100), [0.02, 0.5, 4]
    code = "function(x, y, grid, s) predict(glmnet::glmnet(x, y, alpha = 0, lambda = grid), x, s)"
    theirs = r(code, X.to_numpy(), Y, grid, np.array(wanted))
    assert_close(predict(glmnet(X, Y, alpha=0, lambda_=grid), X, wanted), theirs)


def test_one_lambda_gives_a_series_and_several_a_table():
    fit, new = glmnet(X, Y), X[:3].set_axis(list("abc"))
    one, several = predict(fit, new, 1), predict(fit, new, [1, 0.5])
    assert (one.index.tolist(), several.columns.tolist()) == (list("abc"), [1, 0.5])
    assert_close(one, several[1.0])
    assert predict(fit, new).shape == (3, len(fit.lambda_))
    assert predict(fit, new, [1]).shape == (3, 1)
    assert predict(glmnet(X, Y, lambda_=1), new).shape == (3,)

    classes = glmnet(BILLS, TIPS["day"], "multinomial")
    chances = predict(classes, BILLS[:3], [0.1, 0.01], "response")
    assert chances[0.01].equals(predict(classes, BILLS[:3], 0.01, "response"))
    assert predict(classes, BILLS[:3], [0.1, 0.01], "class").shape == (3, 2)


def test_coefficients_and_the_positions_in_use(r):
    code = """function(x, y) {
        set.seed(1)
        fit <- glmnet::cv.glmnet(as.matrix(x), y)
        list(used = predict(fit, type = "nonzero")[[1]], least = coef(fit, "lambda.min")[, 1],
             a0 = unname(fit$glmnet.fit$a0), wt = unname(fit$glmnet.fit$beta["wt", ]))
    }"""
    theirs, fit = r(code, X, Y), pickle.loads(pickle.dumps(cv_glmnet(X, Y, seed=1)))
    assert (predict(fit, type="nonzero") + 1).tolist() == theirs["used"].tolist()
    assert_close(coef(fit, s="lambda_min").iloc[:, 0], theirs["least"])
    assert predict(fit, s="lambda.min", type="coef").equals(coef(fit, "lambda.min"))
    assert_close(fit.glmnet_fit.a0, theirs["a0"])
    assert_close(fit.glmnet_fit.beta.loc["wt"], theirs["wt"])


def test_a_new_row_may_lack_an_unused_predictor():
    fit = glmnet(X, Y)
    found = predict(fit, X[:2].assign(qsec=np.nan, wt=[2.62, np.nan]), s=2)
    assert_close(found, [predict(fit, X, s=2).iloc[0], np.nan])


def test_named_penalty_factors_follow_their_names_and_are_copied():
    factors = pd.Series(np.arange(10.0), X.columns)
    by_name = glmnet(X, Y, penalty_factor=factors[::-1])
    values = factors.to_numpy(copy=True)
    by_position = glmnet(X, Y, penalty_factor=values)
    values[:] = 1
    assert coef(by_name, 0, True, x=X, y=Y).equals(coef(by_position, 0, True, x=X, y=Y))


def test_trains_final_model_is_the_same_object():
    grid = {"alpha": 0.5, "lambda": 0.3}
    fit = p.train("mpg ~ .", CARS, "glmnet", trControl=p.trainControl("none"), tuneGrid=grid)
    direct = glmnet(X, Y, alpha=0.5)
    assert type(fit.finalModel) is type(direct)
    assert str(fit.finalModel) == str(direct)
    assert_close(predict(fit.finalModel, CARS, s=0.3), predict(fit, CARS))
    assert varImp(fit.finalModel).equals(varImp(direct, lambda_=0.3))
    with pytest.raises(InputError, match="needs one lambda"):
        varImp(direct)


def test_threads_change_nothing():
    x, y, _ = random_call(1, True)
    x, y = pd.concat([x] * 30, ignore_index=True), pd.concat([y] * 30, ignore_index=True)
    curves = []
    for count in (1, 3):
        with using_threads(count):
            curves.append(cv_glmnet(x, y, family="binomial", seed=1).cvm.tolist())
    assert curves[0] == curves[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"x": "mpg ~ .", "y": CARS}, "takes no formula"),
        ({"x": TIPS[["tip", "day"]], "y": TIPS["size"]}, "needs numbers in `x`"),
        ({"x": X[["wt"]]}, "at least 2 predictors"),
        ({"x": X.assign(wt=np.where(X["am"], np.nan, 1))}, "`x` must have no missing values"),
        ({"y": Y.where(Y > 11)}, "must have no missing values, but 2 of 32"),
        ({"weights": Y.where(Y > 11)}, "`weights` must have no missing values"),
        ({"y": Y[1:]}, "31"),
        ({"y": X["am"].astype("category")}, "`family` must be 'binomial'"),
        ({"y": X["cyl"], "family": "binomial"}, "`family` must be 'multinomial'"),
        ({"y": Y * 0, "family": "binomial"}, "two or more classes"),
        ({"family": "poisson"}, "family 'poisson' is not supported"),
        ({"family": p.binomial()}, "another algorithm"),
        ({"alpha": 2}, "`alpha` must be a number from 0 to 1"),
        ({"lambda_": [1, -1]}, "`lambda_` must be a number of at least 0"),
        ({"lambda_": 1}, "two or more lambdas"),
        ({"nfolds": 2}, "`nfolds` must be a whole number of at least 3"),
        ({"foldid": np.arange(32) % 4}, "folds from 1, with none left out, but it has '0'"),
        ({"foldid": list("abcd") * 8}, "`foldid` must number"),
        ({"foldid": [1, 2, 3]}, "foldid"),
        ({"y": np.arange(32) < 2, "family": "binomial"}, "Without the rows of fold"),
        ({"control": 3}, "`control` must be a dict"),
    ],
)
def test_bad_input_is_refused_and_leaves_the_stream(arguments, message):
    before = p.get_stream().copy()
    with pytest.raises(InputError, match=message):
        cv_glmnet(**{"x": X, "y": Y} | arguments)
    assert p.get_stream() == before


def test_bad_predictions_are_refused():
    fit = cv_glmnet(X, Y)
    for options, message in [
        ({"s": "best"}, "`s` must be one of"),
        ({"type": "class"}, "needs a fit with family"),
        ({"newx": X}, "Pass the new rows once"),
    ]:
        with pytest.raises(InputError, match=message):
            predict(fit, X, **options)
    with pytest.raises(TypeError, match="Did you mean 'lambda_'"):
        cv_glmnet(X, Y, **{"lambda": [1, 2]})


@pytest.mark.live
def test_verify_notices_a_wrong_curve(monkeypatch):
    r_compat.verify(cv_glmnet, X, Y, seed=1).raise_for_mismatch()
    monkeypatch.setattr(
        "pycaretfolds.models.glmnet.call._drawn_folds", lambda *_: np.arange(32) % 10 + 1
    )
    with pytest.raises(AssertionError, match="cvm"):
        r_compat.verify(cv_glmnet, X, Y, seed=1).raise_for_mismatch()


@pytest.mark.live
def test_an_exact_refit_turns_on_the_last_bit_of_the_largest_lambda():
    fit = glmnet(X, Y)
    ours = predict(fit, X, s=0, exact=True, x=X, y=Y)
    in_r = []
    for nudge in (1 - 1e-14, 1 + 1e-14):
        lambdas = [fit.lambda_[0] * nudge, *fit.lambda_[1:], 0]
        in_r.append(np.ravel(r_compat.predict(r_compat.glmnet(X, Y, lambda_=lambdas), X, s=0)))
    assert 1e-5 < np.abs(in_r[0] / in_r[1] - 1).max() < 1e-3
    assert min(np.abs(np.ravel(ours) - one).max() for one in in_r) < 1e-8


@pytest.mark.live
def test_the_twin_takes_what_ours_takes():
    lambdas = [4, 2, 1.5, 0.7, 0.1]
    ours, theirs = (side.cv_glmnet(X, Y, lambda_=lambdas, seed=1) for side in (p, r_compat))
    for options in (
        {"newx": X[:3], "s": [1, 2]},
        {"type": "coefficients", "s": "lambda.min"},
        {"newx": X[:3], "s": 0, "exact": True, "x": X, "y": Y},
    ):
        assert_close(predict(ours, **options), r_compat.predict(theirs, **options))
    assert_close(coef(ours, 0.5), r_compat.coef(theirs, 0.5))
    assert_close(predict(ours, type="nonzero"), r_compat.predict(theirs, type="nonzero"))


@pytest.mark.live
@pytest.mark.parametrize(("family", "y"), [("gaussian", Y), ("binomial", Y > 18)])
def test_the_deviance_at_each_lambda(family, y):
    ours, theirs = (side.deviance(side.glmnet(X, y, family)) for side in (p, r_compat))
    assert len(ours) > 5
    assert_close(ours, theirs)
