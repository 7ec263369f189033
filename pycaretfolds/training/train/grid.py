"""The model that `train` tunes, and its candidates."""

import itertools
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import argument_error, flag, r_name, reject_unknown
from pycaretfolds.core.arrays import Array, FloatArray, IntArray
from pycaretfolds.core.errors import InputError, quote_list
from pycaretfolds.core.unsupported import unknown_method
from pycaretfolds.models.protocol import Model
from pycaretfolds.models.registry import METHODS, model_class

MOST_CANDIDATES = 100_000
# These change no number in R, so every method accepts them and none reads them.
_IGNORED = ("verbose", "trace", "allowParallel")


def expand_grid(
    values: Mapping[str, Any] | None = None,
    /,
    *,
    KEEP_OUT_ATTRS: bool = True,
    stringsAsFactors: bool = False,
    **axes: Any,
) -> pd.DataFrame:
    """Return every combination, the first varying fastest, as R's ``expand.grid`` does.

    Give the values by keyword, with ``lambda_`` for ``lambda``, or as a dict. Unlike R's, text
    stays text unless ``stringsAsFactors`` is True. ``KEEP_OUT_ATTRS`` has no effect.

    Parameters
    ----------
    values, **axes
        Each column's values, in a dict or by keyword.

    Examples
    --------
    >>> expand_grid(alpha=[0, 1], lambda_=[5, 7]).to_numpy().tolist()
    [[0, 5], [1, 5], [0, 7], [1, 7]]
    """
    if not isinstance(values, Mapping | None):
        raise argument_error(
            "values", "a dict", values, " Name each axis, as in expand_grid(k=[1, 3])."
        )
    given = [*(values or {}).items(), *((r_name(name), axis) for name, axis in axes.items())]
    axes = {name: list(axis) if pd.api.types.is_list_like(axis) else [axis] for name, axis in given}
    if len(axes) < len(given):
        raise InputError(
            f"Each axis must be given once, but they are {quote_list(n for n, _ in given)}."
        )
    count = np.prod([float(len(axis)) for axis in axes.values()])
    if count > MOST_CANDIDATES:
        raise InputError(f"A grid may have {MOST_CANDIDATES:,} rows, but this has {count:,.0f}.")
    rows = [row[::-1] for row in itertools.product(*reversed(axes.values()))]
    grid = pd.DataFrame({name: _column([row[i] for row in rows]) for i, name in enumerate(axes)})
    if flag("stringsAsFactors", stringsAsFactors):
        for name, axis in axes.items():
            if all(isinstance(value, str) for value in axis):
                grid[name] = pd.Categorical(grid[name], list(dict.fromkeys(axis)))
    return grid


def _column(values: list[Any]) -> pd.Series:
    """Keep None and integers as they are among other values: estimators tell them apart."""
    is_mixed = len({type(value) for value in values}) > 1
    return pd.Series(values, dtype=object if is_mixed or not values else None)


def given_grid(grid: object) -> pd.DataFrame | None:
    """Read `tuneGrid`, turning the dots of R's names into underscores."""
    if grid is None:
        return None
    table = expand_grid(grid) if isinstance(grid, Mapping) else grid
    if not isinstance(table, pd.DataFrame) or not len(table):
        raise argument_error(
            "tuneGrid", "a DataFrame or a dict of values, with at least one row", grid
        )
    return table.rename(columns=lambda name: r_name(str(name).lstrip(".").replace(".", "_")))


def reject_unknown_options(
    method: str, options: Mapping[str, Any], train_arguments: Collection[str] = ()
) -> None:
    """Refuse an unknown method, or arguments that neither it nor `train` has."""
    if method not in METHODS:
        raise unknown_method(method, METHODS)
    known = model_class(method).options()
    reject_unknown("train", options, [*known, *_ignored_by(method), *train_arguments])


def _ignored_by(method: str) -> tuple[str, ...]:
    return _IGNORED + model_class(method).ignored_options


def chosen_model(
    method: Any,
    options: Mapping[str, Any],
    grid: pd.DataFrame | None,
    labels: tuple[Any, ...],
    train_arguments: Collection[str],
) -> Model:
    """Turn `method` and the arguments that `train` does not know into a model."""
    if isinstance(method, str):
        reject_unknown_options(method, options, train_arguments)
        used = {name: value for name, value in options.items() if name not in _ignored_by(method)}
        return model_class(method)(**used)
    reject_unknown("train", options, train_arguments)
    if isinstance(method, Model):
        return method
    # Until it is fitted, a stack hides the methods of its default final estimator.
    predicts = hasattr(method, "predict") or hasattr(type(method), "predict")
    if isinstance(method, type) or not (hasattr(method, "get_params") and predicts):
        raise argument_error("method", "a name, a Model or an estimator such as Ridge()", method)
    from pycaretfolds.models.estimator import EstimatorModel

    return EstimatorModel(method, [] if grid is None else list(grid.columns), labels)


def checked_grid(grid: pd.DataFrame, model: Model) -> pd.DataFrame:
    """Return the distinct candidates, with the model's parameters as columns."""
    if not model.parameters and set(grid.columns) <= {"parameter"}:
        return pd.DataFrame(index=range(1))
    if sorted(grid.columns) != sorted(model.parameters):
        raise InputError(
            f"`tuneGrid` must have the columns {quote_list(model.parameters) or '(none)'} for "
            f"{model.name}, but it has {quote_list(grid.columns)}."
        )
    if len(grid) > 1:
        rows = [repr(row) for row in grid.to_numpy(object).tolist()]
        grid = grid[~pd.Index(rows).duplicated()]
    columns = grid.columns if model.keeps_grid_order else model.parameters
    grid = grid[list(columns)].reset_index(drop=True)
    return grid.infer_objects() if model.name in METHODS else grid


def ascending(grid: pd.DataFrame) -> IntArray:
    """Order candidates by their parameters, as caret's results are; others keep their order."""
    keys = [sort_key(column) for _, column in grid.items()]
    return np.lexsort(keys[::-1]) if keys else np.arange(len(grid))


def sort_key(column: pd.Series) -> Array:
    """Numbers sort by value, factors by level, and anything else by first appearance."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.codes.to_numpy()
    return column.to_numpy() if column.dtype.kind in "fiub" else pd.factorize(column.map(repr))[0]


def shared_fits(grid: pd.DataFrame, model: Model, seeds: IntArray | None) -> list[IntArray]:
    """Group the candidates that one fit serves. With `seeds`, those must agree as well."""
    if model.shared_axis is None:
        return list(np.arange(len(grid)).reshape(-1, 1))
    others = grid.drop(columns=model.shared_axis).to_numpy(object).tolist()
    groups: dict[str, list[int]] = {}
    for position, values in enumerate(others):
        groups.setdefault(repr((values, seeds is None or seeds[position])), []).append(position)
    return [np.array(group) for group in groups.values()]


def beside_grid(grid: pd.DataFrame, rows: IntArray, columns: dict[str, FloatArray]) -> pd.DataFrame:
    """Return these rows of the grid, numbered afresh, followed by `columns`."""
    parameters = {
        name: pd.Series(column.to_numpy()[rows], dtype=column.dtype)
        for name, column in grid.items()
    }
    return pd.DataFrame(parameters | columns, index=pd.RangeIndex(len(rows)))
