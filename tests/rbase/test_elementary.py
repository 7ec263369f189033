"""Our own exp, log, powers and density have R's bits, interpreted and compiled."""

from decimal import Decimal

import numpy as np
import pytest

from pycaretfolds.core.compiled import Kernel
from pycaretfolds.rbase import extended
from pycaretfolds.rbase.density import bandwidth, density, normal_density
from pycaretfolds.rbase.elementary import exp, log, power
from support.r_arithmetic import needs_reference_exp


def _fill(x, exps, logs):
    for i in range(len(x)):
        exps[i], logs[i] = exp(x[i]), log(abs(x[i]))


FILL = Kernel(_fill)


def both(x, form=None):
    exps, logs = np.empty(len(x)), np.empty(len(x))
    (form or FILL.compiled)(np.array(x, float), exps, logs)
    return exps, logs


def spread(count):
    draws = np.random.RandomState(1)
    return draws.uniform(-1, 1, count) * draws.choice([0.001, 1, 15, 500], count)


def test_exp_has_rs_bits_even_where_they_are_not_the_nearest(r):
    needs_reference_exp(r)
    x = spread(20_000)
    misrounded = both(x)[0] != [float(Decimal(one).exp()) for one in x]
    x = np.r_[x[misrounded], x[:100], -800, -745.2, 0, 709.7, 710, -np.inf, np.inf]
    assert misrounded.sum() > 5
    assert both(x)[0].tolist() == r("function(x) exp(x)", x).tolist()


@pytest.mark.live
def test_a_million_exponentials_and_logs_against_r():
    from support.live import run_r

    needs_reference_exp(run_r)
    x = spread(10**6)
    exps, logs = both(x)
    assert (exps == run_r("exp", x)).all()
    theirs = run_r("log", np.abs(x))
    assert (logs != theirs).mean() < 1e-3
    assert (np.abs(logs - theirs) <= np.spacing(np.abs(theirs))).all()


def test_log_is_within_a_whisker_of_half_a_last_bit():
    near_one = 1 + np.linspace(-0.02, 0.02, 800)
    x = np.r_[np.abs(spread(1000)), near_one, 5e-324, 1e-310, 1e-80, 1.7e308]
    for value, found in zip(x, both(x)[1], strict=True):
        assert abs(Decimal(found) - Decimal(value).ln()) < 0.53 * np.spacing(abs(found))
    assert both([1.0])[1] == 0


def test_interpreted_and_compiled_agree():
    x = np.r_[spread(300), np.nan, -744.0, 1e-320, 1e300]
    np.testing.assert_array_equal(both(x, FILL.interpreted), both(x))
    assert np.isnan(both([np.nan])).all()


def test_powers_have_rs_bits(r):
    needs_reference_exp(r)
    exponents, counts = np.random.RandomState(2).uniform(-5, 1, 100), np.arange(2.0, 100)
    assert [power(10, one) for one in exponents] == r("function(x) 10^x", exponents).tolist()
    assert [power(one, -0.2) for one in counts] == r("function(n) n^-0.2", counts).tolist()


def test_the_normal_density_has_rs_bits_into_its_tails(r):
    needs_reference_exp(r)
    x = np.r_[np.linspace(-40, 50, 91), 66.5, 1e200]
    theirs = r("function(x) dnorm(x, 0.3, 1.7)", x)
    assert [normal_density(one, 0.3, 1.7) for one in x.tolist()] == theirs.tolist()


def assert_same_density(ask, seed):
    draws = np.random.RandomState(seed)
    x = draws.standard_cauchy(draws.randint(2, 300)) * 10.0 ** draws.randint(-2, 4)
    x = x.round(draws.randint(4)) if seed % 10 else np.full(5, seed / 10)
    theirs = ask("function(x) with(density(x), list(ends = range(x), y = y))", x)
    ends, heights = density(x, bandwidth(x, np.sqrt(extended.variance(x))))
    assert (list(ends), heights.tolist()) == (theirs["ends"].tolist(), theirs["y"].tolist())


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_density_has_rs_bits_and_so_its_rounding_errors(r, seed):
    needs_reference_exp(r)
    assert_same_density(r, seed)


@pytest.mark.live
def test_density_on_many_samples():
    from support.live import run_r

    needs_reference_exp(run_r)
    for seed in range(200):
        assert_same_density(run_r, seed)
