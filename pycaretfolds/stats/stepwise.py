"""Stepwise selection by AIC: R's `step`, and MASS's `stepAIC`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Generic, Self, TypeVar

from pycaretfolds.core.arguments import number, public, whole_number
from pycaretfolds.stats.fitted import FittedModel
from pycaretfolds.stats.fitting import refittable_call, update
from pycaretfolds.stats.single_terms import Criterion, Variables, Variant, with_each
from pycaretfolds.stats.term_search import Bounds, Stage, StepScope, path_table, search

M = TypeVar("M", bound=FittedModel)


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
    object : lm or glm
        The model to start from.
    scope : str, model or dict, optional
        The largest model, or ``{"lower": ..., "upper": ...}``. Each is a formula, in which a dot
        stands for the present terms, or a model. By default no new term is added.
    scale : float, default 0
        A known variance, which makes a linear model's criterion Mallows' Cp.
    direction : {"both", "backward", "forward"}, optional
        By default "both" with a ``scope``, and "backward" without.
    trace : int, default 1
        0 prints nothing.
    steps : int, default 1000
        The most steps to take.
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
    """MASS's ``stepAIC``. It is ``step``, except that ``anova`` has no negative ``Df``.

    Parameters
    ----------
    object, scope, scale, direction, trace, steps, k
        As in ``step``.
    """
    return _search(object, scope, scale, direction, trace, steps, k, signs_df=False)


class _FormulaStage(Stage, Generic[M]):
    """A model that changes its terms by changing its formula."""

    def __init__(self, model: M) -> None:
        self.model, self.estimate, self.terms = model, model.estimate, model.origin.terms

    @property
    def formula(self) -> str:
        return self.model.formula

    def with_each(self, terms: Sequence[Variables], criterion: Criterion) -> list[Variant]:
        return with_each(self.model, terms, criterion)

    def changed(self, change: str) -> Self:
        return type(self)(update(self.model, f"~ . {change}"))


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
    call = replace(refittable_call(start), formula=start.formula)
    criterion = Criterion(number("k", k), number("scale", scale, 0))
    first = _FormulaStage(type(start)(start.estimate, replace(start.origin, call=call)))
    bounds, most = Bounds.of(first, scope, direction), whole_number("steps", steps, 0)
    found = search(first, bounds, criterion, most, bool(trace))
    model = found.stage.model
    model.anova = path_table(found.path, model.estimate, criterion, signs_df)
    return model
