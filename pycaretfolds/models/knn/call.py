"""class's `knn` and caret's `knn3`, called directly."""

# ruff: noqa: E741 (R names an argument `l`)

import re
from typing import Any, Literal, overload

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import LARGEST_INTEGER, flag, number, public
from pycaretfolds.core.errors import InputError
from pycaretfolds.models.direct.data import ANY_KIND, read_data
from pycaretfolds.models.discriminant.common import most_probable
from pycaretfolds.models.knn.model import NearestNeighbours, Neighbours
from pycaretfolds.models.protocol import Sample
from pycaretfolds.rbase.stream import Seed, drawing_from

_KNN_NAMES = {"x": "`train`", "data": "`train`", "y": "`cl`", "newdata": "`test`"}


@public
def knn3(
    x: object = None,
    y: object = None,
    *,
    formula: str | None = None,
    data: object = None,
    k: int = 5,
    subset: object = None,
    na_action: str = "na.omit",
) -> Neighbours:
    """Keep the rows for a vote of the ``k`` nearest, as caret's ``knn3`` does.

    Give a formula and data, or x and y. Distances are on the columns as they are, so scale them
    first. ``predict`` gives each class's share of the votes, unless ``type="class"``.

    Parameters
    ----------
    x, y : table and array-like
        Predictors and outcome, or by position a formula and data.
    formula, data : str and table, optional
        An R formula and its table, in place of ``x`` and ``y``.
    subset, na_action
        With a formula, the rows to use and what happens to incomplete ones, as in ``lm``.

    Examples
    --------
    >>> fit = knn3("y ~ x", {"y": list("aaabbb"), "x": [1, 2, 4, 3, 6, 7]}, k=3)
    >>> fit.predict({"x": [5.5]}).round(2).to_dict("records")
    [{'a': 0.33, 'b': 0.67}]
    """
    sample = read_data(
        "knn3",
        x,
        y,
        formula=formula,
        data=data,
        subset=subset,
        na_action=na_action,
        classes_from=ANY_KIND,
    )
    return _neighbours(sample, k)


@overload
def knn(
    train: object,
    test: object,
    cl: object,
    k: int = ...,
    l: int = ...,
    prob: Literal[False] = ...,
    use_all: bool = ...,
    *,
    seed: Seed = ...,
) -> "pd.Series[Any]": ...
@overload
def knn(
    train: object,
    test: object,
    cl: object,
    k: int = ...,
    l: int = ...,
    *,
    prob: Literal[True],
    use_all: bool = ...,
    seed: Seed = ...,
) -> pd.DataFrame: ...
@public
def knn(
    train: object,
    test: object,
    cl: object,
    k: int = 1,
    l: int = 0,
    prob: bool = False,
    use_all: bool = True,
    *,
    seed: Seed = None,
) -> "pd.Series[Any] | pd.DataFrame":
    """Classify each row of ``test`` by its ``k`` nearest in ``train``, as class's ``knn`` does.

    Rows tied with the k-th vote too, and tied votes are drawn from the stream. Columns are matched
    by name. With ``prob=True`` the result is a table of ``pred`` and ``prob``, the winner's share
    of the votes, which R keeps as an attribute. ``l`` and ``use_all`` must stay at their defaults.

    Parameters
    ----------
    cl : array-like
        The class of each row of ``train``.
    seed : int or Stream, optional
        Draw as R does after ``set.seed(seed)``; the shared stream is untouched.

    Examples
    --------
    >>> knn({"x": [1, 2, 4, 3, 6, 7]}, {"x": [0, 5.5]}, list("aaabbb"), k=3).tolist()
    ['a', 'b']
    """
    if l != 0 or not flag("use_all", use_all):
        raise InputError("R's `l` other than 0, and use_all=False, are not supported.")
    try:
        sample = read_data("knn", train, cl, na_action="na.fail", classes_from=ANY_KIND)
        model = _neighbours(sample, k)
        rows = model.schema.read(test)
    except InputError as error:
        message = re.sub(r"`(x|y|data|newdata)`", lambda old: _KNN_NAMES[old[1]], str(error))
        raise InputError(message.replace('Use na_action="na.omit" to drop', "Drop")) from None
    shares = model.fit.vote_shares(rows.x)[0]
    # R's first leader is nobody, with no votes. Its count ends at the last class that has rows.
    contenders = np.vstack([np.zeros(len(shares)), shares.T[: sample.y.max() + 1]])
    with drawing_from(seed) as stream:
        classes = rows.classes(most_probable(contenders, stream) - 1)
    if flag("prob", prob):
        return pd.DataFrame(
            {"pred": classes.array, "prob": rows.numbers(shares.max(axis=1)).array}, rows.index
        )
    return classes


def _neighbours(sample: Sample, k: object) -> Neighbours:
    candidate = {"k": number("k", k, 1, LARGEST_INTEGER)}
    return NearestNeighbours().fit(sample, [candidate], []).final_model(sample)
