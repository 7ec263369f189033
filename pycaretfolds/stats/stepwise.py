"""Stepwise selection by AIC: R's `step`, and MASS's `stepAIC`."""

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import (
    abbreviated,
    argument_error,
    number,
    public,
    reject_unknown,
    whole_number,
)
from pycaretfolds.core.errors import InputError, gathering_warnings, quote_list, warn
from pycaretfolds.formula.rewriting import updated
from pycaretfolds.formula.terms import terms_without_table
from pycaretfolds.formula.wrapping import wrapped_formula
from pycaretfolds.rbase.printing import one_number
from pycaretfolds.stats.anova_table import table_text
from pycaretfolds.stats.estimates import GeneralizedEstimate
from pycaretfolds.stats.fitted import FittedModel
from pycaretfolds.stats.fitting import refittable_call, update
from pycaretfolds.stats.single_terms import (
    Criterion,
    Variables,
    Variant,
    used_df,
    with_each,
    without_each,
)

M = TypeVar("M", bound=FittedModel)
StepScope = str | FittedModel | Mapping[str, str | FittedModel] | None

#: Dropping an aliased term may raise the criterion by a rounding error.
_ROUNDING = 1e-7


@public
def step(
    object: M,
    scope: StepScope = None,
    scale: float = 0,
    direction: str | None = None,
    trace: int = 1,
    *,
    steps: int = 1000,
    k: float = 2,
) -> M:
    """Add or drop one term at a time while that lowers the AIC, as R's ``step`` does.

    An interaction is only ever in the model with its main effects. The result's ``anova`` lists
    the steps. Its p-values, and any score on the same rows, ignore the search and so flatter it.

    Parameters
    ----------
    scope : str, model or dict, optional
        The largest model, or ``{"lower": ..., "upper": ...}``. Each is a formula, in which a dot
        stands for the present terms, or a model. By default no new term is added.
    scale : float, default 0
        A known variance, which makes a linear model's criterion Mallows' Cp.
    direction : {"both", "backward", "forward"}, optional
        By default "both" with a ``scope``, and "backward" without.
    trace : int, default 1
        0 prints nothing.
    k : float, default 2
        The penalty for each coefficient. The log of the row count gives BIC.

    Examples
    --------
    >>> from pycaretfolds import lm
    >>> table = {"y": [1, 3, 2, 5, 4, 7], "x": range(6), "z": [1, 0, 1, 1, 0, 1]}
    >>> step(lm("y ~ .", table), trace=0).formula
    'y ~ x'
    """
    return _search(object, scope, scale, direction, trace, steps, k, signs_df=True)


@public
def stepAIC(
    object: M,
    scope: StepScope = None,
    scale: float = 0,
    direction: str | None = None,
    trace: int = 1,
    *,
    steps: int = 1000,
    k: float = 2,
) -> M:
    """MASS's ``stepAIC``. It is ``step``, except that ``anova`` has no negative ``Df``."""
    return _search(object, scope, scale, direction, trace, steps, k, signs_df=False)


@dataclass(frozen=True)
class _Bounds:
    """The terms that must stay and those that may join. None rules out that direction."""

    lower: Sequence[Variables] | None
    upper: Sequence[Variables] | None

    @classmethod
    def of(cls, model: FittedModel, scope: StepScope, direction: object) -> "_Bounds":
        if direction is None:
            direction = "backward" if scope is None else "both"
        direction = abbreviated("direction", direction, ("both", "backward", "forward"))
        sides = (
            scope if isinstance(scope, Mapping) else {"upper": "~ ." if scope is None else scope}
        )
        reject_unknown("scope", sides, ("lower", "upper"))
        lower, upper = (_terms(model, sides.get(side, "~ 1")) for side in ("lower", "upper"))
        own = [term.variables for term in model.origin.terms]
        if stray := _outside(lower, own):
            raise InputError(
                f"The lower scope has {quote_list(map(':'.join, stray))}, which the model lacks."
            )
        if upper and (stray := _outside(own, upper)):
            raise InputError(
                f"The upper scope lacks {quote_list(map(':'.join, stray))}, which the model has."
            )
        return cls(
            None if direction == "forward" else lower, None if direction == "backward" else upper
        )

    def droppable(self, own: Sequence[Variables]) -> list[Variables]:
        """List the terms that no other free term contains."""
        return _unrivalled([] if self.lower is None else _outside(own, self.lower), operator.lt)

    def addable(self, own: Sequence[Variables]) -> list[Variables]:
        """List the absent terms that contain no other absent term."""
        return _unrivalled(_outside(self.upper or [], own), operator.gt)


def _unrivalled(terms: list[Variables], gives_way: Callable[[Any, Any], bool]) -> list[Variables]:
    sets = list(map(frozenset, terms))
    return [term for term in terms if not any(gives_way(set(term), other) for other in sets)]


def _terms(model: FittedModel, bound: object) -> list[Variables]:
    formula = bound.formula if isinstance(bound, FittedModel) else bound
    if not isinstance(formula, str):
        raise argument_error(
            "scope", 'a formula, a model, or a dict with "lower" and "upper"', bound
        )
    terms = terms_without_table(updated(model.formula, formula))
    return [tuple(terms.variables[at].label for at in term) for term in terms.terms]


def _outside(terms: Sequence[Variables], others: Sequence[Variables]) -> list[Variables]:
    known = set(map(frozenset, others))
    return [term for term in terms if frozenset(term) not in known]


def _search(
    start: M,
    scope: StepScope,
    scale: object,
    direction: object,
    trace: object,
    steps: object,
    k: object,
    signs_df: bool,
) -> M:
    call = refittable_call(start)
    criterion = Criterion(number("k", k), number("scale", scale, 0))
    bounds, most = _Bounds.of(start, scope, direction), whole_number("steps", steps, 0)
    score = criterion.of(start.estimate)
    if not math.isfinite(score):
        raise InputError(
            f"The model's AIC is {one_number(score)}, so it cannot guide a search. The cause is "
            "a quasi family, a perfect fit, fractional counts or a gaussian glm's zero weights."
        )
    model = type(start)(
        start.estimate, replace(start.origin, call=replace(call, formula=start.formula))
    )
    path = [_path_row("", model, score)]
    if trace:
        print(f"Start:  {_heading(model, score)}")
    with gathering_warnings() as messages:
        for _ in range(most):
            change = _best_change(model, bounds, criterion, bool(trace))
            if change is None:
                break
            model, before = _changed(model, change), score
            score = criterion.of(model.estimate)
            if trace:
                print(f"\nStep:  {_heading(model, score)}")
            if score >= before + _ROUNDING:
                break
            path.append(_path_row(change, model, score))
    for message in dict.fromkeys(messages):
        warn(message)
    model.anova = _path_table(path, _score_name(model, criterion), signs_df)
    return model


def _best_change(
    model: FittedModel, bounds: _Bounds, criterion: Criterion, trace: bool
) -> str | None:
    own = [term.variables for term in model.origin.terms]
    variants: list[Variant] = []
    if droppable := bounds.droppable(own):
        variants = without_each(model, droppable, criterion)
        # Aliased terms go first, and singly, as one may be all that makes another aliased.
        if aliased := [variant.change for variant in variants if variant.df == 0]:
            return aliased[-1]
    if addable := bounds.addable(own):
        variants += with_each(model, addable, criterion)[1 if variants else 0 :]
    if not variants:
        return None
    ranked = sorted((one for one in variants if one.df != 0), key=lambda one: one.score)
    if trace:
        print(_variants_text(model, ranked, criterion))
    return None if ranked[0] is variants[0] else ranked[0].change


def _changed(model: M, change: str) -> M:
    refitted = update(model, f"~ . {change}")
    if refitted.estimate.nobs != model.estimate.nobs:
        raise InputError(
            f"The step {change!r} changes the complete rows from {model.estimate.nobs} to "
            f"{refitted.estimate.nobs}, so AICs cannot be compared. Drop the incomplete rows first."
        )
    return refitted


def _score_name(model: FittedModel, criterion: Criterion) -> str:
    return (
        "Cp" if criterion.scale and not isinstance(model.estimate, GeneralizedEstimate) else "AIC"
    )


def _heading(model: FittedModel, score: float) -> str:
    return f"AIC={one_number(round(score, 2))}\n{wrapped_formula(model.formula)}\n"


def _variants_text(model: FittedModel, ranked: Sequence[Variant], criterion: Criterion) -> str:
    fields = {"Df": "df", "Sum of Sq": "gap", "RSS": "deviance"}
    if isinstance(model.estimate, GeneralizedEstimate):
        fields = {"Df": "df", "Deviance": "deviance"}
    fields[_score_name(model, criterion)] = "score"
    columns = {header: [getattr(one, field) for one in ranked] for header, field in fields.items()}
    return table_text(pd.DataFrame(columns, [one.change for one in ranked]))


def _path_row(change: str, model: FittedModel, score: float) -> tuple[str, int, float, float]:
    estimate = model.estimate
    return change, estimate.nobs - used_df(estimate), estimate.deviance, score


def _path_table(
    path: Sequence[tuple[str, int, float, float]], score_name: str, signs_df: bool
) -> pd.DataFrame:
    changes, df, deviances, scores = zip(*path, strict=True)
    df_steps = np.diff(df, prepend=np.nan)
    columns = {
        "Step": changes,
        "Df": df_steps if signs_df else np.abs(df_steps),
        "Deviance": np.abs(np.diff(deviances, prepend=np.nan)),
        "Resid. Df": df,
        "Resid. Dev": deviances,
        score_name: scores,
    }
    return pd.DataFrame(columns, range(1, len(path) + 1))
