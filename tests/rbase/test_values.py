"""Quantiles, bins, number spelling and aliasing against base R."""

import numpy as np
import pytest

from pycaretfolds.rbase.bins import cut, quantile
from pycaretfolds.rbase.formatting import as_character, format_numbers, format_p_values
from pycaretfolds.rbase.least_squares import least_squares
from support.checks import assert_close


@pytest.mark.parametrize("n", [1, 2, 7, 10_001, 60_000])
@pytest.mark.parametrize("breaks", [2, 3, 5, 8, 30])
def test_quantiles_bit_for_bit(r, n, breaks):
    values = np.random.RandomState(n).randint(-5000, 5000, n) / 10
    theirs = r("function(x, g) unname(quantile(x, seq(0, 1, length = g)))", values, breaks)

    assert quantile(values, np.linspace(0, 1, breaks)).tolist() == theirs.tolist()


@pytest.mark.parametrize(
    "breaks",
    [
        [0, 1, 2],
        [1000, 1234, 1e5],
        [1, 1.001, 1.002],
        [-np.inf, -0.0, np.inf],
        [0, np.inf],
        [1, 1 + 1e-14, 2],
        list(range(20)),
    ],
)
@pytest.mark.parametrize(("right", "lowest"), [(True, True), (True, False), (False, True)])
def test_cut(r, breaks, right, lowest):
    edges = np.array(breaks, float)
    values = np.r_[edges, edges + 0.0005, -7, np.nan]
    theirs = r(
        "function(x, b, r, l) cut(x, b, right = r, include.lowest = l)",
        values,
        edges,
        right,
        lowest,
    )
    ours = cut(values, edges, right=right, include_lowest=lowest)

    assert (list(ours.levels), ours.codes.tolist()) == (
        list(theirs.categories),
        theirs.codes.tolist(),
    )


def test_spelling(r):
    values = [
        1.0,
        1e5,
        123456.0,
        1e-4,
        0.00012,
        -0.0,
        1 / 3,
        1e15,
        1e-300,
        2.5e10,
        0.1 + 0.2,
        np.inf,
    ]
    theirs = r("function(x) list(as.character(x), trimws(sapply(x, format, digits = 4)))", values)

    assert [as_character(value) for value in values] == theirs[0].tolist()
    assert [format_numbers([value], 4)[0] for value in values] == theirs[1].tolist()


@pytest.mark.parametrize("seed", range(12))
def test_aliased_columns_are_rs(r, seed):
    rng = np.random.RandomState(seed)
    x = rng.randint(0, 2, (rng.randint(3, 12), 5)).astype(float)
    x = np.c_[x, x[:, 0] + x[:, 1], 0 * x[:, 0], 1e6 * x[:, 2]][:, rng.permutation(8)]
    y = rng.randint(0, 9, len(x)).astype(float)

    assert_close(
        least_squares(x, y).coefficients,
        r("function(x, y) unname(lm.fit(x, y)$coefficients)", x, y),
    )


@pytest.mark.parametrize(
    "values", [[1e-20], [1e-20, 0.5], [1e-20, 0.01234], [1e-20, 3.21e-7, 0.0022]]
)
def test_p_values(r, values):
    assert format_p_values(values) == r("function(p) format.pval(p, digits = 4)", values).tolist()
