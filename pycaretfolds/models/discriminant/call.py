"""MASS's `lda` and `qda`, called directly."""

from typing import Any, Literal, TypedDict, Unpack, overload

from pycaretfolds.core.arguments import argument_error, flag, public
from pycaretfolds.models.direct.data import ANY_KIND, read_data
from pycaretfolds.models.direct.schema import Schema
from pycaretfolds.models.discriminant.common import DiscriminantFit
from pycaretfolds.models.discriminant.lda import LDA, LinearDiscriminant
from pycaretfolds.models.discriminant.qda import QDA, QuadraticDiscriminant
from pycaretfolds.models.discriminant.result import ClassPrediction
from pycaretfolds.models.protocol import Sample
from pycaretfolds.rbase.stream import Seed


class _Data(TypedDict, total=False):
    formula: str | None
    data: object
    subset: object
    na_action: str
    seed: Seed


@overload
def lda(
    x: object = ...,
    grouping: object = ...,
    prior: object = ...,
    tol: float = ...,
    method: str = ...,
    *,
    CV: Literal[False] = ...,
    **data: Unpack[_Data],
) -> LDA: ...
@overload
def lda(
    x: object = ...,
    grouping: object = ...,
    prior: object = ...,
    tol: float = ...,
    method: str = ...,
    *,
    CV: Literal[True],
    **data: Unpack[_Data],
) -> ClassPrediction: ...
@public
def lda(
    x: object = None,
    grouping: object = None,
    prior: object = None,
    tol: float = 1e-4,
    method: str = "moment",
    CV: bool = False,
    *,
    formula: str | None = None,
    data: object = None,
    subset: object = None,
    na_action: str = "na.omit",
    seed: Seed = None,
) -> LDA | ClassPrediction:
    """Fit normal classes with one covariance, as MASS's ``lda`` does.

    Give a formula and data, or ``x`` and ``grouping``. Any outcome counts as classes, numbers too.

    Parameters
    ----------
    prior : list or dict, optional
        The classes' probabilities, in the order of the levels; by default their shares of the rows.
    tol : float, default 1e-4
        A predictor that varies less within classes is refused.
    method : "moment"
        R's other estimators are not supported.
    CV : bool, default False
        Return no fit, but each row's ``class_`` and ``posterior`` from all the other rows.
    formula, data : str and table, optional
        An R formula and its table, in place of ``x`` and ``grouping``.
    subset, na_action
        As in ``lm``.
    seed : int or Stream, optional
        For near ties under ``CV``. The fit itself draws nothing.

    Examples
    --------
    >>> fit = lda("y ~ x", {"y": list("aaabbb"), "x": [1, 2, 4, 3, 6, 7]})
    >>> fit.predict({"x": [2, 5]}).class_.tolist()
    ['a', 'b']
    """
    sample = _sample(
        "lda", method, x, grouping, formula=formula, data=data, subset=subset, na_action=na_action
    )
    fit = LinearDiscriminant(prior, tol).prepared(sample).fitted(sample)
    return (
        _left_out(fit, sample, seed) if flag("CV", CV) else LDA.of(fit, sample, "lda", prior=prior)
    )


@overload
def qda(
    x: object = ...,
    grouping: object = ...,
    prior: object = ...,
    method: str = ...,
    *,
    CV: Literal[False] = ...,
    **data: Unpack[_Data],
) -> QDA: ...
@overload
def qda(
    x: object = ...,
    grouping: object = ...,
    prior: object = ...,
    method: str = ...,
    *,
    CV: Literal[True],
    **data: Unpack[_Data],
) -> ClassPrediction: ...
@public
def qda(
    x: object = None,
    grouping: object = None,
    prior: object = None,
    method: str = "moment",
    CV: bool = False,
    *,
    formula: str | None = None,
    data: object = None,
    subset: object = None,
    na_action: str = "na.omit",
    seed: Seed = None,
) -> QDA | ClassPrediction:
    """Fit normal classes, each with its own covariance, as MASS's ``qda`` does.

    The arguments are those of ``lda``. Each class needs more rows than there are predictors.

    Parameters
    ----------
    x, grouping, formula, data
        Predictors and classes, or a formula and its table.
    prior, method, CV, subset, na_action, seed
        As in ``lda``.

    Examples
    --------
    >>> fit = qda("y ~ x", {"y": list("aaabbb"), "x": [3, 4, 5, 0, 4, 9]})
    >>> fit.predict({"x": [-1, 4, 8]}).class_.tolist()
    ['b', 'a', 'b']
    """
    sample = _sample(
        "qda", method, x, grouping, formula=formula, data=data, subset=subset, na_action=na_action
    )
    fit = QuadraticDiscriminant(prior).prepared(sample).fitted(sample)
    return (
        _left_out(fit, sample, seed) if flag("CV", CV) else QDA.of(fit, sample, "qda", prior=prior)
    )


def _sample(function: str, method: str, x: object, grouping: object, **data: Any) -> Sample:
    if method != "moment":
        raise argument_error("method", '"moment"', method, " R's others are not supported.")
    return read_data(function, x, grouping, classes_from=ANY_KIND, **data)


def _left_out(fit: DiscriminantFit, sample: Sample, seed: Seed) -> ClassPrediction:
    rows = Schema.of(sample).label(sample.labels)
    return ClassPrediction.of(fit, fit.left_out_probabilities(sample), rows, seed)
