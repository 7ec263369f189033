"""knnImpute, above all where neighbours tie."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pycaretfolds.preprocess.neighbours import kd_tree
from pycaretfolds.preprocess.pre_process import preProcess
from support.checks import assert_close
from support.datasets import dataset

IMPUTED = """function(x, method, k, summary) {
    filled <- predict(caret::preProcess(x, method, k = k, knnSummary = get(summary)), x)
    as.matrix(filled)[is.na(x)]
}"""


def assert_carets(r, x, method="knnImpute", k=5, summary="mean"):
    filled = preProcess(x, method, k=k, knnSummary=getattr(np, summary)).predict(x)
    assert_close(filled.to_numpy().T[x.isna().to_numpy().T], r(IMPUTED, x, method, k, summary))


def with_gaps(table, seed, share):
    gaps = np.random.RandomState(seed).rand(*table.shape) < share
    gaps[gaps.all(axis=1), 0] = False
    return table.astype(float).mask(gaps)


@pytest.mark.parametrize("name", ["airquality", "birthwt", "iris", "mtcars", "Servo", "tips"])
@pytest.mark.parametrize("k", [1, 5])
def test_real_data_with_ties(r, name, k):
    table = dataset(name).apply(lambda c: c.cat.codes if c.dtype == "category" else c)
    assert_carets(r, with_gaps(table, k, 0.06), k=k)


@pytest.mark.parametrize("method", [["knnImpute"], ["range", "knnImpute"]], ids=["scaled", "range"])
@pytest.mark.parametrize(
    ("n_rows", "n_columns", "n_values"), [(60, 2, 3), (300, 4, 2), (200, 7, 5), (900, 3, 12)]
)
def test_grids_where_nearly_every_neighbour_ties(r, method, n_rows, n_columns, n_values):
    grid = np.random.RandomState(n_rows).randint(n_values, size=(n_rows, n_columns))
    assert_carets(r, with_gaps(pd.DataFrame(grid).add_prefix("x"), 0, 0.1), method)


def test_more_donors_than_the_scan_holds_at_once(r):
    values = np.random.RandomState(0).normal(size=(4500, 9))
    assert_carets(r, with_gaps(pd.DataFrame(values).add_prefix("x"), 0, 0.004))


def test_own_summary_and_as_many_neighbours_as_donors(r):
    x = with_gaps(dataset("longley"), 0, 0.1)
    assert_carets(r, x, k=len(x.dropna()), summary="median")


@given(st.integers(0, 999), st.integers(1, 4), st.integers(1, 6), st.sampled_from([1, 8]))
def test_the_tree_finds_the_nearest_points_in_either_form(seed, n_axes, k, leaf):
    points, queries = np.split(np.random.RandomState(seed).randint(6, size=(33, n_axes)) / 7, [30])
    bounds = np.array([points.min(axis=0), points.max(axis=0)])
    found = np.empty((2, len(queries), k), np.intp)
    kd_tree.search.interpreted(points, bounds, queries, found[0], leaf)
    kd_tree.search.compiled(points, bounds, queries, found[1], leaf)
    distances = ((queries[:, None] - points) ** 2).sum(axis=2)

    assert found[0].tolist() == found[1].tolist()
    assert_close(np.take_along_axis(distances, found[0], 1), np.sort(distances)[:, :k])


def test_memory_does_not_grow_with_rows_times_rows():
    x = with_gaps(pd.DataFrame(np.random.RandomState(0).normal(size=(20_000, 14))), 0, 0.01)
    fitted = preProcess(x, "knnImpute")
    tracemalloc.start()
    fitted.predict(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert peak < 8 * x.to_numpy().nbytes  # all the distances would take 160 times as much
