"""What holds for any input: partitions, groups, time order, containers and memory."""

import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pycaretfolds import (
    Stream,
    createDataPartition,
    createFolds,
    createResample,
    createTimeSlices,
    get_collation,
    get_stream,
    groupKFold,
    rnorm,
    runif,
    sample,
    set_collation,
    set_seed,
)

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")

seeds = st.integers(-(2**31) + 1, 2**31 - 1)
classes = st.lists(st.sampled_from("aAbé"), min_size=40, max_size=90)
outcomes = classes | st.lists(st.floats(allow_nan=False), min_size=40, max_size=90)


@given(outcomes, st.integers(2, 8), seeds)
def test_folds_partition_the_rows(y, k, seed):
    folds = createFolds(y, k, seed=seed)

    assert sorted(folds.to_frame()["row"]) == list(range(len(y)))
    for train, test in folds.splits():
        assert sorted([*train, *test]) == list(range(len(y)))


@given(classes, st.integers(2, 8), seeds)
def test_each_class_is_spread_evenly(y, k, seed):
    counts = pd.crosstab(createFolds(y, k, list=False, seed=seed), np.array(y))
    assert (counts.max() - counts.min()).max() <= 1


@given(outcomes, st.floats(0.05, 1), seeds)
def test_a_partition_keeps_at_least_its_share(y, p, seed):
    rows = createDataPartition(y, p=p, list=False, seed=seed)

    assert len(y) * p - 1e-9 <= len(set(rows.tolist())) == len(rows) <= len(y) * p + 4


@given(st.lists(st.integers(0, 50), max_size=60), st.integers(2, 9), seeds)
def test_groups_never_straddle(extra, k, seed):
    groups = np.array([*range(40), *extra])
    for train, test in groupKFold(groups, k, seed=seed).splits():
        assert not set(groups[train]) & set(groups[test])


@given(st.integers(1, 20), st.integers(1, 9), st.booleans(), st.integers(0, 4))
def test_training_never_follows_testing(window, horizon, fixed, skip):
    slices = createTimeSlices(range(30), window, horizon, fixed, skip)
    for train, test in [*slices.train.splits(), *slices.test.splits()]:
        assert train.max() + 1 == test.min()


def test_round_window_ends_are_named_as_in_r(r):
    theirs = r("function() names(createTimeSlices(1:300001, 1e5, skip = 99999)$test)")
    assert list(createTimeSlices(range(300001), 10**5, skip=99999).test) == theirs.tolist()


@pytest.mark.parametrize("name", ["createFolds", "createDataPartition", "createResample"])
def test_many_rows_equal_r(r, name):
    code = """function(name) {
        set.seed(8); y <- round(rnorm(150000), 2)
        rows <- get(name)(y)[[1]]
        c(sum(as.numeric(rows) * (seq_along(rows) %% 1000)), runif(1))
    }"""
    set_seed(8)
    function = {f.__name__: f for f in (createFolds, createDataPartition, createResample)}[name]
    rows = function(rnorm(150000).round(2))[0].to_r()

    assert [rows @ (np.arange(1, len(rows) + 1) % 1000), runif(1)[0]] == r(code, name).tolist()


def test_scaled_draws_and_samples_equal_r(r):
    code = """function() {
        set.seed(5)
        c(runif(3, -2, 7), runif(2, 4, 4), rnorm(3, 10, 0.3), rnorm(1, 2, 0),
          sample(c(1.5, 2.5, 3.5), 5, TRUE), sample(21, 0.75 * 21))
    }"""
    set_seed(5)
    ours = [*runif(3, -2, 7), *runif(2, 4, 4), *rnorm(3, 10, 0.3), *rnorm(1, 2, 0)]
    ours += [*sample([1.5, 2.5, 3.5], 5, True), *sample(21, 0.75 * 21).to_r()]

    assert ours == r(code).tolist()


def test_dates_are_classes(r):
    dates = pd.to_datetime(["2021-03-01", "1999-12-31", "2021-01-15"] * 5)
    theirs = r(
        "function(y) {set.seed(1); createFolds(as.Date(y), 3, list = FALSE)}",
        dates.strftime("%F").tolist(),
    )
    assert createFolds(dates, 3, list=False, seed=1).tolist() == theirs.tolist()


CONTAINERS = {
    "tuple": tuple,
    "array": np.array,
    "objects": lambda y: np.array(y, object),
    "column matrix": lambda y: np.array(y)[:, None],
    "shuffled index": lambda y: pd.Series(y, index=range(len(y), 0, -1)),
    "one-column table": lambda y: pd.DataFrame({"y": y}),
    "nullable": lambda y: pd.Series(y).convert_dtypes(),
    "arrow": lambda y: pd.Series(y).convert_dtypes(dtype_backend="pyarrow"),
    "polars": pl.Series,
    "polars table": lambda y: pl.DataFrame({"y": y}),
}


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize(
    "y", [[3, 1, 4, 1, 5, 9, 2, 6] * 4, list("bAaBb") * 6, [True, False, False] * 9]
)
def test_the_container_does_not_matter(container, y):
    for split in (createFolds, createDataPartition):
        assert split(CONTAINERS[container](y), seed=1) == split(y, seed=1)


def test_a_polars_enum_is_a_factor():
    y = list("babababa")
    rows = createDataPartition(pl.Series(y, dtype=pl.Enum(["b", "a"])), list=False, seed=1)
    assert rows.to_r().tolist() == [1, 2, 4, 5]  # R, with levels b, a


def test_a_seed_leaves_the_shared_stream_and_a_stream_object_moves_on():
    before, stream = get_stream().copy(), Stream(1)
    first, second = createFolds(range(30), seed=stream), createFolds(range(30), seed=stream)

    assert first == createFolds(range(30), seed=1) != second
    assert get_stream() == before


def test_the_collation_is_applied_recorded_and_restored():
    with set_collation(str.encode):
        numbers = createFolds(list("aaaaBB"), 3, list=False, seed=1)
        folds = createFolds(list("aaaaBB"), 3, seed=1)

    assert numbers.tolist() == [1, 2, 3, 3, 1, 2]  # R in the C locale
    assert (folds.provenance.collation, get_collation()) == ("key encode", "ICU")


@pytest.mark.parametrize(
    "split",
    [
        lambda y: createFolds(y, len(y), returnTrain=True),
        lambda y: createTimeSlices(y, 2, fixedWindow=False).train,
    ],
)
def test_a_split_per_row_takes_linear_memory(split):
    y = np.arange(20000.0)
    split(y)
    tracemalloc.start()
    folds = split(y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert len(folds[-1]) == len(y) - 1
    assert peak < 500 * len(y)
