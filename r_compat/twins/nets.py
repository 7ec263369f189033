"""Twins of `nnet`, `multinom` and `naiveBayes`."""

from typing import Any

import numpy as np
import pandas as pd

import pycaretfolds
from r_compat.twins.direct import RFit, RFunction
from r_compat.twins.inputs import table_of
from r_compat.twins.signatures import signed_like

_PER_ROW = {"fitted": "nnet_fitted", "residuals": "nnet_residuals"}
_NNET = RFunction(
    "nnet",
    "nnet",
    parts="nnet_parts",
    prepare="nnet_arguments",
    methods=_PER_ROW
    | {"predict": "nnet_prediction", "varImp": "nnet_importance", "summary": "nnet_summary"},
    x_as_matrix=True,
)
_MULTINOM = RFunction(
    "nnet",
    "multinom",
    parts="multinom_parts",
    methods=_PER_ROW
    | {
        "predict": "multinom_prediction",
        "summary": "multinom_summary",
        "confint": "multinom_intervals",
    },
)
_NAIVE_BAYES = RFunction("e1071", "naiveBayes", parts="naive_bayes_parts")


@signed_like(pycaretfolds.nnet)
def nnet(**arguments: Any) -> RFit:
    """Run nnet's ``nnet``."""
    y, by_formula = arguments["y"], isinstance(arguments["x"], str) or arguments["formula"]
    if not by_formula and np.ndim(y) == 2:
        targets = pd.DataFrame(y)
        arguments |= {
            "y": np.zeros(len(targets)),
            "targets": table_of(targets.rename(columns=str), "y"),
        }
    return _NNET.run(**arguments | {"trace": False})


@signed_like(pycaretfolds.multinom)
def multinom(**arguments: Any) -> RFit:
    """Run nnet's ``multinom``."""
    # Without the Hessian, R's summary would look for the data again.
    return _MULTINOM.run(**arguments | {"trace": False, "Hess": True})


@signed_like(pycaretfolds.naiveBayes)
def naiveBayes(**arguments: Any) -> RFit:
    """Run e1071's ``naiveBayes``."""
    return _NAIVE_BAYES.run(**arguments)
