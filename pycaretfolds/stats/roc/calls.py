"""pROC's `roc`, `auc`, `ci.auc` and `roc.test`."""

import inspect
import numbers
import sys
from dataclasses import replace
from typing import Any, TypedDict, Unpack, overload

import numpy as np

from pycaretfolds.core.arguments import (
    abbreviated,
    argument_error,
    confidence_level,
    flag,
    one_of,
    public,
    reject_unknown,
)
from pycaretfolds.core.errors import InputError, warn
from pycaretfolds.core.missing import reject_missing
from pycaretfolds.stats.roc import delong
from pycaretfolds.stats.roc.results import MISSING, Auc, CiAuc, Roc, RocRows, RocTest, as_curve
from pycaretfolds.stats.roc.rows import rows_of_formula, rows_of_groups, rows_of_vectors
from pycaretfolds.stats.roc.tracing import traced


class _Options(TypedDict, total=False):
    levels: object
    percent: bool
    na_rm: bool
    direction: str
    quiet: bool
    auc: bool
    ci: bool
    plot: bool
    data: object


@overload
def roc(  # type: ignore[overload-overlap]
    response: str, predictor: object = None, **options: Unpack[_Options]
) -> Roc | dict[str, Roc]: ...
@overload
def roc(*, formula: str, **options: Unpack[_Options]) -> Roc | dict[str, Roc]: ...
@overload
def roc(
    response: object = None,
    predictor: object = None,
    controls: object = None,
    cases: object = None,
    **options: Unpack[_Options],
) -> Roc: ...
@public
def roc(
    response: object = None,
    predictor: object = None,
    controls: object = None,
    cases: object = None,
    *,
    levels: object = None,
    percent: bool = False,
    na_rm: bool = True,
    direction: str = "auto",
    quiet: bool = False,
    auc: bool = True,
    ci: bool = False,
    plot: bool = False,
    formula: str | None = None,
    data: object = None,
) -> Roc | dict[str, Roc]:
    """Trace a ROC curve, as pROC does. It says on stderr which levels and direction it picks.

    Left to itself, it turns the curve so that the cases have the more extreme median. A predictor
    that is worse than chance then looks better than chance, so give ``direction`` to judge a model.

    Parameters
    ----------
    response, predictor : array-like
        The observed classes, and the scores. Or a formula and a table: ``roc("y ~ score", df)``.
        A formula with several predictors gives a dict of curves.
    controls, cases : array-like, optional
        The scores of each group, in place of the above.
    levels : pair, optional
        The controls' class, then the cases'. By default, the response's first two levels.
    percent : bool, default False
        Give rates and areas from 0 to 100.
    na_rm : bool, default True
        Leave out rows with a missing class or score. If False, they are refused.
    direction : {"auto", "<", ">"}
        "<" means that controls score lower than cases.
    quiet : bool, default False
        Do not report the levels and direction that were picked.
    ci : bool, default False
        Keep the area's 95% interval as ``.ci``.
    auc, plot : bool
        The area is always there. To draw the curve, pass it to ``plots.plot``.
    formula, data : str and table, optional
        In place of the two vectors. Several predictors give a dict of curves.

    Examples
    --------
    >>> roc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8], quiet=True).auc
    Area under the curve: 0.75
    """
    direction = one_of("direction", direction, ("auto", "<", ">"))
    percent, with_interval = flag("percent", percent), flag("ci", ci)
    if flag("plot", plot):
        raise InputError("plot=True is not supported. Draw the curve with plots.plot(roc(...)).")

    def say(message: str) -> None:
        if not flag("quiet", quiet):
            print(message, file=sys.stderr)

    curves = {}
    for rows in _read(response, predictor, controls, cases, formula, data, levels):
        if not flag("na_rm", na_rm):
            gaps = (rows.classes == MISSING) | np.isnan(rows.scores)
            reject_missing(gaps, "response` and `predictor", "Use na_rm=True to leave them out.")
        if levels is None and rows.names is not None:
            say("Setting levels: control = {}, case = {}".format(*rows.levels))
        curve = traced(rows, direction, percent)
        if direction == "auto":
            say(f"Setting direction: controls {curve.direction} cases")
        if with_interval:
            curve = replace(curve, ci=delong.interval(curve, 0.95))
        curves[rows.names[1] if rows.names else ""] = curve
    return curves if len(curves) > 1 else curve


def _read(
    response: object,
    predictor: object,
    controls: object,
    cases: object,
    formula: object,
    data: object,
    levels: object,
) -> list[RocRows]:
    if isinstance(response, str) and formula is None:
        formula, response = response, None
        if data is None:
            data, predictor = predictor, None
    given = [part is not None for part in (response, predictor, controls, cases, formula, data)]
    if given == [True, True, False, False, False, False]:
        return [rows_of_vectors(response, predictor, levels)]
    if given == [False, False, True, True, False, False] and levels is None:
        return [rows_of_groups(controls, cases)]
    if given == [False, False, False, False, True, True]:
        return rows_of_formula(str(formula), data, levels)
    raise InputError(
        'Give just one of roc(response, predictor), roc("response ~ predictor", data) and '
        "roc(controls=, cases=). `levels` goes with the first two."
    )


def _one_curve(response: object, predictor: object, options: dict[str, Any]) -> Roc:
    """Take a curve as it is, or trace one from `roc`'s arguments."""
    if not isinstance(response, Roc | Auc):
        curve = roc(response, predictor, **options)
        if isinstance(curve, dict):
            raise InputError("The formula must have one predictor. roc() takes several.")
        return curve
    if options or predictor is not None:
        reject_unknown("roc", options, inspect.signature(roc).parameters)
        raise InputError("The curve is already traced. Give its settings to roc().")
    return as_curve(response, "roc")


def auc(response: object = None, predictor: object = None, **options: object) -> Auc:
    """Return the area under a curve, or under the one that ``roc`` makes of the same arguments.

    Parameters
    ----------
    response, predictor
        A curve, or the classes and scores to make one of.
    **options
        Other arguments of ``roc``.

    Examples
    --------
    >>> float(auc([0, 0, 1, 1], [0.8, 0.35, 0.4, 0.1], levels=[0, 1], direction="<"))
    0.25
    """
    return _one_curve(response, predictor, options).auc


def ci_auc(
    response: object = None,
    predictor: object = None,
    *,
    conf_level: float = 0.95,
    method: str = "delong",
    **options: object,
) -> CiAuc:
    """Return DeLong's interval for an area: the lower bound, the area and the upper bound.

    It takes a curve, or ``roc``'s arguments. After a curve, ``conf_level`` can come second.

    Parameters
    ----------
    response, predictor
        A curve, or the classes and scores to make one of.
    method : {"delong"}
        pROC's bootstrap is not supported.
    **options
        Other arguments of ``roc``.

    Examples
    --------
    >>> ci_auc([0, 0, 0, 1, 0, 1, 1, 1], range(8), quiet=True)
    95% CI: 0.7643-1 (DeLong)
    """
    _check_method(method)
    if isinstance(response, Roc | Auc) and isinstance(predictor, numbers.Real):
        conf_level, predictor = float(predictor), None
    level = confidence_level(conf_level, "conf_level")
    return delong.interval(_one_curve(response, predictor, options), level)


@public
def roc_test(
    roc1: Roc | Auc,
    roc2: Roc | Auc,
    method: str | None = None,
    *,
    alternative: str = "two.sided",
    paired: bool | None = None,
    conf_level: float = 0.95,
) -> RocTest:
    """Test whether two curves have the same area, by DeLong's method, as pROC does.

    Parameters
    ----------
    roc1, roc2 : results of ``roc``
    method : "delong", optional
        Needed for curves of opposite directions, which pROC would otherwise bootstrap.
    alternative : {"two.sided", "less", "greater"}
        About the first area.
    paired : bool, optional
        By default, curves with the same response are paired, on the rows that both have scores for.
    conf_level : float, default 0.95
        For the interval of a paired difference.

    Examples
    --------
    >>> y = [0, 0, 0, 1, 0, 1, 1, 1]
    >>> curves = [roc(y, x, quiet=True) for x in (range(8), [1, 5, 2, 3, 8, 4, 7, 6])]
    >>> round(roc_test(*curves).p_value, 4)
    0.1138
    """
    first, second = as_curve(roc1, "roc1"), as_curve(roc2, "roc2")
    alternative = abbreviated("alternative", alternative, ("two.sided", "less", "greater"))
    level = confidence_level(conf_level, "conf_level")
    if method is not None:
        _check_method(method)
    if first.direction != second.direction:
        if method is None:
            raise InputError(
                "The curves have opposite directions, for which pROC switches to a bootstrap test, "
                'and that is not supported. Give both one `direction`, or pass method="delong".'
            )
        warn("The curves have opposite directions, for which pROC advises against DeLong's test.")
    if first.area == first.full_scale and second.area == second.full_scale:
        warn("Both areas are 1, so the test cannot tell the curves apart.")
    is_paired = _are_paired(first.rows, second.rows, paired)
    test = delong.paired_test if is_paired else delong.unpaired_test
    return test(first, second, alternative, level)


def _check_method(method: object) -> None:
    if not (isinstance(method, str) and method and "delong".startswith(method)):
        raise argument_error("method", '"delong"', method, " pROC's others are not supported.")


def _are_paired(first: RocRows, second: RocRows, paired: bool | None) -> bool:
    """pROC pairs responses that are identical, down to the row names that a formula gives them."""
    are_alike = first.levels == second.levels and np.array_equal(first.classes, second.classes)
    if paired is not None and flag("paired", paired):
        if not are_alike:
            raise InputError("Paired curves must have the same response and levels, row for row.")
        return True
    if first.labels is None or second.labels is None:
        have_same_names = first.labels is second.labels
    else:
        have_same_names = first.labels.equals(second.labels)
    if are_alike and have_same_names and paired is not None:
        warn("The curves have the same response, so a paired test would suit them.")
    if are_alike and not have_same_names and paired is None:
        warn(
            "The curves have the same response, but pROC does not pair them, as their row names "
            "differ: only a formula gives any. If they are the same rows, pass paired=True."
        )
    return are_alike and have_same_names and paired is None
