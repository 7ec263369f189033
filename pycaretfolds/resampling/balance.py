"""Sampling that makes classes equally frequent."""

from collections.abc import Callable
from typing import Literal, TypedDict, overload

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import argument_error, flag, public
from pycaretfolds.core.arrays import IntArray
from pycaretfolds.core.errors import InputError, quote_list, warn
from pycaretfolds.core.missing import reject_missing
from pycaretfolds.core.tables import as_column, as_frame, kind_of, paired_column
from pycaretfolds.rbase.factor import as_factor
from pycaretfolds.rbase.stream import Seed, Stream, drawing_from
from pycaretfolds.resampling.row_sets import PackedRowSets

Balancer = Callable[[IntArray, tuple[str, ...], Stream], IntArray]


class Balanced(TypedDict):
    """The rows of ``x`` and their classes, apart, as ``list=True`` returns them."""

    x: pd.DataFrame
    y: pd.Series


@overload
def upSample(
    x: object, y: object, list: Literal[False] = False, yname: str = "Class", *, seed: Seed = None
) -> pd.DataFrame: ...
@overload
def upSample(
    x: object, y: object, list: Literal[True], yname: str = "Class", *, seed: Seed = None
) -> Balanced: ...
@overload
def upSample(
    x: object, y: object, list: bool, yname: str = "Class", *, seed: Seed = None
) -> pd.DataFrame | Balanced: ...
@public
def upSample(
    x: object, y: object, list: bool = False, yname: str = "Class", *, seed: Seed = None
) -> pd.DataFrame | Balanced:
    """Repeat random rows until every class is as large as the largest, as caret does.

    Split first: rows copied before a split end up on both sides of it. Inside ``train``, use
    ``trainControl(sampling="up")``. The classes are returned in column ``yname``, or with
    ``list=True`` apart, as ``{"x": rows, "y": classes}``.

    Parameters
    ----------
    x, y : table and array-like
        The rows, and each one's class.
    seed : int or Stream, optional
        Draw as R does after ``set.seed(seed)``; the shared stream is untouched.

    Examples
    --------
    >>> upSample({"row": range(4)}, list("abbb"), seed=1)["row"].tolist()
    [0, 0, 0, 1, 2, 3]
    """
    return _balanced(x, y, list, yname, up_sampled_rows, seed)


@overload
def downSample(
    x: object, y: object, list: Literal[False] = False, yname: str = "Class", *, seed: Seed = None
) -> pd.DataFrame: ...
@overload
def downSample(
    x: object, y: object, list: Literal[True], yname: str = "Class", *, seed: Seed = None
) -> Balanced: ...
@overload
def downSample(
    x: object, y: object, list: bool, yname: str = "Class", *, seed: Seed = None
) -> pd.DataFrame | Balanced: ...
@public
def downSample(
    x: object, y: object, list: bool = False, yname: str = "Class", *, seed: Seed = None
) -> pd.DataFrame | Balanced:
    """Keep a random sample of each class, as large as the smallest class, as caret does.

    The classes are returned in column ``yname``, or with ``list=True`` apart, as
    ``{"x": rows, "y": classes}``.

    Parameters
    ----------
    x, y : table and array-like
        The rows, and each one's class.
    seed : int or Stream, optional
        Draw as R does after ``set.seed(seed)``; the shared stream is untouched.

    Examples
    --------
    >>> downSample({"row": range(4)}, list("abbb"), seed=1)["Class"].tolist()
    ['a', 'b']
    """
    return _balanced(x, y, list, yname, down_sampled_rows, seed)


def up_sampled_rows(codes: IntArray, levels: tuple[str, ...], stream: Stream) -> IntArray:
    """Return, class by class, its rows and then the copies that fill it up."""
    classes = PackedRowSets.grouped(codes, len(levels)).without_empty()
    largest = int(classes.sizes().max())
    parts: list[IntArray] = []
    for rows in classes:
        parts += [rows, rows[stream.indices(len(rows), largest - len(rows), replace=True)]]
    return PackedRowSets.of(parts).rows


def down_sampled_rows(codes: IntArray, levels: tuple[str, ...], stream: Stream) -> IntArray:
    """Return, class by class, a sample as large as the smallest class."""
    classes = PackedRowSets.grouped(codes, len(levels))
    counts = classes.sizes()
    if not counts.all():
        raise InputError(
            f"Class {quote_list(np.array(levels)[counts == 0])} has no rows, so down-sampling "
            "would keep none. Drop it first: y.cat.remove_unused_categories()."
        )
    sizes = np.full(len(counts), counts.min())
    picks: IntArray = np.repeat(classes.offsets[:-1], sizes) + stream.samples(counts, sizes)
    return classes.rows[picks]


def _balanced(
    x: object, y: object, apart: object, yname: object, pick: Balancer, seed: Seed
) -> pd.DataFrame | Balanced:
    apart = flag("list", apart, " To name the column of classes, use yname=.")
    if not isinstance(yname, str):
        raise argument_error("yname", "the name of a column", yname)
    is_vector = isinstance(x, pd.Series | np.ndarray | list | range) and np.ndim(x) == 1
    table = as_column(x, "x").to_frame("x") if is_vector else as_frame(x, "x")
    column = paired_column(y, "y", x if is_vector else table, "x")
    if kind_of(column, "y") in ("number", "time"):
        raise InputError(
            "`y` must hold classes, but it holds numbers or dates. "
            'If they are classes, convert with .astype("category").'
        )
    classes = as_factor(column, "y")
    reject_missing(classes.codes < 0, "y")
    if yname in table.columns and not apart:
        raise InputError(f"`x` already has a column {yname!r}. Drop it, or choose another `yname`.")
    if "y" in table.columns:
        warn("caret would balance on the predictor named 'y'. The outcome is used here instead.")
    with drawing_from(seed) as stream:
        rows = pick(classes.codes, classes.levels, stream)
    balanced = table.reset_index(drop=True).take(rows)
    balanced.index = pd.RangeIndex(len(rows))
    labels = classes.to_pandas(classes.codes[rows])
    if apart:
        return Balanced(x=balanced, y=pd.Series(labels, name=yname))
    balanced[yname] = labels
    return balanced
