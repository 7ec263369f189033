"""Wherever the one-pass shortcut is trusted, it equals statsmodels to 1e-9."""

import warnings

import numpy as np
import pandas as pd
import pytest

from pycaretfolds import (
    CaretBootstrap,
    CaretTimeSlices,
    CaretWarning,
    InputError,
    kfoldLM,
    train,
    trainControl,
)
from pycaretfolds.core.tolerances import SHORTCUT
from pycaretfolds.models.linear.lm import LinearRegression
from pycaretfolds.stats.estimates import GeneralizedEstimate, LinearEstimate
from support.checks import assert_close
from support.datasets import dataset

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")


def awkward_table(rng):
    n, p = rng.randint(15, 60), rng.randint(1, 6)
    x = rng.normal(size=(n, p))
    if rng.rand() < 0.5:
        x[:, -1] = x[:, 0] + x[:, -1] * 10.0 ** -rng.randint(0, 18)
    if rng.rand() < 0.3:
        x[rng.randint(n), rng.randint(p)] *= 10.0 ** rng.randint(1, 9)
    if rng.rand() < 0.3:
        x[:, 0] = np.arange(n) == rng.randint(n)
    y = x @ rng.normal(size=p) + rng.normal(size=n) * 10.0 ** -rng.randint(0, 5)
    if rng.rand() < 0.2:
        y[rng.randint(n)] *= 10.0 ** rng.randint(1, 7)
    x = (x + rng.choice([0, 0, 10, 1e4, 1e7], p)) * 10.0 ** rng.randint(-8, 9, p)
    return pd.DataFrame(x).add_prefix("x").assign(y=y)


@pytest.mark.parametrize("seed", range(150))
def test_awkward_tables(seed):
    rng = np.random.RandomState(seed)
    data = awkward_table(rng)
    options = [
        {"k": 4, "repeats": 2},
        {"k": len(data)},
        {"folds": CaretBootstrap(4)},
        {"folds": CaretTimeSlices(10, 3, skip=2)},
    ][seed % 4]
    options |= {"formula": rng.choice(["y ~ .", "y ~ .", "y ~ 0 + ."]), "seed": seed}
    options["weights"] = rng.randint(0, 9, len(data)) if seed % 3 == 0 else None
    quick, refitted = (kfoldLM(data, engine=name, **options) for name in ("auto", "statsmodels"))

    spread = data["y"].std()
    assert_close(quick.pred["pred"] / spread, refitted.pred["pred"] / spread, SHORTCUT)
    assert_close(quick.resample["TrainRsquared"], refitted.resample["TrainRsquared"], SHORTCUT)


@pytest.fixture
def refits(monkeypatch):
    calls, original = [], LinearEstimate.of
    monkeypatch.setattr(LinearEstimate, "of", lambda rows: calls.append(1) or original(rows))
    return calls


@pytest.mark.parametrize(
    "formula", ["medv ~ .", "medv ~ . + I(2 * rm)", "medv ~ poly(lstat, 5, raw = TRUE) + rm * nox"]
)
@pytest.mark.parametrize("k", [10, 506])
def test_ordinary_data_needs_no_refit(refits, formula, k):
    kfoldLM(dataset("BostonHousing"), k, formula)
    assert len(refits) <= k // 100


def test_statsmodels_engine_refits_every_fold(refits):
    kfoldLM(dataset("mtcars"), 4, engine="statsmodels")
    assert len(refits) == 4


@pytest.mark.parametrize("options", [{"k": 3, "repeats": 2}, {"folds": CaretBootstrap(2)}])
def test_many_blocks(refits, options):
    data = pd.DataFrame(np.random.RandomState(0).normal(5, size=(150_000, 6)))
    data.iloc[::1000, 2] = np.nan
    quick = kfoldLM(data, seed=1, **options)

    assert not refits
    assert_close(
        quick.pred["pred"],
        kfoldLM(data, engine="statsmodels", seed=1, **options).pred["pred"],
        SHORTCUT,
    )


def test_a_row_major_table_with_columns_out_of_order():
    values = np.random.RandomState(0).normal(size=(300, 7))
    data = pd.DataFrame(values, columns=list("abcdefg"), copy=False)
    formula = "d ~ a + b + c + I(a^2) + g + e + f"

    assert_close(
        kfoldLM(data, 5, formula, seed=1).results,
        kfoldLM(data, 5, formula, engine="statsmodels", seed=1).results,
    )


def test_many_columns(refits):
    data = pd.DataFrame(np.random.RandomState(0).normal(size=(400, 131)))
    quick = kfoldLM(data, 3, seed=1)

    assert not refits
    assert_close(quick.results, kfoldLM(data, 3, engine="statsmodels", seed=1).results, SHORTCUT)


@pytest.mark.parametrize("formula", ["y ~ .", "y ~ 0 + ."])
@pytest.mark.parametrize("options", [{"k": 5, "repeats": 2}, {"folds": CaretBootstrap(6)}])
def test_rare_levels_need_no_refit_and_are_still_warned_of(refits, formula, options):
    data = pd.DataFrame(np.random.RandomState(0).normal(size=(90, 2)), columns=["y", "x"])
    data = data.assign(g=[*"ab" * 40, *"cdefghijkl"], x=data["x"].mask(data.index % 17 == 0))
    fits, messages = [], []
    for engine in ("auto", "statsmodels"):
        assert not refits
        with pytest.warns(CaretWarning) as caught:
            fits.append(kfoldLM(data, formula=formula, engine=engine, seed=1, **options))
        messages.append([str(warning.message) for warning in caught])

    assert_close(fits[0].resample.iloc[:, 1:], fits[1].resample.iloc[:, 1:], SHORTCUT)
    assert messages[0] == messages[1]


def outcome_of(call, *arguments, **options):
    """Return the held-out predictions, or none after an error, and all that was said."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            pred = call(*arguments, **options).pred["pred"].to_numpy()
        except InputError as error:
            return np.zeros(0), [str(error)]
    return pred, [str(warning.message) for warning in caught]


def assert_as_refits(data, **options):
    quick, said = outcome_of(kfoldLM, data, seed=1, **options)
    refitted, expected = outcome_of(kfoldLM, data, seed=1, engine="statsmodels", **options)
    assert said == expected
    assert_close(quick / data["y"].std(), refitted / data["y"].std(), SHORTCUT)


def mixed_table(rng, n=120):
    data = pd.DataFrame(rng.normal(3, size=(n, 3)), columns=["y", "x", "z"])
    return data.assign(g=rng.choice([*"abc"], n), h=rng.choice([*"uv"], n))


SAME_FIT = [
    "y ~ poly(x, 3) + z",
    "y ~ . + poly(x, 2)",
    "y ~ scale(x) * scale(z)",
    "y ~ poly(log(abs(x)), 2) * g",
    "y ~ g / scale(x)",
    "y ~ 0 + g + scale(x)",
    "y ~ g * h + g:h:scale(x)",
    "y ~ poly(x, z, degree = 2) + offset(z)",
]
ANOTHER_FIT = [
    "y ~ 0 + poly(x, 2)",
    "y ~ 0 + z + scale(x)",
    "y ~ scale(x):z",
    "y ~ scale(x) + scale(x):g",
    "y ~ scale(x) + scale(x):scale(z)",
    "y ~ z:g + z:h + g:h + g:h:scale(x)",
    "y ~ splines::ns(x, 3)",
    "y ~ splines::bs(x, 4) + scale(z)",
]
R_LOOP = """function(d, formula, fold) {
    unlist(lapply(1:4, function(k) suppressWarnings(
        unname(predict(lm(as.formula(formula), d[fold != k, ]), d[fold == k, ])))))
}"""


@pytest.mark.parametrize("formula", SAME_FIT + ANOTHER_FIT)
def test_a_basis_costs_refits_only_if_it_changes_the_fit(r, refits, formula):
    data, fold = mixed_table(np.random.RandomState(0)), np.arange(120) % 4 + 1
    fit = kfoldLM(data, formula=formula, folds=fold)

    assert len(refits) == 4 * (formula in ANOTHER_FIT)
    assert_close(fit.pred["pred"], r(R_LOOP, data, formula, fold))


def test_leave_one_out_with_a_polynomial_needs_no_refit(refits):
    kfoldLM(mixed_table(np.random.RandomState(0)), 120, "y ~ poly(x, 3)")
    assert not refits


@pytest.mark.parametrize("seed", range(60))
def test_random_formulas_with_bases(seed):
    rng = np.random.RandomState(seed)
    data = mixed_table(rng, 60)
    if seed % 3 == 0:  # some training sets lack a level, or have too few values for the degree
        data = data.assign(x=np.r_[rng.choice([1, 2], 59), 4], g=[*data["g"][:-1], "d"])
    data.loc[: seed % 5 - 3, "z"] = np.nan
    pool = ["poly(x, 2)", "scale(x)", "scale(z)", "z", "g", "h"]
    terms = ["*:/"[rng.randint(3)].join(rng.choice(pool, rng.randint(1, 3), False)) for _ in "ab"]
    options = [{"k": 4}, {"folds": CaretBootstrap(3)}, {"k": 3, "weights": rng.randint(0, 4, 60)}]
    formula = f"y ~ {rng.choice([1, 1, 0])} + {' + '.join(terms)}"
    assert_as_refits(data, formula=formula, **options[rng.randint(3)])


def test_a_group_that_sits_at_the_mean_but_for_rounding():
    x = np.r_[[0.1, 0.5] * 20, [0.3, 0.1 + 0.2] * 10]
    data = mixed_table(np.random.RandomState(0), 60).assign(x=x, g=["a"] * 40 + ["b"] * 20)
    assert_as_refits(data, k=4, formula="y ~ g * scale(x)")


@pytest.mark.parametrize("is_fixed", [False, True])
@pytest.mark.parametrize(("window", "horizon", "skip"), [(20, 1, 0), (30, 4, 6), (15, 2, 40)])
def test_windows_need_no_refit(refits, is_fixed, window, horizon, skip):
    data = mixed_table(np.random.RandomState(0))
    data.loc[[5, 17], "z"] = np.nan
    folds = CaretTimeSlices(window, horizon, fixed_window=is_fixed, skip=skip)
    options = {"formula": "y ~ x + z", "folds": folds, "weights": data["x"].abs()}
    kfoldLM(data, **options)

    assert not refits
    assert_as_refits(data, **options)


def test_windows_in_several_batches(monkeypatch):
    monkeypatch.setattr("pycaretfolds.models.linear.shortcut._BATCH_CELLS", 1)
    data = mixed_table(np.random.RandomState(0))
    assert_as_refits(data, formula="y ~ x + h", folds=CaretTimeSlices(20, 2))


STEPS = [["center", "scale"], "range", "scale", ["zv", "center"], ["medianImpute", "range"]]


@pytest.mark.parametrize("steps", STEPS)
def test_rescaling_needs_only_the_final_fit(refits, steps):
    train("medv ~ .", dataset("BostonHousing"), "lm", preProcess=steps, seed=1)
    assert len(refits) == 1


@pytest.mark.parametrize("seed", range(100))
def test_rescaled_awkward_tables(seed, monkeypatch):
    rng = np.random.RandomState(seed)
    data = awkward_table(rng)
    if seed % 7 == 0:
        data["far"] = 1e13 + rng.randint(0, 50, len(data))
    if seed % 11 == 0:
        data.loc[3, "x0"] = np.nan
    bounds = {"rangeBounds": (1e8, 1e8 + 1)} if seed % 20 == 1 else {}
    scheme = rng.choice(["cv", "boot", "LOOCV"])
    options = {
        "preProcess": STEPS[seed % 5],
        "trControl": trainControl(scheme, 3, savePredictions="all", preProcOptions=bounds),
        "weights": rng.randint(0, 9, len(data)) if seed % 3 == 0 else None,
        "tuneGrid": {"intercept": [seed % 13 > 0]},
        "na_action": "na.pass",
        "seed": seed,
    }
    quick, said = outcome_of(train, "y ~ .", data, "lm", **options)
    monkeypatch.setattr(LinearRegression, "rescaled_shortcut", lambda *_: None)
    refitted, expected = outcome_of(train, "y ~ .", data, "lm", **options)

    assert said == expected
    assert_close(quick / data["y"].std(), refitted / data["y"].std(), SHORTCUT)


@pytest.mark.parametrize("formula", ["y ~ x + g + z", "y ~ 0 + g", "y ~ h + g * x", "y ~ g + I(g)"])
@pytest.mark.parametrize(
    "options", [{"k": 5}, {"folds": CaretBootstrap(3)}, {"folds": CaretTimeSlices(300, 9, skip=30)}]
)
def test_a_factor_with_many_levels(refits, formula, options):
    rng = np.random.RandomState(0)
    data = mixed_table(rng, 400).assign(g=rng.choice([*"abcdefghijklmn"], 400))
    data.loc[[3, 350], "g"], data.loc[[7, 360], "z"] = None, np.nan
    if "z" in formula:
        data.loc[390, "g"] = "rare"
    options = {**options, "formula": formula, "weights": rng.randint(1, 4, 400)}
    kfoldLM(data, seed=1, **options)

    assert len(refits) <= 2  # a held-out row with a gap may cost one
    assert_as_refits(data, **options)


@pytest.mark.parametrize("method", ["lm", "glm"])
@pytest.mark.parametrize("seed", range(40))
def test_train_with_gaps_and_rare_levels(seed, method, monkeypatch):
    rng = np.random.RandomState(seed)
    data = awkward_table(rng) if seed % 2 else mixed_table(rng, 40)
    if seed % 4 == 0:
        data.loc[rng.randint(8), "g"] = rng.choice(["A", "rare"])
    data.loc[rng.randint(8, size=seed % 3), "g" if seed % 8 == 0 else data.columns.drop("y")[0]] = (
        np.nan
    )
    if seed % 10 == 0:  # a level that no complete row has
        data.loc[20, ["x", "h"]] = np.nan, "w"
    given = ("y ~ .", data) if seed % 5 else (data.drop(columns="y"), data["y"])
    options = {
        "preProcess": "center" if seed % 9 == 0 else None,
        "trControl": trainControl(rng.choice(["cv", "boot", "LOOCV"]), 3, savePredictions="all"),
        "seed": seed,
        **({"na_action": "na.pass"} if seed % 5 else {}),
    }
    quick, said = outcome_of(train, *given, method, **options)
    monkeypatch.setattr("pycaretfolds.models.linear.lm.linear_shortcut", lambda *_: None)
    refitted, expected = outcome_of(train, *given, method, **options)

    assert len(quick) or seed % 10 == 0
    assert said == expected
    assert_close(quick / data["y"].std(), refitted / data["y"].std(), SHORTCUT)


@pytest.mark.parametrize(
    ("method", "estimate"), [("lm", LinearEstimate), ("glm", GeneralizedEstimate)]
)
def test_gaps_need_only_the_final_fit(method, estimate, monkeypatch):
    calls, original = [], estimate.of
    monkeypatch.setattr(estimate, "of", lambda *given: calls.append(1) or original(*given))
    data = mixed_table(np.random.RandomState(0))
    data.loc[::9, "x"] = np.nan
    train("y ~ .", data, method, trControl=trainControl("LOOCV"), na_action="na.pass")
    assert len(calls) == 1
