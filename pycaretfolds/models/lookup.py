"""caret's `modelLookup`."""

import pandas as pd

from pycaretfolds.core.arguments import one_of, public
from pycaretfolds.core.r_names import CARET_METHODS
from pycaretfolds.core.unsupported import unknown_method
from pycaretfolds.models.registry import METHODS, model_class


@public
def modelLookup(model: str | None = None) -> pd.DataFrame:
    """List the methods, or one, with a row per tuning parameter and each one's parity with R.

    Parameters
    ----------
    model : str, optional
        A method's name. By default, all are listed.

    Examples
    --------
    >>> modelLookup("glmnet")[["parameter", "parity"]].to_numpy().tolist()
    [['alpha', 'exact'], ['lambda', 'exact']]
    """
    if isinstance(model, str) and model in CARET_METHODS.difference(METHODS):
        raise unknown_method(model, METHODS)
    names = METHODS if model is None else [one_of("model", model, METHODS)]
    return pd.DataFrame(
        {
            "model": kind.name,
            "parameter": parameter,
            "label": kind.label,
            "forReg": "regression" in kind.tasks,
            "forClass": "classification" in kind.tasks,
            "probModel": kind.has_probabilities and "classification" in kind.tasks,
            "parity": kind.parity.value,
        }
        for kind in map(model_class, names)
        for parameter in kind.parameters or [None]
    )
