"""R's `model.matrix`."""

import itertools
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import public
from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.tables import as_frame
from pycaretfolds.formula.design import build_design


@public
def model_matrix(object: str, data: object) -> pd.DataFrame:
    """Expand a formula into numeric columns, as R's ``model.matrix`` does.

    Rows with a missing value in any of the formula's variables are left out; the rest keep their
    index. A level that no row has keeps its column of zeros.

    Parameters
    ----------
    object : str
        An R formula, with or without a response.
    data : DataFrame
        The table. Text and booleans become factors, as Categoricals are.

    Examples
    --------
    >>> model_matrix("~ g + I(x^2)", {"g": ["b", "a", "b"], "x": [1, 2, 3]})
       (Intercept)   gb  I(x^2)
    0          1.0  1.0     1.0
    1          1.0  0.0     4.0
    2          1.0  1.0     9.0
    """
    frame = as_frame(data, "data")
    design = build_design(object, frame, drop_unused_levels=False)
    kept = slice(None) if design.complete is None else design.complete
    index, constants = frame.index[kept], int(design.intercept)
    ones = [np.ones(len(index))] * constants
    columns = itertools.chain(ones, (column[kept] for column in design.columns))
    return table_of(columns, ["(Intercept)"] * constants + list(design.names), index)


def table_of(columns: Iterable[FloatArray], names: Sequence[str], index: pd.Index) -> pd.DataFrame:
    """Copy columns into a table of floats. Names may repeat, as they may in R's matrices."""
    block = np.empty((len(names), len(index)))
    for position, column in enumerate(columns):
        block[position] = column
    return pd.DataFrame(block.T, index=index, columns=list(names), copy=False)
