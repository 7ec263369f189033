"""The order in which caret ranks the candidates of a method that has no order of its own."""

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.rbase.formatting import as_character
from pycaretfolds.training.train.grid import ascending, sort_key
from pycaretfolds.training.train.schemes import Scheme


def as_caret_lists(grid: pd.DataFrame, scheme: Scheme, first_score: FloatArray) -> IntArray:
    """Order the rows as caret's table of scores has them, once sorted by its first column."""
    if scheme.is_out_of_bag:  # that table starts with the scores
        return np.argsort(first_score, kind="stable")
    if not scheme.blends_apparent:
        return ascending(grid)
    # Merging in the apparent scores sorts the rows as text.
    rows = [tuple(map(as_character, row)) for row in grid.to_numpy(object)]
    merged: IntArray = np.array(sorted(range(len(rows)), key=rows.__getitem__))
    return merged[np.argsort(sort_key(grid.iloc[:, 0])[merged], kind="stable")]
