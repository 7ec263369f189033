"""Finding what one of R's generics does for an object.

That is the object's method of the same name, except for an lm or a glm, whose own methods are
statsmodels'. One of those that answers for itself has a method such as `r_summary`.
"""

import functools
from collections.abc import Callable
from typing import Any

from pycaretfolds.core.errors import InputError
from pycaretfolds.core.printable import Printable
from pycaretfolds.stats.accessors import coef_of_model, coef_of_summary
from pycaretfolds.stats.fitted import FittedModel, GeneralizedLinearModel, LinearModel
from pycaretfolds.stats.prediction import predict_glm, predict_lm
from pycaretfolds.stats.summaries import GeneralizedSummary, LinearSummary, summary_glm, summary_lm

_METHODS: dict[str, dict[type, Callable[..., Any]]] = {
    "predict": {LinearModel: predict_lm, GeneralizedLinearModel: predict_glm},
    "summary": {LinearModel: summary_lm, GeneralizedLinearModel: summary_glm},
    "coef": {
        FittedModel: coef_of_model,
        LinearSummary: coef_of_summary,
        GeneralizedSummary: coef_of_summary,
    },
}


def r_method(generic: str, object: object) -> Callable[..., Any]:
    """Return the generic, bound to the object. A model without a summary is its own."""
    if own := getattr(type(object), f"r_{generic}", None):
        return functools.partial(own, object)
    for kind, function in _METHODS[generic].items():
        if isinstance(object, kind):
            return functools.partial(function, object)
    method: Callable[..., Any] | None = getattr(type(object), generic, None)
    if callable(method):
        return functools.partial(method, object)
    if generic == "summary" and (isinstance(object, Printable) or hasattr(object, "predict")):
        return lambda: object
    advice = (
        "Pass its .finalModel." if hasattr(type(object), "finalModel") else f"See help({generic})."
    )
    raise InputError(f"{generic}() does not take a {type(object).__name__}. {advice}")
