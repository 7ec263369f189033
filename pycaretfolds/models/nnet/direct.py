"""`nnet` and `multinom`, called directly."""

from typing import Any, cast

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import number, public, whole_number
from pycaretfolds.core.errors import InputError, warn
from pycaretfolds.core.tables import as_frame, kind_of
from pycaretfolds.models.data.outcomes import numeric_outcome
from pycaretfolds.models.direct.data import ANY_KIND, read_data
from pycaretfolds.models.nnet.model import Multinomial, NeuralNetwork
from pycaretfolds.models.nnet.multinomial import Multinom
from pycaretfolds.models.nnet.results import Nnet
from pycaretfolds.rbase.stream import Seed, drawing_from


@public
def nnet(
    x: object = None,
    y: object = None,
    weights: object = None,
    size: int | None = None,
    Wts: object = None,
    mask: object = None,
    linout: bool = False,
    entropy: bool = False,
    softmax: bool = False,
    *,
    skip: bool = False,
    rang: float = 0.7,
    decay: object = 0,
    maxit: int = 100,
    trace: bool = True,
    MaxNWts: int = 1000,
    abstol: float = 1e-4,
    reltol: float = 1e-8,
    formula: str | None = None,
    data: object = None,
    subset: object = None,
    na_action: str = "na.omit",
    seed: Seed = None,
) -> Nnet:
    """Fit a network with one layer of ``size`` hidden units, as R's ``nnet`` does.

    Give a formula and a table, or ``x`` and ``y``. A ``y`` of several columns, such as
    ``pd.get_dummies`` makes, gets an output for each. A numeric outcome needs ``linout=True``
    unless it lies from 0 to 1. Inputs are not scaled, and training goes better if you scale them.

    Parameters
    ----------
    weights : array-like or str, optional
        Case weights, as in ``lm``.
    Wts, mask : array-like, optional
        The first weights, by default drawn from ``-rang`` to ``rang``, and which of them may move.
    linout, entropy, softmax : bool
        For numbers: linear outputs; log loss on logistic ones; log loss on outputs that sum to 1.
    skip : bool, default False
        Connect the inputs to the outputs as well.
    decay : float or array-like, default 0
        The penalty on squared weights: one for all, or one for each.
    maxit, abstol, reltol
        The search stops after ``maxit`` steps, when the loss falls below ``abstol``, or when a step
        lowers it by less than the share ``reltol``.
    trace : bool
        Has no effect: nothing is printed.
    MaxNWts : int, default 1000
        The most weights that the network may have.
    formula, data : str and table, optional
        An R formula and its table, in place of ``x`` and ``y``.
    subset, na_action
        With a formula, the rows to use and what happens to incomplete ones, as in ``lm``.
    seed : int or Stream, optional
        Draw as R does after ``set.seed(seed)``; the shared stream is untouched.

    Examples
    --------
    >>> data = {"y": list("aaabbb"), "x": [1, 2, 3, 5, 6, 7]}
    >>> fit = nnet("y ~ x", data, size=2, decay=0.01, seed=1)
    >>> fit.predict({"x": [0, 9]}, type="class").tolist()
    ['a', 'b']
    """
    if size is None:
        raise InputError("nnet needs `size`, the number of hidden units.")
    hidden = whole_number("size", size, 0)
    model = NeuralNetwork(
        maxit, MaxNWts, abstol, reltol, linout, entropy, softmax, skip, rang, Wts, mask
    )
    columns = None
    if formula is None and not isinstance(x, str) and np.shape(cast(Any, y))[1:] > (1,):
        # Row numbers stand in for the columns, to learn which rows are kept.
        columns = pd.DataFrame(y) if isinstance(y, np.ndarray | pd.DataFrame) else as_frame(y, "y")
        if any(kind_of(one, "y") not in ("number", "logical") for _, one in columns.items()):
            raise InputError("A `y` of several columns must hold numbers or booleans.")
        numbers = np.where(columns.isna().any(axis=1), np.nan, np.arange(len(columns)))
        y = pd.Series(numbers, y.index) if isinstance(y, pd.DataFrame) else numbers
    sample = read_data(
        "nnet",
        x,
        y,
        formula=formula,
        data=data,
        weights=weights,
        subset=subset,
        na_action=na_action,
    )
    with drawing_from(seed) as stream:
        if columns is None:
            return cast(Nnet, model.fit_outcome(sample, hidden, decay, stream).final_model(sample))
        kept = columns.iloc[sample.y.astype(np.intp)]
        targets = np.column_stack([numeric_outcome(one, str(name)) for name, one in kept.items()])
        fit = model.fit_numbers(sample, targets, hidden, decay, stream)
        return Nnet(**Nnet.fields_of(fit, sample, targets, list(columns)))


@public
def multinom(
    formula: str,
    data: object,
    weights: object = None,
    subset: object = None,
    na_action: str = "na.omit",
    *,
    Hess: bool = False,
    model: bool = False,
    decay: float = 0,
    maxit: int = 100,
    trace: bool = True,
    MaxNWts: int = 1000,
    abstol: float = 1e-4,
    reltol: float = 1e-8,
) -> Multinom:
    """Fit a multinomial logistic regression, as R's ``multinom`` does. It draws nothing.

    The outcome's values are classes, whatever their type, and the first is the base. The search
    stops after ``maxit`` steps, with a warning if it has not settled. ``decay`` penalises squared
    coefficients. ``Hess``, ``model`` and ``trace`` have no effect.

    Parameters
    ----------
    formula, data : str and table
        An R formula, and the table that has its variables.
    weights, subset, na_action
        As in ``lm``.
    MaxNWts, abstol, reltol
        As in ``nnet``.

    Examples
    --------
    >>> data = {"y": list("aababcbcc"), "x": range(9)}
    >>> multinom("y ~ x", data).coef()["x"].round(1).to_dict()
    {'b': 1.2, 'c': 2.3}
    """
    method, penalty = Multinomial(maxit, MaxNWts, abstol, reltol), number("decay", decay, 0)
    sample = read_data(
        "multinom",
        formula=formula,
        data=data,
        weights=weights,
        subset=subset,
        na_action=na_action,
        classes_from=ANY_KIND,
        needs_predictor=False,
    )
    assert sample.source is not None
    fit = method.fit_classes(sample, penalty, sample.source.intercept)
    if not fit.network.converged:  # R says so in its trace
        warn(f"multinom stopped after {maxit} iterations. Raise `maxit`, or scale the predictors.")
    return Multinom.of(fit, sample)
