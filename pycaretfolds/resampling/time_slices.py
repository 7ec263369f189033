"""Rolling-origin splits for time series."""

import numpy as np

from pycaretfolds.core.arguments import flag, public, whole_number
from pycaretfolds.core.arrays import IntArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.tables import as_column
from pycaretfolds.rbase.formatting import format_numbers
from pycaretfolds.rbase.provenance import Provenance
from pycaretfolds.resampling.folds import Folds, TimeSlices
from pycaretfolds.resampling.row_sets import Ranges


@public
def createTimeSlices(
    y: object, initialWindow: int, horizon: int = 1, fixedWindow: bool = True, skip: int = 0
) -> TimeSlices:
    """Train on a window of rows and test on the next ones, moving forward, as caret does.

    Rows must already be in time order. Nothing is drawn, and only the length of ``y`` matters.

    Parameters
    ----------
    y : array-like
        The series.
    initialWindow : int
        Rows in the first training window.
    horizon : int, default 1
        Rows to test on after each window.
    fixedWindow : bool, default True
        If False, every window starts at the first row.
    skip : int, default 0
        Windows to pass over between slices.

    Examples
    --------
    >>> slices = createTimeSlices(range(6), 3, horizon=2)
    >>> slices.train["Training4"].tolist(), slices.test["Testing4"].tolist()
    ([1, 2, 3], [4, 5])
    """
    n_rows, window = len(as_column(y, "y")), whole_number("initialWindow", initialWindow)
    horizon, skip = whole_number("horizon", horizon), whole_number("skip", skip, low=0)
    if window + horizon > n_rows:
        raise InputError(
            f"`initialWindow` plus `horizon` must be at most the {n_rows} rows of `y`, "
            f"but it is {window + horizon}."
        )
    ends = np.arange(window, n_rows - horizon + 1, skip + 1)
    starts = ends - window if flag("fixedWindow", fixedWindow) else np.zeros_like(ends)
    labels = _labels(ends)
    windows, following = Ranges(starts, ends), Ranges(ends, ends + horizon)
    names = ["Training" + label for label in labels]
    train = Folds(names, windows, following, "train", n_rows, Provenance())
    return TimeSlices(train, train.showing("test", ["Testing" + label for label in labels]))


def _labels(ends: IntArray) -> list[str]:
    # Only very round numbers can be shorter in R's scientific notation.
    labels = list(map(str, ends.tolist())) if (ends % 100_000).any() else format_numbers(ends)
    width = len(labels[-1])
    return [label.zfill(width) for label in labels]
