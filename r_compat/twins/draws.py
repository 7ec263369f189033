"""R's own stream, and draws from it."""

import numbers
from typing import Any, TypeVar

import numpy as np
import pandas as pd

import pycaretfolds
from pycaretfolds.core.arguments import argument_error, public
from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.rbase.stream import Seed, Stream
from pycaretfolds.resampling.rows import Rows, as_rows
from r_compat.twins.settings import drawing_from, move_r_stream, run
from r_compat.twins.signatures import overloaded, signed_like

F = TypeVar("F")


def _to_the_last_bit(twin: F) -> F:
    """Tell `verify` to allow this twin's numbers no tolerance."""
    vars(twin)["is_exact"] = True
    return twin


@public
def set_seed(seed: float | Stream, sample_kind: str = "Rejection") -> None:
    """Seed R's own stream, which the functions of ``r_compat`` draw from without ``seed=``."""
    move_r_stream(seed, sample_kind)


@_to_the_last_bit
@signed_like(pycaretfolds.runif)
def runif(**given: Any) -> FloatArray:
    """Draw ``n`` uniform numbers in R."""
    return _drawn("runif", **given)


@_to_the_last_bit
@signed_like(pycaretfolds.rnorm)
def rnorm(**given: Any) -> FloatArray:
    """Draw ``n`` normal numbers in R."""
    return _drawn("rnorm", **given)


@_to_the_last_bit
@signed_like(pycaretfolds.rbinom)
def rbinom(**given: Any) -> FloatArray:
    """Draw ``n`` binomial counts in R."""
    counts = _drawn("rbinom", **given)
    return counts if isinstance(counts, np.ndarray) else np.array(counts.astype(float))


@signed_like(overloaded(pycaretfolds.sample))
def sample(x: Any, size: float | None, **given: Any) -> Any:
    """Sample in R: a sequence gives its elements, and a lone integer ``n`` gives ``Rows``."""
    if not isinstance(x, numbers.Real) and not hasattr(x, "__len__"):
        raise argument_error("x", "a count or a vector", x)
    count = int(float(x)) if isinstance(x, numbers.Real) else len(x)
    wanted = count if size is None else size
    drawn = _drawn("sample.int", n=count, size=wanted, **given)
    picks = Rows(drawn - 1, count)
    if isinstance(x, numbers.Real):
        return picks
    if isinstance(x, list | tuple):
        return [x[position] for position in picks]
    labels_rows = isinstance(x, range | pd.Index)
    if (labels_rows or type(x) is np.ndarray) and (values := np.asarray(x)).dtype.kind == "i":
        if (values == np.arange(count)).all():
            return picks
        if labels_rows:
            return as_rows(values[picks], None)
    return (x.iloc if isinstance(x, pd.Series) else x)[np.array(picks)]


def _drawn(function: str, seed: Seed, **arguments: object) -> FloatArray:
    with drawing_from(seed):
        values: FloatArray = run(function, **arguments)
    return values
