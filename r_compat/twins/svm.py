"""kernlab's `ksvm` and e1071's `svm`."""

from typing import Any

import numpy as np

import pycaretfolds
from r_compat.twins.direct import RFit, RFunction
from r_compat.twins.inputs import table_of
from r_compat.twins.signatures import signed_like

_KSVM = RFunction(
    "kernlab",
    "ksvm",
    parts="ksvm_parts",
    prepare="ksvm_arguments",
    methods={name: f"ksvm_{name}" for name in ("predict", "coef", "fitted")},
    x_as_matrix=True,
)
_SVM = RFunction(
    "e1071",
    "svm",
    parts="svm_parts",
    prepare="svm_arguments",
    methods={name: f"svm_{name}" for name in ("predict", "summary", "fitted", "residuals")},
    x_as_matrix=True,
)


@signed_like(pycaretfolds.ksvm)
def ksvm(**arguments: Any) -> RFit:
    """Run kernlab's ``ksvm``."""
    return _KSVM.run(**arguments)


@signed_like(pycaretfolds.svm)
def svm(**arguments: Any) -> RFit:
    """Run e1071's ``svm``."""
    if all(arguments[name] is None for name in ("y", "formula", "data")):  # a one-class machine
        arguments["y"] = np.zeros(len(table_of(arguments["x"], "x")))
        arguments["type"] = arguments["type"] or "one-classification"
    return _SVM.run(**arguments)
