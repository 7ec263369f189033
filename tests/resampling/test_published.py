"""Published results and users' reports, each rerun in R 4.5.3 with caret 7.0-1."""

import numpy as np
import pytest

from pycaretfolds import (
    CaretWarning,
    InputError,
    Stream,
    createDataPartition,
    createFolds,
    groupKFold,
    set_seed,
)
from support.datasets import dataset


def test_boston_folds():
    set_seed(42)
    folds = createFolds(dataset("BostonHousing")["medv"], k=5)

    assert [len(rows) for rows in folds.values()] == [100, 101, 101, 103, 101]
    assert folds["Fold1"].to_r()[:8].tolist() == [7, 13, 20, 21, 27, 38, 39, 43]


def test_caret_book_iris_partition():
    rows = createDataPartition(dataset("iris")["Species"], p=0.8, list=False, seed=3456)
    assert rows.to_r()[:6].tolist() == [1, 2, 3, 5, 6, 7]


@pytest.mark.parametrize(
    ("name", "column", "seed", "size"),
    [("BostonHousing", "medv", 280, 381), ("Sonar", "Class", 107, 157)],
)
def test_caret_book_and_vignette_partitions(name, column, seed, size):
    data = dataset(name)
    rows = createDataPartition(data[column], p=0.75, list=False, seed=seed)

    assert (len(data.iloc[rows]), len(data.iloc[-rows])) == (size, len(data) - size)


def test_course_slides_made_with_the_old_sampler():
    folds = createFolds(dataset("spam")["type"], k=10, seed=Stream(32323, "Rounding"))

    assert list(map(len, folds.values())) == [460, 461, 460, 459, 461, 459, 460, 460, 461, 460]
    assert folds["Fold01"].to_r()[:5].tolist() == [24, 27, 32, 40, 41]


def test_distinct_strings_give_fewer_folds_with_a_warning(r):
    y = [f"id{number}" for number in range(17)]
    with pytest.warns(CaretWarning, match="6 folds, not the 10"):
        folds = createFolds(y, k=10, seed=3)
    theirs = r("function(y) {set.seed(3); createFolds(y, 10)}", y)

    assert [rows.tolist() for rows in folds.to_r().values()] == [
        v.tolist() for v in theirs.values()
    ]


def test_ten_groups_give_seven_folds_with_a_warning():
    with pytest.warns(CaretWarning, match="7 folds, not the 10"):
        assert len(groupKFold(np.repeat(range(10), 10), k=10, seed=1)) == 7


@pytest.mark.parametrize("value", [0.05, 5, 1e6, np.inf])
def test_a_constant_outcome_is_one_class(r, value):
    theirs = r("function() {set.seed(1); createFolds(rep(5, 20), 5, list = FALSE)}")
    assert createFolds([value] * 20, k=5, list=False, seed=1).tolist() == theirs.tolist()


def test_a_missing_class_is_refused_where_caret_adds_a_fold():
    with pytest.raises(InputError, match=r"1 of 7 is missing \(first at position 4\)"):
        createFolds(["a", "a", "b", "b", None, "a", "b"], k=2)


def test_a_small_class_can_go_to_training_whole():
    with pytest.warns(CaretWarning, match="no test rows.*'r'"):
        rows = createDataPartition(["r"] * 2 + ["c"] * 8, p=0.6, list=False, seed=1)
    assert {0, 1} <= set(rows.tolist())


def test_each_stratum_is_rounded_up():
    assert len(createDataPartition(range(1, 101), p=0.7, list=False, seed=1)) == 72
