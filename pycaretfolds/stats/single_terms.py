"""What dropping or adding one term would do to a model's AIC: R's `drop1` and `add1`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.errors import InputError, gathering_warnings, quote_list, warn
from pycaretfolds.formula.rewriting import updated
from pycaretfolds.stats.estimates import Estimate, GeneralizedEstimate
from pycaretfolds.stats.fitted import FittedModel
from pycaretfolds.stats.model_frame import rows_of_call
from pycaretfolds.stats.observations import Observations
from pycaretfolds.stats.origin import TermColumns, columns_of
from pycaretfolds.stats.reweighting import DivergedError

#: The labels of a term's variables.
Variables = tuple[str, ...]


def used_df(estimate: Estimate) -> int:
    """R's steps count each row of weight zero as a parameter, which shifts every AIC alike."""
    return estimate.rows.count - estimate.df_residual


@dataclass(frozen=True)
class Criterion:
    """R's `extractAIC`. With a `scale`, a linear model's criterion is Mallows' Cp."""

    k: float
    scale: float

    def of(self, estimate: Estimate) -> float:
        if isinstance(estimate, GeneralizedEstimate):
            return estimate.aic + (self.k - 2) * used_df(estimate)
        misfit = self._of_squares(np.array(estimate.deviance), estimate.rows.count)
        return float(misfit + self.k * used_df(estimate))

    def of_variants(
        self, estimate: Estimate, deviances: FloatArray, ranks: IntArray, rows: int
    ) -> FloatArray:
        """Score variants of a model, of which the first is the model itself."""
        if not isinstance(estimate, GeneralizedEstimate):
            return self._of_squares(deviances, rows) + self.k * ranks
        if estimate.family.name == "gaussian":
            misfits = self._of_squares(deviances, rows)
        else:
            misfits = deviances / (self.scale or estimate.dispersion)
        scores = misfits + self.k * ranks
        return np.asarray(scores + (self.of(estimate) - scores[0]))

    @np.errstate(divide="ignore")
    def _of_squares(self, squares: FloatArray, rows: int) -> FloatArray:
        return squares / self.scale - rows if self.scale else rows * np.log(squares / rows)


@dataclass(frozen=True)
class Variant:
    """A model with one `change`, such as "- x". `df` and `gap` are its distance from the model."""

    change: str
    df: float
    gap: float
    deviance: float
    score: float


class _Misfit(NamedTuple):
    deviance: float
    rank: int


def without_each(
    estimate: Estimate, own: Sequence[TermColumns], terms: Sequence[Variables], criterion: Criterion
) -> list[Variant]:
    """List the model, which has the terms in `own`, as it is, then without each of `terms`."""
    rows, fits = estimate.rows, list[_Misfit | None]()
    if _is_least_squares(estimate) and estimate.rank == len(rows.names) and rows.intercept:
        columns = {term.variables: term.columns for term in own}
        fits += (_least_squares_without(estimate, columns[dropped]) for dropped in terms)
    else:
        column_sets = [
            columns_of((term for term in own if term.variables != dropped), rows.intercept)
            for dropped in terms
        ]
        fits += _refits(estimate, rows, column_sets)
    return _variants(estimate, "-", terms, [None, *fits], rows.count, criterion)


def _is_least_squares(estimate: Estimate) -> bool:
    return not isinstance(estimate, GeneralizedEstimate) or estimate.family.is_least_squares


def _least_squares_without(estimate: Estimate, columns: range) -> _Misfit:
    """Without a refit: the squares rise by the effects along what only these columns add."""
    duals = estimate.covariance_root[columns.start : columns.stop].T
    basis = duals / np.hypot.reduce(duals) if len(columns) == 1 else np.linalg.qr(duals)[0]
    lost = estimate.solution.effects @ basis
    return _Misfit(estimate.deviance + float(lost @ lost), estimate.rank - len(columns))


def with_each(
    model: FittedModel, terms: Sequence[Variables], criterion: Criterion
) -> list[Variant]:
    """List the model as it is, then with each of these terms.

    As in R, the columns come from one model matrix of all the terms, on its complete rows.
    """
    estimate, call = model.estimate, model.origin.call
    widest = updated(call.full_formula, " + ".join(["~ .", *map(":".join, terms)]))
    family = estimate.family if isinstance(estimate, GeneralizedEstimate) else None
    with gathering_warnings():  # the fit of whichever is chosen gives them
        rows, origin = rows_of_call(replace(call, formula=widest), family)
    labels = {term.label for term in origin.terms}
    if respelt := [term.label for term in model.origin.terms if term.label not in labels]:
        raise InputError(
            f"R's step would silently leave {quote_list(respelt)} out of the models that it "
            "compares, as the wider formula spells that term in another order. Start from a "
            "formula that lists the main effect of each variable before any interaction."
        )
    return with_each_among(estimate, model.origin.terms, terms, rows, origin.terms, criterion)


def with_each_among(
    estimate: Estimate,
    own: Sequence[TermColumns],
    terms: Sequence[Variables],
    rows: Observations,
    layout: Sequence[TermColumns],
    criterion: Criterion,
) -> list[Variant]:
    """Do `with_each` on `rows` that hold all the terms, where `layout` says."""
    if rows.count < estimate.rows.count:
        warn(
            f"The terms to add are compared on the {rows.count} of {estimate.rows.count} rows "
            "that have them all, as in R. Drop the incomplete rows first."
        )
    present = {frozenset(term.variables) for term in own}
    column_sets = [
        columns_of((t for t in layout if frozenset(t.variables) in wanted), rows.intercept)
        for wanted in (present, *(present | {frozenset(added)} for added in terms))
    ]
    return _variants(
        estimate, "+", terms, _refits(estimate, rows, column_sets), rows.count, criterion
    )


def _refits(
    like: Estimate, rows: Observations, column_sets: Sequence[IntArray]
) -> list[_Misfit | None]:
    if not isinstance(like, GeneralizedEstimate):
        if rows.offset is not None and not all(map(len, column_sets)):
            raise InputError(
                "R's step would silently ignore the offset of the model with no term. Keep an "
                'intercept, or keep a term with scope={"lower": ...}.'
            )
        rows = rows.condensed()
    return [_refit(like, rows.with_columns(columns)) for columns in column_sets]


def _refit(like: Estimate, rows: Observations) -> _Misfit | None:
    try:
        fit = like.refitted(rows)
    except DivergedError:
        return None
    return _Misfit(fit.deviance, fit.rank)


def _variants(
    model: Estimate,
    sign: str,
    terms: Sequence[Variables],
    refits: Sequence[_Misfit | None],
    rows: int,
    criterion: Criterion,
) -> list[Variant]:
    if diverged := [
        ":".join(term) for term, fit in zip(terms, refits[1:], strict=True) if fit is None
    ]:
        warn(f"The step {sign} {quote_list(diverged)} is not considered, as that glm diverged.")
    terms = [term for term, fit in zip(terms, refits[1:], strict=True) if fit is not None]
    fits = [refits[0] or _Misfit(model.deviance, model.rank), *filter(None, refits[1:])]
    deviances, ranks = (
        np.array([fit.deviance for fit in fits]),
        np.array([fit.rank for fit in fits]),
    )
    scores = criterion.of_variants(model, deviances, ranks, rows)
    direction = 1 if sign == "+" else -1
    found = [Variant("<none>", math.nan, math.nan, deviances[0], scores[0])]
    for at, term in enumerate(terms, 1):
        df, gap = direction * (ranks[at] - ranks[0]), direction * (deviances[0] - deviances[at])
        found.append(Variant(f"{sign} {':'.join(term)}", df, gap, deviances[at], scores[at]))
    return found
