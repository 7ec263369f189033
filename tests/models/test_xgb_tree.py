"""`xgbTree` against caret 6.0-94 and xgboost 1.7.6, in the R of environments/xgboost.yml."""

import ctypes
import pickle
import platform
import sys
from random import Random

import numpy as np
import pandas as pd
import pytest

import r_compat
from pycaretfolds import InputError, Sample, Stream, expand_grid, train, trainControl
from pycaretfolds.core.errors import MissingExtraError
from pycaretfolds.models.xgb.draws import draw_for_tree
from pycaretfolds.models.xgb.model import ExtremeBoosting
from pycaretfolds.models.xgb.objectives import exponential
from r_compat import session
from support import live
from support.datasets import dataset
from support.train_parity import train_both

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")
OLDER_R = pytest.mark.environment("xgboost")

CARS, IRIS = dataset("mtcars"), dataset("iris")[::2]
PIMA = dataset("PimaIndiansDiabetes")[:90]
QUIET = {"verbosity": 0, "nthread": 1}
CANDIDATE = {
    **{"nrounds": 10, "max_depth": 2, "eta": 0.3, "gamma": 0},
    **{"colsample_bytree": 0.8, "min_child_weight": 1, "subsample": 0.75},
}


def fit_once(formula="mpg ~ .", data=CARS, candidate=None, **options):
    grid, control = CANDIDATE | (candidate or {}), trainControl("none")
    return train(formula, data, "xgbTree", tuneGrid=grid, trControl=control, **options)


def test_a_value_from_xgboost_1_7_6():
    x = CARS.drop(columns="mpg")
    sample = Sample(x.to_numpy(float), CARS["mpg"].to_numpy(), tuple(x))
    fit = ExtremeBoosting().fit(sample, [CANDIDATE], [Stream(1)])
    assert fit.predict(sample.x, [])[0, 0] == pytest.approx(19.484367, abs=1e-6)


@OLDER_R
@pytest.mark.parametrize(
    ("formula", "data", "control"),
    [
        ("mpg ~ .", CARS, {}),
        ("diabetes ~ .", PIMA, {"classProbs": True, "summaryFunction": "twoClassSummary"}),
        ("Species ~ .", IRIS, {"selectionFunction": "oneSE"}),
        ("mpg ~ .", CARS, {"search": "random"}),
    ],
    ids=["numbers", "two classes", "three classes", "random search"],
)
def test_carets_grids(r, formula, data, control):
    control = {"method": "cv", "number": 2} | control
    arguments = {"control": control, "tuneLength": 2, "newdata": data[::9], "importance": True}
    train_both(r, formula, data, "xgbTree", **arguments, **QUIET).assert_same()


def random_call(seed):
    random, numbers = Random(seed), np.random.RandomState(seed)
    rows, width = random.choice([30, 60, 200]), random.choice([2, 3, 6, 11])
    x = numbers.standard_normal((rows, width)).round(random.choice([0, 1, 8]))
    y = x[:, 0] * x[:, 1] + numbers.standard_normal(rows)
    if classes := random.choice([0, 0, 2, 3, 4]):
        y = pd.Categorical.from_codes(y.argsort().argsort() * classes // rows, [*"dcba"][:classes])
    if random.random() < 0.3:
        x[numbers.random_sample(x.shape) < 0.1] = np.nan
    data = pd.DataFrame(x).add_prefix("v").assign(y=y)
    if random.random() < 0.4:
        data["f"] = pd.Categorical(np.array([*"pqrs"])[numbers.randint(0, 4, rows)])
    choices = {
        "nrounds": [3, 8, 20],
        "max_depth": [1, 2, 4, 8],
        "eta": [0.3, round(random.uniform(0.01, 0.6), 12)],
        "gamma": [0, round(random.uniform(0, 3), 12)],
        "colsample_bytree": [1, 0.6, 0.8, random.uniform(0.1, 1)],
        "min_child_weight": [0, 1, 5],
        "subsample": [1, 0.5, random.uniform(0.4, 1)],
    }
    varied = ["nrounds", *random.sample(list(choices)[1:], 2)]
    axes = {name: random.sample(values, 1 + (name in varied)) for name, values in choices.items()}
    optional = {
        "weights": numbers.randint(1, 9, rows) / 3,
        "lambda_": random.choice([0, 0.3, 5]),
        "alpha": 0.2,
        "max_delta_step": 0.7,
        "scale_pos_weight": 2.5,
    }
    arguments = {name: value for name, value in optional.items() if random.random() < 0.25}
    control = {"method": random.choice(["cv", "boot"]), "number": 2, "savePredictions": "final"}
    arguments["control"] = control | {"classProbs": bool(classes) and random.random() < 0.5}
    arguments |= {"tuneGrid": expand_grid(axes), "na_action": "na.pass", "seed": seed}
    return data, arguments | {"newdata": data.dropna()[:8]} | QUIET


@OLDER_R
@pytest.mark.parametrize("seed", range(10))
def test_a_random_call_is_rs(r, seed):
    data, arguments = random_call(seed)
    train_both(r, "y ~ .", data, "xgbTree", **arguments).assert_same()


@OLDER_R
@pytest.mark.live
@pytest.mark.parametrize("seed", range(10, 130))
def test_many_random_calls_are_rs(seed):
    data, arguments = random_call(seed)
    train_both(live.run_r, "y ~ .", data, "xgbTree", **arguments).assert_same()


@OLDER_R
@pytest.mark.parametrize("width", [3000, 70_001])
def test_wide_tables_draw_as_much_as_r(r, width):
    """Here draws are often rejected, and past 65,535 columns they are no longer paired."""
    code = """function(width) {
        set.seed(1)
        x <- xgboost::xgb.DMatrix(matrix(0:1, 2, width), label = 0:1)
        settings <- list(colsample_bytree = 0.001, min_child_weight = 0, nthread = 1)
        trees <- xgboost::xgb.dump(xgboost::xgb.train(settings, x, 2))
        list(as.numeric(sub(".*\\\\[f([0-9]+)<.*", "\\\\1", grep("<", trees, value = TRUE))),
             runif(1))
    }"""
    stream, (first_columns, after) = Stream(1), r(code, width)
    assert [draw_for_tree(stream, (2, width), 1, 0.001)[1].min() for _ in "12"] == [*first_columns]
    assert stream.uniforms(1) == after


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="it is glibc's expf that R uses")
def test_the_exponential_is_that_of_the_c_library():
    expf = ctypes.CDLL("libm.so.6").expf
    expf.restype, expf.argtypes = ctypes.c_float, [ctypes.c_float]
    x = np.random.RandomState(1).uniform(-110, 88, 50_000).astype(np.float32)
    np.testing.assert_array_equal(exponential(x), np.array([*map(expf, x)], np.float32))


def test_a_saved_model_predicts_without_xgboost(monkeypatch):
    model = fit_once("Species ~ .", IRIS, seed=1)
    saved, expected = pickle.dumps(model), model.predict(IRIS, "prob")
    monkeypatch.setitem(sys.modules, "xgboost", None)

    assert pickle.loads(saved).predict(IRIS, "prob").equals(expected)
    assert "multi:softprob" in str(model.finalModel)
    with pytest.raises(MissingExtraError, match=r"'xgboost' extra.*pip install \"xgboost"):
        fit_once()


@pytest.mark.parametrize("version", ["2.1.4", "3.4.1", "3.30.0"])
def test_an_xgboost_that_grows_other_trees_is_refused(monkeypatch, version):
    monkeypatch.setattr("xgboost.__version__", version)
    with pytest.raises(MissingExtraError, match=f"3.0 to 3.3 to grow R's trees, but {version}"):
        fit_once()


def test_results_do_not_depend_on_workers():
    grid, control = CANDIDATE | {"max_depth": [1, 3]}, trainControl("cv", 4)
    one, two = (
        train("mpg ~ .", CARS, "xgbTree", tuneGrid=grid, trControl=control, seed=1, n_jobs=count)
        for count in (1, 2)
    )
    assert one.results.equals(two.results)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"candidate": {"subsample": 0}}, "must be above 0"),
        ({"candidate": {"max_depth": 2.5}}, "whole number"),
        ({"candidate": {"eta": 1e30}}, "diverged"),
        ({"objective": "count:poisson"}, "'reg:squarederror' for this outcome"),
        ({"data": CARS.assign(hp=1e39)}, "up to 3e38"),
        ({"lambda_": -1}, "`lambda_` must be a number from 0"),
    ],
)
def test_what_xgbtree_refuses(arguments, message):
    with pytest.raises(InputError, match=message):
        fit_once(**arguments)


@OLDER_R
@pytest.mark.live
def test_verify_compares_with_xgboost_1_7():
    arguments = {"tuneGrid": CANDIDATE | {"nrounds": [5, 10]}, "trControl": trainControl("cv", 2)}
    call = train, "diabetes ~ .", PIMA, "xgbTree"
    report = r_compat.verify(*call, lambda_=3, seed=1, **arguments, **QUIET)
    report.raise_for_mismatch()
    assert not r_compat.compare(train(*call[1:], seed=1, **arguments), report.theirs)


@pytest.mark.live
@pytest.mark.parametrize(
    ("version", "message"), [("3.2.0.1", "cannot run xgboost 3"), ("", "needs the R package")]
)
def test_verify_says_why_it_cannot_compare(monkeypatch, version, message):
    def call(function, /, *args, real=session.call, **kwargs):
        is_asked = function == "method_packages"
        return pd.Series({"xgboost": version}) if is_asked else real(function, *args, **kwargs)

    monkeypatch.setattr(session, "call", call)
    with pytest.raises(r_compat.RUnavailableError, match=f"{message}.*--environment xgboost"):
        r_compat.verify(
            train, "mpg ~ .", CARS, "xgbTree", tuneGrid=CANDIDATE, trControl=trainControl("none")
        )
