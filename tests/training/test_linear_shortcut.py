"""Wherever the one-pass shortcut is trusted, it equals statsmodels to 1e-9."""

import numpy as np
import pandas as pd
import pytest

from pycaretfolds import CaretBootstrap, CaretTimeSlices, CaretWarning, kfoldLM
from pycaretfolds.core.tolerances import SHORTCUT
from pycaretfolds.stats.estimates import LinearEstimate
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
