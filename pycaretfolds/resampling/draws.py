"""R's `runif`, `rnorm` and `sample`."""

import numbers
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import flag, number, public, refusal, whole_number
from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.rbase.stream import Seed, stream_for
from pycaretfolds.resampling.rows import as_rows


@public
def runif(n: int, min: float = 0, max: float = 1, *, seed: Seed = None) -> FloatArray:
    """Draw ``n`` uniform numbers, bit for bit as R does.

    Examples
    --------
    >>> runif(2, seed=1).round(7).tolist()
    [0.2655087, 0.3721239]
    """
    n, low = whole_number("n", n, low=0), number("min", min)
    width = number("max", max, low) - low
    return _stretched(stream_for(seed).uniforms(n), width, low) if width else np.full(n, low)


@public
def rnorm(n: int, mean: float = 0, sd: float = 1, *, seed: Seed = None) -> FloatArray:
    """Draw ``n`` normal numbers, bit for bit as R does.

    Examples
    --------
    >>> rnorm(2, seed=1).round(7).tolist()
    [-0.6264538, 0.1836433]
    """
    n, mean, sd = whole_number("n", n, low=0), number("mean", mean), number("sd", sd, 0)
    return _stretched(stream_for(seed).normals(n), sd, mean) if sd else np.full(n, mean)


def _stretched(values: FloatArray, factor: float, shift: float) -> FloatArray:
    values *= factor
    values += shift
    return values


@public
def sample(x: Any, size: float | None = None, replace: bool = False, *, seed: Seed = None) -> Any:
    """Sample as R does: a sequence gives its elements, and a lone integer ``n`` gives ``Rows``.

    R's ``sample(1:nrow(df), m)`` is ``sample(len(df), m)``. As in R, a fraction in ``size``
    (say ``0.75 * len(df)``) is cut off.

    Examples
    --------
    >>> sample(10, 3, seed=1).to_r().tolist(), sample(list("abcdefghij"), 3, seed=1)
    ([9, 4, 7], ['i', 'd', 'g'])
    """
    is_count = isinstance(x, numbers.Real)
    if not is_count and (
        not pd.api.types.is_list_like(x, allow_sets=False)
        or getattr(x, "ndim", 1) != 1
        or not hasattr(x, "__len__")
        or isinstance(x, dict)
    ):
        raise refusal("x", "a count or a vector", x, " For rows, use df.iloc[sample(len(df))].")
    count = whole_number("x", x) if is_count else len(x)
    size = count if size is None else whole_number("size", number("size", size, 0) // 1, low=0)
    if size > count and not (flag("replace", replace) and count):
        raise InputError(
            f"`size` must be at most the {count} values of `x`, but it is {size}. "
            "Use replace=True to repeat values."
        )
    picks = stream_for(seed).indices(count, size, flag("replace", replace))
    if is_count:
        return as_rows(picks, count)
    if isinstance(x, list | tuple | range):
        return [x[pick] for pick in picks.tolist()]
    return x.iloc[picks] if isinstance(x, pd.Series) else x[picks]
