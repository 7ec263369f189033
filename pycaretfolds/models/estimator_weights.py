"""Getting case weights to the models inside a scikit-learn estimator.

They go to each model that predicts, and not to transformers, as in caret. The caller's own
`set_fit_request` overrules that. Whether metadata routing is switched on makes no difference.
"""

from typing import Any

from sklearn import config_context
from sklearn.base import BaseEstimator, is_classifier, is_regressor
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import MetadataRequest
from sklearn.utils.validation import has_fit_parameter

from pycaretfolds.core.arrays import Array, FloatArray
from pycaretfolds.core.errors import warn

_WEIGHTS = "sample_weight"


def takes_weights(estimator: Any) -> bool:
    """Say whether any part of `estimator` would use case weights."""
    return _keyword(estimator) is not None or any(
        _wants_weights(part) for part in _parts(estimator) if _has_weights(part)
    )


def fit_weighted(estimator: Any, x: Any, y: Array, weights: FloatArray) -> None:
    """Fit by a plain keyword where one will do, since some estimators cannot route metadata."""
    parts = _parts(estimator)
    keyword = _keyword(estimator)
    if keyword is not None and all(_request(part) is None for part in parts):
        with config_context(enable_metadata_routing=False):
            estimator.fit(x, y, **{keyword: weights})
        return
    with config_context(enable_metadata_routing=True):
        for part in parts:
            if _has_weights(part):
                part.set_fit_request(sample_weight=_wants_weights(part))
            elif _predicts(part) and len(_parts(part)) == 1:
                warn(f"{type(part).__name__} ignores `weights`.")
        estimator.fit(x, y, **({_WEIGHTS: weights} if takes_weights(estimator) else {}))


def _keyword(estimator: Any) -> str | None:
    """Return the argument of `fit` that reaches every model without routing, if there is one."""
    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        inner = _keyword(last)
        return inner and f"{name}__{inner}"
    if hasattr(estimator, "estimators"):  # voting and stacking
        members = [member for _, member in estimator.estimators]
        members.append(getattr(estimator, "final_estimator", None))
        keywords = {_keyword(member) for member in members if hasattr(member, "fit")}
        return _WEIGHTS if keywords == {_WEIGHTS} else None
    if hasattr(estimator, "param_grid") or hasattr(estimator, "param_distributions"):
        return _keyword(estimator.estimator)
    return _WEIGHTS if has_fit_parameter(estimator, _WEIGHTS) else None


def _parts(estimator: Any) -> list[Any]:
    """List an estimator and all those inside it."""
    inside = estimator.get_params().values()
    return [estimator, *(part for part in inside if isinstance(part, BaseEstimator))]


def _predicts(part: Any) -> bool:
    return bool(is_classifier(part) or is_regressor(part))


def _has_weights(part: Any) -> bool:
    return hasattr(part, "set_fit_request") and has_fit_parameter(part, _WEIGHTS)


def _request(part: Any) -> Any:
    """Return what the caller said of weights with `set_fit_request`, or None."""
    requests = getattr(part, "_metadata_request", None)
    return requests.fit.requests.get(_WEIGHTS) if isinstance(requests, MetadataRequest) else None


def _wants_weights(part: Any) -> bool:
    request = _request(part)
    return _predicts(part) if request is None else bool(request)
