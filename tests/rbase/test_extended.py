"""R's sums, means and variances, bit for bit."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from pycaretfolds import preProcess
from pycaretfolds.core import compiled
from pycaretfolds.preprocess.linear import Standardise
from pycaretfolds.rbase import extended
from pycaretfolds.training.engine.scores import mean_and_sd

STATISTICS = extended.total, extended.column_mean, extended.mean, extended.variance
IN_R = """function(x) rbind(
    apply(x, 2, sum, na.rm = TRUE), colMeans(x, na.rm = TRUE),
    apply(x, 2, mean, na.rm = TRUE), apply(x, 2, var, na.rm = TRUE))"""

# Terms that end at the 53rd, 64th and 65th bits of one another make ties, and break them.
NEAR_TIES = [0, -1, -52, -53, -54, -63, -64, -65, -66, -110, -117, -130]
KINDS = {
    "decimals": lambda rng, shape: rng.integers(-999, 999, shape) / 10,
    "accuracies": lambda rng, shape: rng.integers(40, 50, shape) / rng.integers(50, 53, shape),
    "ties": lambda rng, shape: np.ldexp(rng.integers(-3, 4, shape), rng.choice(NEAR_TIES, shape)),
    "around one": lambda rng, shape: 1 + np.ldexp(rng.integers(-9, 9, shape), -52),
    "any size": lambda rng, shape: np.ldexp(rng.random(shape) - 0.5, rng.integers(-70, 70, shape)),
    "huge": lambda rng, shape: (rng.random(shape) - 0.5) * 1.7e308,
    "tiny": lambda rng, shape: (rng.random(shape) - 0.5) * 1e-140,
    "gaps": lambda rng, shape: np.where(rng.random(shape) < 0.4, np.nan, rng.random(shape)),
}


@pytest.fixture(params=["interpreted", "compiled"])
def either_form(request, monkeypatch):
    steps = np.inf if request.param == "interpreted" else 0
    monkeypatch.setattr(compiled, "INTERPRETED_STEPS", steps)


def ours(x):
    return np.array([statistic(x) for statistic in STATISTICS])


@pytest.mark.parametrize("kind", KINDS)
def test_sums_means_and_variances_are_rs_to_the_last_bit(r, kind, monkeypatch):
    rng = np.random.default_rng(1)
    for shape in (3, 101), (7, 50), (300, 5):
        x = KINDS[kind](rng, shape)
        expected = r(IN_R, x)
        for interpreted_steps in np.inf, 0:
            monkeypatch.setattr(compiled, "INTERPRETED_STEPS", interpreted_steps)
            assert_array_equal(ours(x), expected)


def test_the_65th_bit_rounds_to_even_unless_a_later_one_is_set(r, either_form):
    half, last = 2.0**-64, 2.0**-63
    terms = [
        [1, half, 0, -1],
        [1, last, half, -1],
        [1, half * (1 + 2.0**-52), 0, -1],
        [1, last, half * (1 - 2.0**-53), -1],
        [1, -half, 0, -1],
        [1, -half / 2, 0, -1],
        [1, -half / 2 * (1 + 2.0**-52), 0, -1],
        [1, 2.0**-53, half / 2, 0],
    ]
    x = np.array(terms).T
    assert_array_equal(ours(np.hstack([x, -x])), r(IN_R, np.hstack([x, -x])))


def test_infinite_missing_and_overflowing_values(r, either_form):
    inf, nan = np.inf, np.nan
    columns = [[inf, 1, 2], [inf, -inf, 1], [-inf, nan, 1], [nan] * 3, [nan, 2, nan], [0, 0, 0]]
    x = np.array([*columns, [1e308, 1e308, -1e308], [5e-324, 5e-324, 5e-324]]).T
    assert_array_equal(ours(x), r(IN_R, x))


def test_a_long_vector_and_an_empty_one(r):
    x = np.random.default_rng(2).random(100_000) - 0.5
    in_r = "function(x) c(sum(x), colMeans(cbind(x)), mean(x), var(x), use.names = FALSE)"
    assert_array_equal(ours(x), r(in_r, x))
    assert_array_equal(ours(x[:0]), r(in_r, x[:0]))


@pytest.mark.parametrize("center", [True, False])
def test_scaling_for_neighbours_is_carets_to_the_last_bit(r, center):
    x = KINDS["decimals"](np.random.default_rng(3), (40, 60)) + 1000.1
    code = """function(x, center) {
        x <- as.data.frame(x)
        unname(as.matrix(predict(preProcess(x, c("center"[center], "scale")), x)))
    }"""
    stage = Standardise.fit(x, tuple(map(str, range(60))), center, True, last_bit=True)
    assert_array_equal(stage.apply(x), r(code, x, center))
    if center:
        assert_array_equal(preProcess(x, "knnImpute").predict(x), stage.apply(x))


def test_candidates_that_tie_on_paper_get_rs_means(r):
    rng = np.random.default_rng(4)
    scores = rng.integers(40, 44, (300, 10)) / 51
    means = mean_and_sd(scores)[0]
    expected = r("function(x) rowMeans(x)", scores)
    assert_array_equal(np.sign(means[:, None] - means), np.sign(expected[:, None] - expected))
