"""R's own stream, and draws from it."""

import numbers
from typing import Any

import pandas as pd

from pycaretfolds.core.arguments import public, refusal
from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.rbase.stream import Seed, Stream
from pycaretfolds.resampling.rows import Rows
from r_compat.twins.settings import drawing_from, move_r_stream, run


@public
def set_seed(seed: float | Stream, sample_kind: str = "Rejection") -> None:
    """Seed R's own stream, which the functions of ``r_compat`` draw from without ``seed=``."""
    move_r_stream(seed, sample_kind)


@public
def runif(n: int, min: float = 0, max: float = 1, *, seed: Seed = None) -> FloatArray:
    """Draw ``n`` uniform numbers in R."""
    return _drawn("runif", seed, n=n, min=min, max=max)


@public
def rnorm(n: int, mean: float = 0, sd: float = 1, *, seed: Seed = None) -> FloatArray:
    """Draw ``n`` normal numbers in R."""
    return _drawn("rnorm", seed, n=n, mean=mean, sd=sd)


@public
def sample(x: Any, size: float | None = None, replace: bool = False, *, seed: Seed = None) -> Any:
    """Sample in R: a sequence gives its elements, and a lone integer ``n`` gives ``Rows``."""
    if not isinstance(x, numbers.Real) and not hasattr(x, "__len__"):
        raise refusal("x", "a count or a vector", x)
    count = int(float(x)) if isinstance(x, numbers.Real) else len(x)
    wanted = count if size is None else size
    picks = Rows(_drawn("sample.int", seed, n=count, size=wanted, replace=replace) - 1, count)
    if isinstance(x, numbers.Real):
        return picks
    if isinstance(x, list | tuple | range):
        return [x[position] for position in picks]
    return (x.iloc if isinstance(x, pd.Series) else x)[picks.copy()]


def _drawn(function: str, seed: Seed, **arguments: object) -> FloatArray:
    with drawing_from(seed):
        values: FloatArray = run(function, **arguments)
    return values
