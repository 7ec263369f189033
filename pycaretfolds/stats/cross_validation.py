"""boot's `cv.glm`."""

import numbers
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import argument_error, number, public
from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.errors import InputError, each_warning_once, gathering_warnings, warn
from pycaretfolds.core.printable import Printable
from pycaretfolds.core.tables import as_frame
from pycaretfolds.rbase.printing import padded_numbers
from pycaretfolds.rbase.provenance import Provenance
from pycaretfolds.rbase.stream import Seed, Stream, drawing_from
from pycaretfolds.resampling.folds import Folds, numbered
from pycaretfolds.resampling.row_sets import PackedRowSets
from pycaretfolds.stats.fitted import GeneralizedLinearModel, as_fitted_model
from pycaretfolds.stats.fitting import refittable_call
from pycaretfolds.stats.model_frame import rows_of_call
from pycaretfolds.stats.refits import Refits

Cost = Callable[[FloatArray, FloatArray], float]


@dataclass(frozen=True, eq=False, repr=False)
class CvGlm(Printable):
    """What ``cv_glm`` returns. ``folds`` lists the rows that each of the ``K`` fits held out.

    ``delta`` is the cross-validated cost, then that cost adjusted for training on fewer rows.
    """

    K: int
    delta: FloatArray
    folds: Folds

    def __str__(self) -> str:
        return f"$K\n[1] {self.K}\n\n$delta\n[1] {' '.join(padded_numbers(self.delta))}"


@public
def cv_glm(
    data: object,
    glmfit: GeneralizedLinearModel,
    cost: Cost | None = None,
    K: float | None = None,
    *,
    seed: Seed = None,
) -> CvGlm:
    """Estimate a glm's prediction error by cross-validation, as boot's ``cv.glm`` does.

    A gaussian model's folds follow from its one fit, so leave-one-out costs no more than that.

    Parameters
    ----------
    data : table
        The rows that the model was fitted to, all of them and in the same order.
    glmfit : result of ``glm``
    cost : function, optional
        Takes arrays of the observed and the predicted means, and returns a number. By default, the
        mean squared error. Two classes are 0 and 1.
    K : int, optional
        The number of folds; by default one for each row. As in R, it moves, with a warning, to the
        nearest number that gives folds of about equal size.
    seed : int or Stream, optional
        Draw as R does after ``set.seed(seed)``; the shared stream is untouched.

    Examples
    --------
    >>> from pycaretfolds import glm
    >>> table = {"y": [1, 3, 2, 5, 4, 7], "x": range(6)}
    >>> cv_glm(table, glm("y ~ x", data=table)).delta.round(4).tolist()
    [1.6784, 1.5888]
    """
    table = as_frame(data, "data")
    _check_model(glmfit, table)
    if cost is not None and not callable(cost):
        raise argument_error("cost", "a function of the observed and predicted values", cost)
    count = _fold_count(len(table) if K is None else K, len(table))
    with drawing_from(seed) as stream:
        folds = _drawn_folds(len(table), count, stream)
        with each_warning_once():
            delta = _delta(glmfit, table, folds, cost)
    return CvGlm(count, delta, folds)


def _check_model(model: GeneralizedLinearModel, table: pd.DataFrame) -> None:
    if not isinstance(as_fitted_model(model, "glmfit"), GeneralizedLinearModel):
        raise InputError(
            "`glmfit` must come from glm, but it comes from lm, for which R gives NaN. "
            "glm(formula, data=data) fits the same model."
        )
    call, fitted = refittable_call(model), model.estimate.rows
    if len(fitted.y) != len(table):
        raise InputError(
            f"`data` has {len(table)} rows, but the model was fitted to {len(fitted.y)}, so R "
            "would score the wrong ones. Drop incomplete and unwanted rows first, and give that "
            "table to both glm and cv_glm."
        )
    with gathering_warnings():  # the fit has given them
        again = replace(call, arguments={**call.arguments, "data": table})
        given, origin = rows_of_call(again, model.estimate.family)
    are_same = np.array_equal(given.y, fitted.y) and np.array_equal(given.x, fitted.x)
    if not (are_same and origin.fitted_labels.equals(table.index)):
        raise InputError(
            "`data` must hold the rows that the model was fitted to, in the same order, but it "
            "does not, so R would score the wrong ones. Give one table to both glm and cv_glm."
        )


def _fold_count(asked: object, n_rows: int) -> int:
    """Move to the nearest rounded n_rows / j, or the larger of two as near."""
    wanted = number("K", asked)
    if not 1 < wanted <= n_rows:
        raise argument_error("K", f"from 2 to the {n_rows} rows of `data`", asked)
    choices = np.rint(n_rows / np.arange(1, n_rows // 2 + 1))
    count = int(choices[np.abs(choices - round(wanted)).argmin()])
    if count != wanted:
        warn(f"`K` has been set to {count}, as in boot, to make the folds about equal.")
    return count


def _drawn_folds(n_rows: int, count: int, stream: Stream) -> Folds:
    """Deal the rows from enough whole rounds of the folds. The cards left over can empty a fold."""
    fold_of_row = stream.indices(count * -(-n_rows // count), n_rows) % count
    sets = PackedRowSets.grouped(fold_of_row, int(fold_of_row.max()) + 1)
    if not sets.sizes().all():
        raise InputError(
            f"With K={count} for {n_rows} rows, a fold drew no rows, for which R gives NaN. "
            "Use a smaller `K`, or one that divides the rows."
        )
    names = numbered("Fold", len(sets))
    return Folds.holding_out(names, sets, n_rows, Provenance(stream.sample_kind))


def _delta(
    model: GeneralizedLinearModel, table: pd.DataFrame, folds: Folds, cost: Cost | None
) -> FloatArray:
    """The adjustment is the model's own cost on all rows, less the mean of the folds' models'."""
    refits, y, sets = Refits(model, table), model.estimate.rows.y, folds.test_sets.packed()
    held_out, overall = np.full((2, len(sets)), np.nan)
    if cost is None and len(sets) == len(y):
        held_out, overall = refits.leave_one_out_errors()[:, sets.rows]
    for fold in np.flatnonzero(np.isnan(held_out)).tolist():
        rows = sets[fold]
        try:
            means = refits.means_without(rows)
        except InputError as error:
            raise InputError(f"Without the rows of {folds.names[fold]}: {error}") from None
        held_out[fold], overall[fold] = _cost(cost, y[rows], means[rows]), _cost(cost, y, means)
    raw, mean_overall = np.average([held_out, overall], axis=1, weights=sets.sizes())
    return np.array([raw, raw + _cost(cost, y, model.estimate.fitted) - mean_overall])


def _cost(cost: Cost | None, y: FloatArray, means: FloatArray) -> float:
    if cost is None:
        return float(np.square(y - means).mean())
    value: object = cost(y.copy(), means.copy())  # it may write to them
    if not isinstance(value, numbers.Real):
        raise argument_error("cost", "a function that returns one number", value, " Take a mean.")
    return float(value)
