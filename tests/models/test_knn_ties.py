"""Which rows count as neighbours, and how tied votes are drawn, against caret's own functions."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from pycaretfolds import CaretWarning, InputError, Stream
from pycaretfolds.core import compiled
from pycaretfolds.core.threads import using_threads
from pycaretfolds.models.knn.model import NearestNeighbours
from pycaretfolds.models.protocol import Sample
from pycaretfolds.preprocess.neighbours.kd_tree import nearest_in_tree
from pycaretfolds.preprocess.neighbours.screen import Screen
from support.checks import assert_close

KS = [1, 2, 3, 6, 11]
MEANS = """function(x, y, new, ks) lapply(ks, function(k) tryCatch(
    predict(caret::knnreg(x, y, k = k), new), error = function(e) rep(NaN, nrow(new))))"""
VOTES = """function(x, y, new, ks, kind) lapply(ks, function(k) {
    fit <- caret::knn3(x, factor(y), k = k)
    set.seed(k, sample.kind = kind)
    list(as.integer(predict(fit, new, type = "class")) - 1L, runif(1), unname(predict(fit, new)))
})"""
BLURS = {
    "exact ties": lambda grid, random: grid,
    "ties up to rounding": lambda grid, random: grid * 0.1,
    "exact and near ties": lambda grid, random: (
        grid + random.choice([0, 0, 1e-6, 2e-5, -3e-6], grid.shape)
    ),
    "near ties": lambda grid, random: grid + 1e-5 * random.normal(size=grid.shape),
}


def fitted(x, y, ks, classes=()):
    sample = Sample(x, y, tuple(map(str, range(x.shape[1]))), classes)
    return NearestNeighbours().fit(sample, [{"k": k} for k in ks], [])


def lattice(blur, rows, columns, new_rows):
    random = np.random.RandomState(rows)
    x = BLURS[blur](random.randint(0, 6, (rows + new_rows, columns)).astype(float), random)
    return x[:rows], x[rows:] + 0.5 * random.randint(0, 2, (new_rows, 1)), random


@pytest.mark.parametrize("blur", BLURS)
@pytest.mark.parametrize(
    "shape", [(40, 2, 30), (300, 3, 30), (2100, 3, 520)], ids=["few", "screen", "tree"]
)
def test_means_over_tied_neighbours_match_r(r, blur, shape):
    x, new, random = lattice(blur, *shape)
    y = random.randint(0, 100, len(x)).astype(float)

    assert_close(fitted(x, y, KS).predict(new, [])[:, -40:], r(MEANS, x, y, new[-40:], KS))


@pytest.mark.parametrize("kind", ["Rejection", "Rounding"])
@pytest.mark.parametrize("blur", ["exact ties", "near ties"])
def test_tied_votes_are_drawn_as_in_r(r, blur, kind):
    x, new, random = lattice(blur, 150, 3, 60)
    y = random.randint(0, 5, len(x))
    streams = [Stream(k, kind) for k in KS]
    classes, after, shares = zip(*r(VOTES, x, y, new, KS, kind), strict=True)

    ours = fitted(x, y, KS, tuple("abcde")).predict_with_probabilities(new, streams)

    np.testing.assert_array_equal(ours[0], classes)
    assert_close(ours[1], shares)
    assert [stream.uniforms(1)[0] for stream in streams] == np.ravel(after).tolist()


@pytest.mark.parametrize("blur", BLURS)
def test_interpreted_and_compiled_loops_give_the_same_bits(monkeypatch, blur):
    x, new, random = lattice(blur, 120, 2, 10)
    fit = fitted(x, random.rand(len(x)), KS)
    answers = []
    for steps in (np.inf, 0):
        monkeypatch.setattr(compiled, "INTERPRETED_STEPS", steps)
        answers.append(fit.predict(new, []))

    np.testing.assert_array_equal(*answers)


def test_a_search_on_threads_finds_the_same_rows():
    random = np.random.RandomState(1)
    x, new = random.randint(60, size=(2, 4000, 2)).astype(float)
    fit, answers = fitted(x, random.rand(len(x)), KS), []
    for threads in (1, 3):
        with using_threads(threads):
            answers.append(fit.predict(new, []))

    np.testing.assert_array_equal(*answers)


def test_more_near_ties_than_r_can_keep(r):
    x = 1 + 1e-6 * np.random.RandomState(1).rand(1500, 1)
    y, new = np.arange(1500.0), np.zeros((1, 1))

    assert_close(fitted(x, y, KS).predict(new, []), r(MEANS, x, y, new, KS))


@pytest.mark.parametrize(("tied", "ks"), [(998, [1, 499, 500]), (999, [1, 3])])
def test_too_many_ties_fail_only_the_k_that_meets_them(r, tied, ks):
    x = np.r_[0.5, np.ones(tied - 1), 2 + np.arange(5.0)][:, None]
    y, new = np.arange(len(x), dtype=float), np.zeros((1, 1))

    with pytest.warns(CaretWarning, match=f"too many ties in knn for k = '{ks[-1]}'"):
        ours = fitted(x, y, ks).predict(new, [])

    assert_close(ours, r(MEANS, x, y, new, ks))


def test_ties_that_come_before_the_nearest_row(r):
    x = np.r_[np.full(1200, 9.0), np.arange(1.0, 7)][:, None]
    y, new = np.arange(len(x), dtype=float), np.zeros((1, 1))

    assert np.isnan(np.asarray(r(MEANS, x, y, new, [1]), float)).all()
    assert_close(fitted(x, y, [1]).predict(new, []), r(MEANS, x[::-1], y[::-1], new, [1]))


@given(
    arrays(float, (40, 3), elements=st.floats(-1, 1, width=32), fill=st.nothing()),
    st.tuples(*[st.sampled_from([1e-30, 1e-6, 1.0, 1e6, 1e40])] * 3),
    st.sampled_from([0.0, 1e9]),
    st.booleans(),
)
def test_the_float32_screen_misses_no_row(table, units, offset, has_gaps):
    x, new = np.split(table * units + offset, [35])
    if has_gaps:
        np.fill_diagonal(new, np.nan)
    distances = np.nansum((new[:, None] - x) ** 2, axis=2)

    found = Screen(x, new).nearest(np.arange(5), 4)[0]

    ours = np.sort(np.take_along_axis(distances, found, axis=1))
    np.testing.assert_array_equal(ours, np.sort(distances)[:, :4])


@pytest.mark.parametrize("rows", [255, 256, 300, 700])
@pytest.mark.parametrize("count", [1, 8, 32, 33])
def test_the_screen_offers_no_tied_row_twice(rows, count):
    x, new = np.split(np.random.RandomState(1).randint(4, size=(rows + 9, 3)) * 1.0, [rows])
    found, distances = Screen(x, new).nearest(np.arange(9), count)

    assert (np.diff(np.sort(found)) > 0).all()
    everything = np.sort(((new[:, None] - x) ** 2).sum(axis=2))
    np.testing.assert_array_equal(np.sort(distances), everything[:, :count])


def by_screen(x, new, count):
    return Screen(x, new).nearest(np.arange(len(new)), count)[0]


@pytest.mark.parametrize(
    ("search", "columns"),
    [(nearest_in_tree, 2), (nearest_in_tree, 8), (by_screen, 2), (by_screen, 8), (by_screen, 25)],
)
def test_large_searches_agree_with_scikit_learn_in_little_memory(search, columns):
    from sklearn.neighbors import NearestNeighbors

    x, new = np.split(np.random.RandomState(1).normal(size=(14_000, columns)), [10_000])
    theirs = NearestNeighbors(n_neighbors=7, algorithm="brute").fit(x).kneighbors(new)[1]
    search(x, new[:600], 7)  # imports and compiles

    tracemalloc.start()
    ours = search(x, new, 7)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    np.testing.assert_array_equal(np.sort(ours), np.sort(theirs))
    assert peak < len(x) * len(new) / 4


def test_values_whose_squares_overflow_are_refused():
    with pytest.raises(InputError, match=r"reaches 1e\+200. Rescale"):
        fitted(np.array([[0.0], [-1e200]]), np.zeros(2), [1])
