"""`sample(prob=)` and `rbinom` against R, with the stream afterwards."""

import numpy as np
import pandas as pd
import pytest

from pycaretfolds import CaretWarning, InputError, Stream, get_stream, rbinom, sample
from support.live import run_r

pytestmark = pytest.mark.filterwarnings("ignore:.*positions from 0")

DRAWS = """function(name, calls) lapply(calls, function(call) {
    set.seed(call$seed, sample.kind = call$kind)
    c(do.call(name, call$arguments), runif(1))
})"""


def weights_of(rng, n):
    return [
        np.ones(n),
        rng.integers(1, 4, n) * 1.0,
        rng.random(n) ** 4,
        np.r_[1, rng.integers(0, 2, n - 1)] * 0.1,
        0.5 ** rng.permutation(n).clip(0, 30),
    ][rng.integers(5)]


def sample_call(seed, sizes):
    rng = np.random.default_rng(seed)
    n, replace = int(rng.choice(sizes)), bool(rng.integers(2))
    prob = weights_of(rng, n)
    size = int(rng.integers(0, 1 + (2 * n if replace else np.count_nonzero(prob))))
    arguments = {"x": n, "size": size, "replace": replace, "prob": prob}
    return {"seed": seed, "kind": ["Rejection", "Rounding"][seed % 3 == 0], "arguments": arguments}


def binomial_call(seed, n):
    rng = np.random.default_rng(seed)
    size = rng.choice([0, 1, 1, 2, 10, 59, 60, 100, 333, 5000, 10**6], rng.choice([1, 1, 3, n]))
    prob = np.where(rng.random(7) < 0.2, rng.choice([0, 0.5, 1, 1e-5], 7), rng.random(7))
    arguments = {"n": n, "size": size, "prob": prob[: rng.choice([1, 1, 7])]}
    return {"seed": seed, "kind": "Rejection", "arguments": arguments}


def assert_draws_match(ask, function, calls):
    for call, expected in zip(calls, ask(DRAWS, function.__name__, calls), strict=True):
        stream = Stream(call["seed"], call["kind"])
        drawn = function(**call["arguments"], seed=stream) + (function is sample)
        np.testing.assert_array_equal(np.r_[drawn, stream.uniforms(1)], expected, str(call))


def test_the_published_samples():
    assert sample([1, 2], 10, True, [0.7, 0.3], seed=1) == [1, 1, 1, 2, 1, 2, 2, 1, 1, 1]
    assert sample(300, 4, True, range(1, 301), seed=1).to_r().tolist() == [165, 239, 187, 258]


def test_labels_drawn_from_a_count_come_with_a_warning():
    with pytest.warns(CaretWarning, match=r"use np.array\(sample\(\[1, 2\], "):
        sample(2, 150, True, [0.7, 0.3])


def test_weighted_samples_are_rs(r):
    assert_draws_match(r, sample, [sample_call(seed, [1, 2, 9, 201, 260]) for seed in range(30)])


@pytest.mark.live
def test_many_weighted_samples_are_rs():
    sizes = [1, 2, 3, 10, 64, 200, 201, 256, 257, 1000, 5000]
    calls = [sample_call(seed, sizes) for seed in range(300)]
    wide = {"x": 70_000, "size": 5000, "replace": True, "prob": np.arange(70_000.0)}
    assert_draws_match(run_r, sample, [*calls, {"seed": 1, "kind": "Rejection", "arguments": wide}])


def test_binomials_are_rs(r):
    assert_draws_match(r, rbinom, [binomial_call(seed, 40) for seed in range(30)])


@pytest.mark.live
def test_many_binomials_are_rs():
    calls = [binomial_call(seed, 3000) for seed in range(200)]
    for size, prob in (2 * 10**9, 1e-8), (2 * 10**9, 1e-3), (4 * 10**7, 0.5), (300, 0.2):
        arguments = {"n": 200_000, "size": size, "prob": prob}
        calls.append({"seed": 1, "kind": "Rejection", "arguments": arguments})
    assert_draws_match(run_r, rbinom, calls)


def test_a_missing_chance_gives_a_missing_count_and_draws_nothing(r):
    arguments = {"n": 6, "size": 10, "prob": [0.5, np.nan, 0.2]}
    with pytest.warns(CaretWarning, match="2 of the 6 values are missing"):
        assert_draws_match(r, rbinom, [{"seed": 1, "kind": "Rejection", "arguments": arguments}])


def test_a_binomial_so_wide_that_r_overflows_is_refused(r):
    ratio = r("function() {set.seed(1); var(rbinom(1e5, 2e9, 0.5)) / 5e8}")[0]
    assert ratio > 1.1
    with pytest.raises(InputError, match="spread too widely"):
        rbinom(1, 2 * 10**9, 0.5)


def test_weights_that_make_r_draw_a_weightless_value_are_refused(r):
    prob = [1, 2, 4, 1e-30, 0]
    drawn = r("function(prob) {set.seed(1); sample(5, 4, prob = prob)}", prob)
    assert 5 in drawn
    with pytest.raises(InputError, match="too wide a range"):
        sample(5, 4, prob=prob, seed=1)


SHUFFLED = pd.Series([1, 2, 3], [2, 1, 0])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sample(3, 2, prob=[1, 0, 0]), "at least 2 of the 3"),
        (lambda: sample(2, 2, True, [0, 0]), "at least 1 of the 2"),
        (lambda: sample(2, prob=[1, -1]), "zero or more"),
        (lambda: sample(2, prob=[1, None]), "no missing"),
        (lambda: sample(2, prob=[1, np.inf]), "no infinite"),
        (lambda: sample(2, prob=[1e308, 1e308]), "too wide a range"),
        (lambda: sample(2, prob=["a", "b"]), "numbers"),
        (lambda: sample(pd.Series(list("abc")), prob=SHUFFLED), "another order"),
        (lambda: rbinom(2, 1.5, 0.5), "`size` must be a whole number"),
        (lambda: rbinom(2, -1, 0.5), "`size` must be a whole number"),
        (lambda: rbinom(2, 2**31, 1e-9), "`size` must be a whole number"),
        (lambda: rbinom(2, 1, [0.5, 1.1]), "`prob` must be from 0 to 1"),
    ],
)
def test_bad_weights_and_chances_are_refused(call, message):
    before = get_stream().copy()
    with pytest.raises(InputError, match=message):
        call()
    assert get_stream() == before
