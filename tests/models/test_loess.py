import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pycaretfolds.models.loess import fitted_values
from support.checks import assert_close

LOESS = "function(xs, ys) Map(function(x, y) unname(fitted(loess(y ~ x))), xs, ys)"
SHAPES = {
    "distinct": lambda random, n: random.normal(size=n),
    "ties": lambda random, n: random.randint(0, n // 2 + 2, n),
    "skewed ties": lambda random, n: np.round(3 * random.exponential(size=n) ** 2),
    "mostly zero": lambda random, n: random.normal(size=n) * (random.rand(n) < 0.4),
    "far from zero": lambda random, n: 1.7e9 + 1000 * random.rand(n),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_fitted_values_match_r(r, shape):
    random = np.random.RandomState(1)
    sizes = [*range(4, 28), 40, 101, 180]
    # Adding zero turns -0.0, which sorts either side of 0.0, into 0.0.
    xs = [np.sort(SHAPES[shape](random, n)).astype(float) + 0.0 for n in sizes]
    xs = [x for x in xs if x[0] < x[-1]]
    ys = [random.normal(size=len(x)) for x in xs]

    for x, y, theirs in zip(xs, ys, r(LOESS, xs, ys), strict=True):
        ours = fitted_values(x, y)
        assert (ours is None) == np.isnan(theirs).any()
        if ours is not None:
            assert_close(ours, theirs)


@given(st.sets(st.integers(-300, 300), min_size=8), st.tuples(*[st.integers(-5, 5)] * 3))
def test_a_parabola_is_reproduced(points, coefficients):
    x = np.array(sorted(points)) / 100
    y = np.polyval(coefficients, x)

    assert_close(fitted_values(x, y), y)
