"""Hold a direct call, such as `rpart(...)`, to R's from the same seed.

    fit = assert_same_as_r(r, rpart, "medv ~ .", data, cp=0.02)

This compares what `verify` does: the fit's declared parts, its printout, its predictions of every
type, its importance and the stream. With None for `r`, it asks live R and records nothing.
"""

import inspect

import numpy as np
import pandas as pd

import pycaretfolds
import r_compat
from pycaretfolds import Stream
from pycaretfolds.core.errors import gathering_warnings
from pycaretfolds.core.tables import as_frame
from r_compat.checking import direct

_ROWS_PREDICTED = 25


def assert_same_as_r(
    r, function, *args, newdata=None, seed=1, sample_kind="Rejection", then=None, **kwargs
):
    """Return our fit. `then(package, fit)` may change it, using pycaretfolds or r_compat."""

    def fitted(package):
        call, stream = getattr(package, function.__name__), Stream(seed, sample_kind)
        draws = "seed" in inspect.signature(call).parameters
        fit = call(*args, **kwargs, **({"seed": stream} if draws else {}))
        return fit if then is None else then(package, fit), stream

    def observed(fit, stream):
        uses = direct.uses_of(fit, ours, newdata)
        return direct.parts_of(fit) | uses | {"next draw": stream.uniforms(1)}

    def in_r(*question):
        with gathering_warnings():
            return {name: _storable(value) for name, value in observed(*fitted(r_compat)).items()}

    ours, stream = fitted(pycaretfolds)
    if newdata is None:
        newdata = direct.rows_to_predict(ours, _table_of(args, kwargs))
        newdata = newdata.iloc[:: len(newdata) // _ROWS_PREDICTED + 1] if r else newdata
    question = function.__name__, args, kwargs, newdata, seed, sample_kind
    theirs = r(in_r, *question) if r else in_r()
    checks = direct.compare_observed(observed(ours, stream), theirs, ours.tolerance)
    wrong = [f"{check.quantity}: {check.first}" for check in checks if not check.passed]
    assert not wrong, "\n".join(wrong)
    return ours


def _table_of(args, kwargs):
    given = [*args, *(kwargs[name] for name in ("x", "data") if name in kwargs)]
    return as_frame(next(value for value in given if not isinstance(value, str)), "data")


def _storable(value):
    if isinstance(value, pd.Series | pd.DataFrame):  # a recording keeps only a RangeIndex's length
        return value.set_axis(pd.Index(value.index.to_numpy()))
    return np.array([value]) if pd.api.types.is_scalar(value) and value is not None else value
