"""The balance of folds."""

import numpy as np
import pandas as pd
import pytest
from plots.drawn import artist, assert_legible, legend_names, points, row_names, spans

from pycaretfolds import (
    Folds,
    InputError,
    createDataPartition,
    createFolds,
    createResample,
    createTimeSlices,
)
from pycaretfolds.plots import offscreen_axes, plot_folds
from support.checks import assert_close

HALVES = Folds.from_rows({"a": [0, 1, 2], "b": [3, 4, 5]}, 6, side="test", base=0)


@pytest.mark.parametrize("side", ["test", "train"])
@pytest.mark.parametrize("splitter", [createFolds, createResample])
def test_boxes_are_the_quantiles_of_each_fold(ax, cars, splitter, side):
    y = cars["mpg"]
    folds = splitter(y, 4, seed=1)
    plot_folds(folds, y, side=side, ax=ax)

    groups = [y, *(y.iloc[split[side == "test"]] for split in folds.splits())]
    expected = np.array([np.percentile(group, [5, 25, 50, 75, 95]) for group in groups])
    assert row_names(ax) == ["All rows", *folds]
    assert_close(spans(artist(ax, "5th to 95th percentile")), expected[:, [0, 4]])
    assert_close(spans(artist(ax, "Middle half")), expected[:, [1, 3]])
    assert_close(spans(artist(ax, "Median"))[:, 0], expected[:, 2])
    assert ax.get_xlabel() == "mpg"
    assert ax.yaxis_inverted()


@pytest.mark.parametrize(("first", "second"), [("no", "yes"), (0, 1), (False, True)])
def test_classes_and_two_numbers_are_stacked_shares(ax, first, second):
    plot_folds(HALVES, [first, second, second, first, first, first], ax=ax)

    lower, upper = (spans(artist(ax, name)) for name in legend_names(ax)[:2])
    assert_close(lower, [[0, 4 / 6], [0, 1 / 3], [0, 1]])
    assert_close(upper, [[4 / 6, 1], [1 / 3, 1], [1, 1]])


def test_many_classes_are_ratios_to_their_overall_share(ax):
    y = pd.Series(np.random.RandomState(0).randint(30, size=400)).astype("category")
    folds = createFolds(y, 5, seed=1)
    plot_folds(folds, y, ax=ax)

    shares = [y.iloc[rows].value_counts(normalize=True, sort=False) for rows in folds.values()]
    expected = np.array(shares) / y.value_counts(normalize=True, sort=False).to_numpy()
    assert_close(ax.images[0].get_array(), expected.T)
    assert_legible(ax)


def test_a_partition_is_drawn_beside_the_other_rows(ax, cars):
    y = cars["mpg"]
    rows = createDataPartition(y, p=0.7, list=False, seed=1)
    plot_folds(rows, y, ax=ax)

    medians = [y.median(), y.iloc[rows].median(), y.iloc[-rows].median()]
    assert_close(spans(artist(ax, "Median"))[:, 0], medians)


def test_time_slices_show_the_rows_that_follow_each_window(ax):
    y = np.arange(10.0)
    plot_folds(createTimeSlices(y, 5, 3), y, ax=ax)
    assert_close(spans(artist(ax, "Median"))[1:, 0], [6, 7, 8])


def test_a_long_leave_one_out_is_thinned_and_says_so(ax):
    y = np.arange(50_000.0)
    plot_folds(createFolds(y, len(y), seed=1), y, ax=ax)

    values, _ = points(ax, "A single row")
    assert (len(values), values[0], values[-1]) == (200, 0, 49_999)
    assert ax.get_title() == "200 of 50,000 resamples, each holding out 1 row"
    assert_legible(ax)


@pytest.mark.parametrize("y", [[1.0, 2.0, 4.0], ["a", "b", "a"]])
def test_a_resample_that_holds_out_nothing_is_left_blank(y):
    folds = Folds.from_rows([[0, 1, 2], [0, 0, 1]], 3, side="train", base=0)
    ax = plot_folds(folds, y, ax=offscreen_axes())
    assert ax.get_title() == "2 resamples, each holding out 0 to 1 row"
    assert_legible(ax)


@pytest.mark.parametrize(
    ("folds", "y", "message"),
    [
        (HALVES, [1, 2, 3], "has 3 for 6 rows"),
        (HALVES, [1, 2, 3, 4, 5, None], "no missing values"),
        (HALVES, [1, 2, 3, 4, 5, np.inf], "no infinite values"),
        ([[0, 1], [2]], [1, 2, 3], "Folds.from_rows"),
    ],
)
def test_bad_input_is_refused(ax, folds, y, message):
    with pytest.raises(InputError, match=message):
        plot_folds(folds, y, ax=ax)


def test_identifiers_are_too_many_classes(ax):
    with pytest.raises(InputError, match="at most 5,000 classes"):
        plot_folds(createFolds(range(6000), 2), [f"id{n}" for n in range(6000)], ax=ax)
