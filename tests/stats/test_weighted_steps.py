"""A large glm's steps through cross-products equal those through QR, or give way to them."""

import warnings

import numpy as np
import pandas as pd
import pytest

from pycaretfolds import InputError, binomial, coef, fitted, glm, summary, train, trainControl
from pycaretfolds.core.threads import using_threads
from pycaretfolds.core.tolerances import EXACT, SEPARATED, SHORTCUT
from pycaretfolds.stats import weighted_steps
from support.checks import assert_close

FAMILIES = ["binomial", binomial("probit"), "poisson", "gaussian", "Gamma"]


def awkward_table(rng, family):
    n, p = rng.randint(60, 400), rng.randint(2, 7)
    x = rng.normal(size=(n, p))
    eta = x @ rng.normal(size=p) * rng.choice([0.3, 0.3, 1, 30])
    if rng.rand() < 0.4:
        x[:, -1] = x[:, 0] + x[:, -1] * rng.choice([0, 1e-4, 1e-2])
    if rng.rand() < 0.2:
        x[:, 1] = np.arange(n) < 2
    x = (x + rng.choice([0, 0, 10, 1e3], p)) * 10.0 ** rng.randint(-8, 9, p)
    outcomes = {
        "poisson": rng.poisson(np.exp(np.tanh(eta))),
        "gaussian": eta + rng.normal(size=n) + rng.choice([0, 1e4]),
        "Gamma": rng.gamma(5, 3 + np.tanh(eta)),
    }
    y = outcomes.get(family, 1.0 * (rng.logistic(size=n) < eta))
    return pd.DataFrame(x).add_prefix("x").assign(y=y)


def fit_and_messages(*arguments):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            model = glm("y ~ .", *arguments)
        except InputError as error:
            return None, [type(error)]
    return model, [str(warning.message) for warning in caught]


@pytest.mark.parametrize("seed", range(100))
def test_awkward_tables(seed, monkeypatch):
    rng, family = np.random.RandomState(seed), FAMILIES[seed % 5]
    data = awkward_table(rng, family)
    weights = rng.randint(0, 4, len(data)) if seed % 3 == 0 else None
    plain, expected = fit_and_messages(family, data, weights)
    monkeypatch.setattr(weighted_steps, "_FEWEST_CELLS", 0)
    quick, messages = fit_and_messages(family, data, weights)

    assert messages == expected
    if plain is not None:
        assert summary(quick).iter == summary(plain).iter
        assert_close(fitted(quick), fitted(plain), EXACT)
        if not any("glm.fit" in message for message in expected):
            theirs = summary(plain).coefficients.iloc[:, 2]
            assert_close(summary(quick).coefficients.iloc[:, 2], theirs, SEPARATED)


def large_table(rows, columns):
    rng = np.random.RandomState(0)
    x = pd.DataFrame(rng.normal(size=(rows, columns))).add_prefix("x")
    return x.assign(y=1.0 * (rng.logistic(size=rows) < x["x0"] - x["x1"]))


@pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")
@pytest.mark.parametrize(
    ("columns", "more", "factorisations"),
    [(3, "", 0), (70, "", 0), (3, "+ I(2 * x0)", 1), (3, "- x0 + I(x0 + 1e4)", 1)],
)
def test_a_large_fit_needs_at_most_one_qr(monkeypatch, columns, more, factorisations):
    data, calls, original = large_table(20_000, columns), [], weighted_steps.least_squares
    monkeypatch.setattr(weighted_steps, "least_squares", lambda *a: calls.append(1) or original(*a))
    quick = summary(glm(f"y ~ . {more}", "binomial", data))
    assert len(calls) == factorisations

    monkeypatch.setattr(weighted_steps, "_FEWEST_CELLS", np.inf)
    plain = summary(glm(f"y ~ . {more}", "binomial", data))
    assert quick.iter == plain.iter
    assert_close(quick.coefficients, plain.coefficients, SHORTCUT)


def test_threads_change_no_bit():
    data, found = large_table(70_000, 30), []
    for threads in (1, 3):
        with using_threads(threads):
            found.append(coef(glm("y ~ .", "binomial", data)).tolist())
    assert found[0] == found[1]


def test_resamples_on_threads_change_no_bit():
    data, found = large_table(100_000, 4).astype({"y": "category"}), []
    control = trainControl("cv", 6, savePredictions="all", classProbs=True)
    data["y"] = data["y"].cat.rename_categories(["no", "yes"])
    for threads in (1, 3):
        with using_threads(threads):
            found.append(train("y ~ .", data, "glm", trControl=control, seed=1).pred)
    pd.testing.assert_frame_equal(*found, check_exact=True)
