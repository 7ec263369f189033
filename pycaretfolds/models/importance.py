"""`importance`, the generic of R's packages for forests."""

from typing import Any, Protocol, TypeVar

from pycaretfolds.core.arguments import argument_error

T_co = TypeVar("T_co", covariant=True)


class HasImportance(Protocol[T_co]):
    """A fit that measures its predictors."""

    def importance_table(self) -> T_co: ...


def importance(x: HasImportance[T_co], *args: Any, **options: Any) -> T_co:
    """Return a forest's own measures of each predictor. ``varImp`` gives caret's.

    For ``randomForest``, ``type=1`` picks the error added by shuffling the predictor, for all rows
    or for one ``class_``, and ``type=2`` the purity it gains. The first is in standard errors,
    unless ``scale=False``.

    Parameters
    ----------
    x
        A result of ``randomForest`` or ``ranger``.
    *args, **options
        Those of the result's own ``importance_table`` method.

    Examples
    --------
    >>> from pycaretfolds import randomForest
    >>> data = {"y": range(12), "x": range(12), "z": [0, 1] * 6}
    >>> importance(randomForest("y ~ .", data, ntree=5, seed=1)).idxmax().to_dict()
    {'IncNodePurity': 'x'}
    """
    if not hasattr(x, "importance_table"):
        advice = " For a result of train, pass its finalModel, or use varImp."
        raise argument_error("x", "a forest", type(x).__name__, advice)
    return x.importance_table(*args, **options)
