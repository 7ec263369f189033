"""R's `model.matrix`."""

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import public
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
    rows = None if design.complete is None else np.flatnonzero(design.complete)
    index = frame.index if rows is None else frame.index[rows]
    names = ["(Intercept)"] * design.intercept + list(design.names)
    return pd.DataFrame(design.full_matrix(rows), index, names, copy=False)
