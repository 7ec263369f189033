"""The walk of a stepwise search: one term in or out at a time, while that lowers the AIC."""

import math
import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, Self, TypeVar

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import abbreviated, argument_error, reject_unknown
from pycaretfolds.core.errors import InputError, each_warning_once, quote_list
from pycaretfolds.formula.rewriting import updated
from pycaretfolds.formula.terms import terms_without_table
from pycaretfolds.formula.wrapping import wrapped_formula
from pycaretfolds.rbase.printing import one_number
from pycaretfolds.stats.anova_table import table_text
from pycaretfolds.stats.estimates import Estimate, GeneralizedEstimate
from pycaretfolds.stats.fitted import FittedModel
from pycaretfolds.stats.origin import TermColumns
from pycaretfolds.stats.single_terms import Criterion, Variables, Variant, used_df, without_each

StepScope = str | FittedModel | Mapping[str, str | FittedModel] | None
DIRECTIONS = ("both", "backward", "forward")

#: Dropping an aliased term may raise the criterion by a rounding error.
_ROUNDING = 1e-7


class Stage(ABC):
    """A model that a search passes through, and its ways to take on other terms."""

    estimate: Estimate
    terms: Sequence[TermColumns]

    @property
    @abstractmethod
    def formula(self) -> str:
        """The formula, with no dot."""

    @abstractmethod
    def with_each(self, terms: Sequence[Variables], criterion: Criterion) -> list[Variant]:
        """List the model as it is, then with each of these terms."""

    @abstractmethod
    def changed(self, change: str) -> Self:
        """Refit after a change such as "- x"."""


S = TypeVar("S", bound=Stage)


@dataclass(frozen=True)
class Bounds:
    """The terms that must stay and those that may join. None rules out that direction."""

    lower: Sequence[Variables] | None
    upper: Sequence[Variables] | None

    @classmethod
    def of(cls, start: Stage, scope: StepScope, direction: object) -> "Bounds":
        if direction is None:
            direction = "backward" if scope is None else "both"
        direction = abbreviated("direction", direction, DIRECTIONS)
        own = [term.variables for term in start.terms]
        lower, upper = ([], own) if scope is None else _sides(start.formula, scope)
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
    if all(len(term) == 1 for term in terms):
        return terms
    sets = list(map(frozenset, terms))
    return [term for term in terms if not any(gives_way(set(term), other) for other in sets)]


def _sides(formula: str, scope: StepScope) -> tuple[list[Variables], list[Variables]]:
    sides = scope if isinstance(scope, Mapping) else {"upper": scope}
    reject_unknown("scope", sides, ("lower", "upper"))
    return _terms(formula, sides.get("lower", "~ 1")), _terms(formula, sides.get("upper", "~ 1"))


def _terms(formula: str, bound: object) -> list[Variables]:
    change = bound.formula if isinstance(bound, FittedModel) else bound
    if not isinstance(change, str):
        raise argument_error(
            "scope", 'a formula, a model, or a dict with "lower" and "upper"', bound
        )
    terms = terms_without_table(updated(formula, change))
    return [tuple(terms.variables[at].label for at in term) for term in terms.terms]


def _outside(terms: Sequence[Variables], others: Sequence[Variables]) -> list[Variables]:
    known = set(map(frozenset, others))
    return [term for term in terms if frozenset(term) not in known]


class Step(NamedTuple):
    """A change, and the model after it."""

    change: str
    df: int
    deviance: float
    score: float


@dataclass(frozen=True)
class Searched(Generic[S]):
    """The model at which a search ended, and the steps that led there."""

    stage: S
    path: tuple[Step, ...]


def search(start: S, bounds: Bounds, criterion: Criterion, most: int, trace: bool) -> Searched[S]:
    """Take up to `most` steps. With `trace`, print them as R does."""
    stage, score = start, criterion.of(start.estimate)
    if not math.isfinite(score):
        raise InputError(
            f"The model's AIC is {one_number(score)}, so it cannot guide a search. The cause is "
            "a quasi family, a perfect fit, fractional counts or a gaussian glm's zero weights."
        )
    path = [_step("", stage.estimate, score)]
    if trace:
        print(f"Start:  {_heading(stage, score)}")
    with each_warning_once():
        for _ in range(most):
            change = _best_change(stage, bounds, criterion, trace)
            if change is None:
                break
            stage, before = _changed(stage, change), score
            score = criterion.of(stage.estimate)
            if trace:
                print(f"\nStep:  {_heading(stage, score)}")
            if score >= before + _ROUNDING:
                break
            path.append(_step(change, stage.estimate, score))
    return Searched(stage, tuple(path))


def _best_change(stage: Stage, bounds: Bounds, criterion: Criterion, trace: bool) -> str | None:
    own = [term.variables for term in stage.terms]
    variants: list[Variant] = []
    if droppable := bounds.droppable(own):
        variants = without_each(stage.estimate, stage.terms, droppable, criterion)
        # Aliased terms go first, and singly, as one may be all that makes another aliased.
        if aliased := [variant.change for variant in variants if variant.df == 0]:
            return aliased[-1]
    if addable := bounds.addable(own):
        variants += stage.with_each(addable, criterion)[1 if variants else 0 :]
    if not variants:
        return None
    ranked = sorted((one for one in variants if one.df != 0), key=lambda one: one.score)
    if trace:
        print(_variants_text(stage.estimate, ranked, criterion))
    return None if ranked[0] is variants[0] else ranked[0].change


def _changed(stage: S, change: str) -> S:
    refitted = stage.changed(change)
    if refitted.estimate.nobs != stage.estimate.nobs:
        raise InputError(
            f"The step {change!r} changes the complete rows from {stage.estimate.nobs} to "
            f"{refitted.estimate.nobs}, so AICs cannot be compared. Drop the incomplete rows first."
        )
    return refitted


def _score_name(estimate: Estimate, criterion: Criterion) -> str:
    return "Cp" if criterion.scale and not isinstance(estimate, GeneralizedEstimate) else "AIC"


def _heading(stage: Stage, score: float) -> str:
    return f"AIC={one_number(round(score, 2))}\n{wrapped_formula(stage.formula)}\n"


def _variants_text(estimate: Estimate, ranked: Sequence[Variant], criterion: Criterion) -> str:
    fields = {"Df": "df", "Sum of Sq": "gap", "RSS": "deviance"}
    if isinstance(estimate, GeneralizedEstimate):
        fields = {"Df": "df", "Deviance": "deviance"}
    fields[_score_name(estimate, criterion)] = "score"
    columns = {header: [getattr(one, field) for one in ranked] for header, field in fields.items()}
    return table_text(pd.DataFrame(columns, [one.change for one in ranked]))


def _step(change: str, estimate: Estimate, score: float) -> Step:
    return Step(change, estimate.nobs - used_df(estimate), estimate.deviance, score)


def path_table(
    path: Sequence[Step], estimate: Estimate, criterion: Criterion, signs_df: bool
) -> pd.DataFrame:
    """Lay out the steps that led to `estimate`, as the `anova` of R's result."""
    changes, df, deviances, scores = zip(*path, strict=True)
    df_steps = np.diff(df, prepend=np.nan)
    columns = {
        "Step": changes,
        "Df": df_steps if signs_df else np.abs(df_steps),
        # Dropping an aliased term changes nothing in R, where two fits here can round apart.
        "Deviance": np.where(df_steps == 0, 0, np.abs(np.diff(deviances, prepend=np.nan))),
        "Resid. Df": df,
        "Resid. Dev": deviances,
        _score_name(estimate, criterion): scores,
    }
    return pd.DataFrame(columns, range(1, len(path) + 1))
