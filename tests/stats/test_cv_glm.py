"""`cv_glm` against boot's, on each of its three routes."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest

import r_compat
from pycaretfolds import CaretWarning, InputError, Stream, cv_glm, get_stream, glm, kfoldLM, lm
from pycaretfolds.stats.estimates import GeneralizedEstimate
from support.checks import assert_close
from support.datasets import dataset
from support.live import run_r

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")

CARS = dataset("mtcars")
COSTS = {
    "squared": None,
    "absolute": lambda y, mean: np.abs(y - mean).mean(),
    "wrong": lambda y, mean: np.mean(np.abs(y - mean) > 0.5),
}
DELTAS = """function(calls) lapply(calls, function(call) {
    cost <- switch(call$cost,
        squared = function(y, m) mean((y - m)^2), absolute = function(y, m) mean(abs(y - m)),
        wrong = function(y, m) mean(abs(y - m) > 0.5))
    arguments <- list(as.formula(call$formula), call$family, call$table)
    if (call$weighted) arguments$weights <- quote(w)
    set.seed(call$seed)
    tryCatch({
        found <- boot::cv.glm(call$table, do.call(glm, arguments), cost, call$K)
        c(found$K, found$delta, runif(1))
    }, error = function(condition) NaN)
})"""
SIDES = [
    *("x + z", "x * g", "poly(x, 3) + z", "scale(x) + g", "x + I(2 * x) + z", "x + spike", "1"),
    *("splines::ns(x, 3)", "poly(x, 2) - 1", "poly(x, 2):z", "x + offset(z / 9)", "x + rare"),
]
MODELS = [
    *[("y", "gaussian")] * 4,
    *(("kind", "binomial"), ("cbind(count, 3)", "binomial"), ("count", "poisson")),
]


def random_call(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.choice([24, 30, 41]))
    x, z = rng.normal(size=(2, n)).round(2)
    table = pd.DataFrame({"x": x, "z": z, "y": x + rng.normal(size=n), "w": rng.integers(1, 4, n)})
    table["g"] = rng.permutation(np.resize(list("ab"), n))
    table["rare"] = rng.permutation(np.resize([*"ab" * 10, "c"], n))
    table["spike"], table["count"] = (np.arange(n) == 3) * 1.0, rng.poisson(np.exp(1 + x / 3))
    table["kind"] = pd.Categorical(np.where(x + 3 * rng.normal(size=n) > 0, "yes", "no"))
    response, family = MODELS[rng.integers(len(MODELS))]
    # A level or column that few rows have would separate the classes.
    sides = [side for side in SIDES if response == "y" or not {"rare", "spike"} & {*side.split()}]
    return {
        "seed": seed,
        "table": table,
        "formula": f"{response} ~ {rng.choice(sides)}",
        "family": family,
        "weighted": bool(rng.random() < 0.3),
        "cost": str(rng.choice(list(COSTS), p=[0.6, 0.2, 0.2])),
        "K": int(rng.choice([n, 3, 5, 7, 10])),
    }


def assert_deltas_match(ask, seeds):
    calls, answered = list(map(random_call, seeds)), 0
    for call, expected in zip(calls, ask(DELTAS, calls), strict=True):
        table = pl.from_pandas(call["table"]) if call["seed"] % 4 == 1 else call["table"]
        fit = glm(call["formula"], call["family"], table, "w" if call["weighted"] else None)
        stream = Stream(call["seed"])
        if np.isnan(expected).any():
            with pytest.raises(InputError, match="new levels|drew no rows"):
                cv_glm(table, fit, COSTS[call["cost"]], call["K"], seed=stream)
            continue
        found = cv_glm(table, fit, COSTS[call["cost"]], call["K"], seed=stream)
        assert (found.K, stream.uniforms(1)[0]) == (expected[0], expected[3])
        assert_close(found.delta, expected[1:3])
        answered += 1
    return answered


def test_deltas_and_stream_are_boots(r):
    assert assert_deltas_match(r, range(20)) >= 15


@pytest.mark.live
def test_deltas_and_stream_are_boots_on_many_calls():
    assert assert_deltas_match(run_r, range(100, 215)) >= 100


@pytest.mark.parametrize(("asked", "used"), [(10, 11), (7, 8)])
def test_k_moves_as_published(asked, used):
    with pytest.warns(CaretWarning, match=f"has been set to {used}"):
        found = cv_glm(CARS, glm("mpg ~ wt", data=CARS), K=asked, seed=1)
    assert used == found.K == len(found.folds)


@pytest.mark.parametrize("K", [None, 4])
@pytest.mark.parametrize("cost", ["squared", "absolute"])
def test_a_gaussian_model_is_not_refitted(monkeypatch, K, cost):
    fit = glm("mpg ~ poly(hp, 3) + factor(cyl)", data=CARS)
    monkeypatch.setattr(GeneralizedEstimate, "of", None)
    assert np.isfinite(cv_glm(CARS, fit, COSTS[cost], K, seed=1).delta).all()


def test_its_folds_give_its_error_and_it_prints_as_rs_list(r):
    code = """function(x) {
        set.seed(1)
        capture.output(boot::cv.glm(x, glm(mpg ~ wt, data = x), K = 4)[c("K", "delta")])
    }"""
    found = pickle.loads(pickle.dumps(cv_glm(CARS, glm("mpg ~ wt", data=CARS), K=4, seed=1)))
    errors = kfoldLM(CARS, formula="mpg ~ wt", folds=found.folds).resample["RMSE"]

    assert_close(np.mean(errors**2), found.delta[0])
    assert str(found) == "\n".join(r(code, CARS)).strip()


def test_the_complete_rows_serve_a_model_that_dropped_the_others(r):
    air = dataset("airquality")[["Ozone", "Wind"]]
    code = "function(x) boot::cv.glm(na.omit(x), glm(Ozone ~ Wind, data = x))$delta"
    assert_close(cv_glm(air.dropna(), glm("Ozone ~ Wind", data=air)).delta, r(code, air))


@pytest.mark.parametrize("formula", ["mpg ~ hp", "mpg ~ splines::ns(hp, 2)"])
def test_a_vector_of_weights_is_split_like_a_column(formula):
    fits = [glm(formula, data=CARS, weights=weights) for weights in ("wt", CARS["wt"].tolist())]
    assert_close(*(cv_glm(CARS, fit, K=4, seed=1).delta for fit in fits))


def test_what_boot_would_score_wrongly_is_refused():
    fit, before = glm("mpg ~ wt", data=CARS), get_stream().copy()
    gaps = CARS.assign(wt=CARS["wt"].where(CARS["hp"] > 60))
    long = pd.DataFrame({"y": np.arange(101.0) % 7})
    for arguments, message in [
        ((CARS, lm("mpg ~ wt", CARS)), "comes from lm"),
        ((gaps, glm("mpg ~ wt", data=gaps)), "fitted to 31"),
        ((CARS[::-1], fit), "in the same order"),
        ((CARS[::-1], glm("mpg ~ wt", data=CARS, subset=range(31, -1, -1))), "in the same order"),
        ((long, glm("y ~ 1", data=long), None, 50), "drew no rows"),
        ((CARS, glm("mpg ~ factor(carb)", data=CARS)), "Without the rows of Fold.*new levels"),
        ((CARS, fit, 10), "`cost` must be a function"),
        ((CARS, fit, lambda y, mean: y - mean), "returns one number"),
        ((CARS, fit, None, 33), "from 2 to the 32 rows"),
    ]:
        with pytest.raises(InputError, match=message):
            cv_glm(*arguments)
    assert get_stream() == before


@pytest.mark.live
def test_verify_passes_and_notices_another_delta():
    table = CARS.assign(am=CARS["am"].map({0: "automatic", 1: "manual"}))
    report = r_compat.verify(cv_glm, table, glm("am ~ hp", "binomial", table), COSTS["wrong"], 5)

    report.raise_for_mismatch()
    assert not r_compat.compare(replace(report.ours, delta=report.ours.delta + 1e-6), report.theirs)
