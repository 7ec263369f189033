"""Computed columns have R's very bits, since a network or a tie can turn on one."""

import numpy as np
import pandas as pd
import pytest

import pycaretfolds as p
import r_compat
from pycaretfolds.rbase.c_library import FUNCTIONS
from support import live
from support.checks import assert_close
from support.datasets import dataset
from support.r_arithmetic import needs_reference_exp

pytestmark = pytest.mark.filterwarnings(
    "ignore::pycaretfolds.CaretWarning", "ignore::r_compat.RWarning"
)

TERMS = [
    *(f"{name}(x)" for name in FUNCTIONS),
    *("log(x, 3)", "log(x, 10)", "I(x^2)", "I(x^3)", "I(x^0.3)", "I(x^-1)", "I(2^x)", "I(x^x)"),
    *("poly(x, 3, raw = TRUE)", "scale(x)", "scale(x, FALSE)", "scale(x, 1)"),
]
BOSTON = dataset("BostonHousing")[["medv", "crim", "tax", "lstat", "rad"]][:200]


@pytest.mark.live  # the C library must be this machine's on both sides
@pytest.mark.parametrize("term", TERMS)
def test_a_term_has_rs_bits(term):
    values = np.random.default_rng(0).uniform(-1, 3, 4000).round(4)
    table = pd.DataFrame({"x": np.r_[values[values != 0], np.nan]})
    ours, theirs = (side.model_matrix(f"~ 0 + {term}", table) for side in (p, r_compat))
    np.testing.assert_array_equal(ours, theirs)


@pytest.mark.live
@pytest.mark.parametrize("method", ["nnet", "rf", "knn"])
@pytest.mark.parametrize(
    ("formula", "steps"),
    [
        ("medv ~ scale(rad) + log1p(crim) + I(lstat^3 / 1e4)", None),
        ("medv ~ .", ["BoxCox", "scale"]),
    ],
)
def test_models_that_turn_on_a_bit_are_rs(method, formula, steps):
    needs_reference_exp(live.run_r)
    options = {"nnet": {"linout": True}, "rf": {"ntree": 30}}.get(method, {})
    options |= {"trControl": p.trainControl("cv", 2), "tuneLength": 2, "seed": 1}
    r_compat.verify(p.train, formula, BOSTON, method, steps, **options).raise_for_mismatch()


def test_rs_orthogonal_polynomials_part_equal_values_by_rounding(r):
    table = BOSTON[["rad"]]
    theirs = np.asarray(r("function(data) unname(poly(data$rad, 2)[, 1])", table))
    ours = p.model_matrix("~ poly(rad, 2)", table).iloc[:, 1]

    assert ours.nunique() == table["rad"].nunique() < len(np.unique(theirs))
    assert_close(ours, theirs, 1e-13)
