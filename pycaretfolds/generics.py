"""R's generics that take more than one kind of result. Each hands its arguments to the object."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeVar, overload

from pycaretfolds.core.errors import InputError
from pycaretfolds.core.printable import Printable
from pycaretfolds.models.protocol import Fit
from pycaretfolds.stats.dispatch import r_method

if TYPE_CHECKING:
    import pandas as pd

    from pycaretfolds.formula.dummies import DummyVars
    from pycaretfolds.models.direct.fit import DirectFit
    from pycaretfolds.preprocess.pre_process import PreProcess
    from pycaretfolds.stats.fitted import FittedModel, GeneralizedLinearModel, LinearModel
    from pycaretfolds.stats.prediction import Prediction
    from pycaretfolds.stats.summaries import GeneralizedSummary, LinearSummary
    from pycaretfolds.training.comparison import Differences, Resamples, ResamplesSummary
    from pycaretfolds.training.kfold_lm.result import KFoldLM
    from pycaretfolds.training.train.result import FinalModel, Train

    Linear = LinearModel | KFoldLM
    Interval = Literal["confidence", "prediction"]
    TableType = Literal["prob", "probs", "probabilities", "vote", "votes", "matrix"]

    T = TypeVar("T", covariant=True)

    class Predicts(Protocol[T]):
        def predict(self, newdata: object, /) -> T: ...

    class Summarises(Protocol[T]):
        def summary(self) -> T: ...

    class HasCoefficients(Protocol[T]):
        def coef(self) -> T: ...


@overload
def predict(
    object: Linear,
    newdata: object = ...,
    *,
    se_fit: Literal[True],
    interval: Interval,
    **options: Any,
) -> Prediction[pd.DataFrame]: ...
@overload
def predict(
    object: FittedModel | KFoldLM,
    newdata: object = ...,
    *,
    se_fit: Literal[True],
    type: Literal["terms"],
    **options: Any,
) -> Prediction[pd.DataFrame]: ...
@overload
def predict(
    object: FittedModel | KFoldLM, newdata: object = ..., *, se_fit: Literal[True], **options: Any
) -> Prediction[pd.Series[float]]: ...
@overload
def predict(
    object: Linear, newdata: object = ..., *, interval: Interval, **options: Any
) -> pd.DataFrame: ...
@overload
def predict(
    object: FittedModel | KFoldLM, newdata: object = ..., *, type: Literal["terms"], **options: Any
) -> pd.DataFrame: ...
@overload
def predict(
    object: FittedModel | KFoldLM, newdata: object = ..., *args: Any, **options: Any
) -> pd.Series[float]: ...
@overload
def predict(
    object: Train[object], newdata: object, type: Literal["prob"], *args: Any, **options: Any
) -> pd.DataFrame: ...
@overload
def predict(object: Train[object], *, type: Literal["prob"], **options: Any) -> pd.DataFrame: ...
@overload
def predict(
    object: Train[object], newdata: object = ..., *args: Any, **options: Any
) -> pd.Series[Any]: ...
@overload
def predict(
    object: PreProcess | DummyVars, newdata: object, *args: Any, **options: Any
) -> pd.DataFrame: ...
@overload
def predict(
    object: DirectFit, newdata: object = ..., *, type: TableType, **options: Any
) -> pd.DataFrame: ...
@overload
def predict(
    object: DirectFit, newdata: object = ..., *, type: Literal["class", "vector"], **options: Any
) -> pd.Series[Any]: ...
@overload
def predict(object: Predicts[T], newdata: object = ..., *args: Any, **options: Any) -> T: ...
@overload
def predict(
    object: Mapping[str, object], newdata: object = ..., *args: Any, **options: Any
) -> dict[str, pd.Series[Any] | pd.DataFrame]: ...
@overload
def predict(
    object: Sequence[object], newdata: object = ..., *args: Any, **options: Any
) -> list[pd.Series[Any] | pd.DataFrame]: ...
def predict(object: object, newdata: object = None, *args: Any, **options: Any) -> Any:
    """Predict for new rows, as R's ``predict`` does. Columns are matched by name.

    For a result of ``train``, ``preProcess``, ``dummyVars`` or a direct call such as ``rpart``, the
    arguments are those of its own ``predict`` method. Those for ``lm``, ``glm`` and ``kfoldLM``
    follow.

    Parameters
    ----------
    object
        A fitted model, or a result of ``preProcess``, ``dummyVars`` or ``BoxCoxTrans``.
        A dict or list of models gives one of predictions, as with caret.
    newdata : table, optional
        By default the training rows. The result has its index, and NaN for incomplete rows.
    *args, **options
        Those of the result's own ``predict`` method.
    type : str
        For a glm, "link" (the default, as in R), "response" or "terms". For a linear model,
        "response" or "terms". "terms" gives a column per term, or for those in ``terms``.
    se_fit : bool, default False
        Return a ``Prediction``, with ``fit`` and ``se_fit``.
    interval : {"none", "confidence", "prediction"}
        For a linear model, return a table of ``fit``, ``lwr`` and ``upr`` at ``level``, 0.95.
    weights : number, array-like or str, optional
        The new rows' weights, for a prediction interval.
    scale, df, dispersion : float, optional
        A linear model's residual sd and its degrees of freedom, or a glm's dispersion.
    na_action : {"na.pass", "na.omit", "na.fail"}
        What happens to incomplete new rows.

    Examples
    --------
    >>> from pycaretfolds import lm
    >>> line = lm("y ~ x", {"y": [1, 3, 2, 5], "x": [1, 2, 3, 4]})
    >>> predict(line, {"x": [5]}, interval="prediction").round(2)
       fit  lwr   upr
    0  5.5 -2.4  13.4
    """
    if isinstance(object, Mapping):
        return {name: predict(one, newdata, *args, **options) for name, one in object.items()}
    if isinstance(object, list | tuple):
        return [predict(one, newdata, *args, **options) for one in object]
    if isinstance(object, Fit) or (
        isinstance(object, Printable) and not hasattr(object, "predict")
    ):
        raise InputError(
            f"A {type(object).__name__} does not predict from a table. In place of a finalModel, "
            "pass the result of train: predict(fit, newdata)."
        )
    return r_method("predict", object)(newdata, *args, **options)


@overload
def summary(object: Linear | Train[LinearModel]) -> LinearSummary: ...  # type: ignore[overload-overlap]
@overload
def summary(  # type: ignore[overload-overlap]
    object: GeneralizedLinearModel | Train[GeneralizedLinearModel], dispersion: float | None = ...
) -> GeneralizedSummary: ...
@overload
def summary(object: Resamples, metric: str | list[str] | None = ...) -> ResamplesSummary: ...
@overload
def summary(object: Differences) -> Differences: ...
@overload
def summary(object: PreProcess) -> PreProcess: ...
@overload
def summary(object: DummyVars) -> DummyVars: ...
@overload
def summary(object: Train[FinalModel]) -> FinalModel: ...
@overload
def summary(object: Summarises[T], *args: Any, **options: Any) -> T: ...
def summary(object: object, *args: Any, **options: Any) -> Any:
    """Summarise a result, as R's ``summary`` does.

    ``lm`` and ``glm`` give R's table of coefficients; a glm takes a known ``dispersion``.
    ``train`` and ``kfoldLM`` give the summary of their ``finalModel``, or that model itself if it
    has none. ``resamples`` and its ``diff`` give caret's. ``preProcess`` and ``dummyVars`` give
    themselves, as their printouts say more than R's list of their parts.

    Parameters
    ----------
    object
        The result to summarise.
    *args, **options
        Those of the result's own ``summary`` method.

    Examples
    --------
    >>> from pycaretfolds import lm
    >>> round(summary(lm("y ~ x", {"y": [1, 3, 2, 5], "x": [1, 2, 3, 4]})).r_squared, 4)
    0.6914
    """
    return r_method("summary", object)(*args, **options)


@overload
def coef(object: FittedModel, complete: bool = ...) -> pd.Series[float]: ...  # type: ignore[overload-overlap]
@overload
def coef(object: LinearSummary | GeneralizedSummary) -> pd.DataFrame: ...
@overload
def coef(object: HasCoefficients[T], *args: Any, **options: Any) -> T: ...
@overload
def coef(object: FinalModel, *args: Any, **options: Any) -> pd.DataFrame: ...
def coef(object: object, *args: Any, **options: Any) -> Any:
    """Return a model's coefficients, NaN where aliased unless ``complete=False``, as R does.

    A summary gives its table of estimates and tests, and glmnet's ``finalModel`` its ``coef(s)``.

    Parameters
    ----------
    object
        A fitted model, or its summary.
    *args, **options
        Those of the result's own ``coef`` method.
    """
    return r_method("coef", object)(*args, **options)
