"""Comparing the results of direct calls, by the parts and predictions that each declares."""

import inspect
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.errors import InputError, gathering_warnings
from pycaretfolds.core.tolerances import EXACT
from pycaretfolds.models.direct.fit import DirectFit, DirectResult
from pycaretfolds.rbase.stream import Stream
from r_compat.checking.check import compare_labels, compare_values
from r_compat.checking.models import Findings, by_plain_name
from r_compat.checking.new_rows import with_shuffled_columns
from r_compat.twins.direct import RFit, RResult

AnyDirectResult = DirectResult | RResult
#: Values by the name of their quantity, ready to compare or to store.
Observed = dict[str, Any]

_PRINTOUT = "printout"
_CALL = re.compile(
    r"^\s*(?:Call:\s*)?[\w.:]+\((?:formula|x|data)\b|^Call:\s*[\w.:]+\(", re.MULTILINE
)


def compare_results(ours: AnyDirectResult, theirs: AnyDirectResult) -> Findings:
    tolerance = max(getattr(type(side), "tolerance", EXACT) for side in (ours, theirs))
    return compare_observed(parts_of(ours), parts_of(theirs), tolerance)


def compare_in_use(ours: AnyDirectResult, theirs: AnyDirectResult, arguments: object) -> Findings:
    """Compare the predictions for some of the training rows, and the importance."""
    if not (isinstance(ours, DirectFit) and isinstance(theirs, RFit)):
        return
    table = rows_to_predict(ours, theirs.origin.table)
    try:
        left, right = (uses_of(side, ours, table) for side in (ours, theirs))
    except InputError as error:
        yield f"The predictions were not compared. {error}"
    else:
        yield from compare_observed(left, right, ours.tolerance)


def rows_to_predict(fit: DirectFit, table: pd.DataFrame) -> pd.DataFrame:
    """Take rows that the model can answer for, with every column moved."""
    if not fit.predicts_gaps:
        table = table.dropna(subset=table.columns.intersection(list(fit.schema.source.variables)))
    return with_shuffled_columns(table)


def parts_of(result: AnyDirectResult) -> Observed:
    """Return its declared parts, and its printout if it has one."""
    found = dict(result.verified_parts())
    if not isinstance(result, RResult) or result.printout is not None:
        found[_PRINTOUT] = _lines(str(result))
    return found


def uses_of(fit: Any, ours: DirectFit, table: pd.DataFrame) -> Observed:
    """Return what either side's `fit` gives for the uses that `ours` declares."""
    found: Observed = {}
    takes_seed = "seed" in inspect.signature(fit.predict).parameters
    with gathering_warnings():  # the caller did not ask for these
        for options in ours.verified_predictions():
            name = f"predict({', '.join(f'{key}={value!r}' for key, value in options.items())})"
            stream = Stream(1)
            answer = fit.predict(table, **options, **({"seed": stream} if takes_seed else {}))
            if isinstance(answer, AnyDirectResult):
                found |= {f"{name}.{key}": part for key, part in answer.verified_parts().items()}
            else:
                found[name] = answer
            found[f"next draw after {name}"] = stream.uniforms(1)
        if type(ours).varImp is not DirectFit.varImp:
            found["varImp"] = by_plain_name(fit.varImp(**ours.verified_importance())).sort_index()
    return found


def compare_observed(
    ours: Mapping[str, Any], theirs: Mapping[str, Any], tolerance: float
) -> Findings:
    """A quantity that only one side has is a mismatch, except for a printout."""
    for name in {**ours, **theirs}:
        left, right = ours.get(name), theirs.get(name)
        if name != _PRINTOUT:
            yield compare_values(name, _comparable(left), _comparable(right), tolerance)
        elif left is not None and right is not None and tolerance <= EXACT:
            yield compare_labels(name, left, right)


def compare_printouts(ours: str, theirs: str, tolerance: float) -> Findings:
    return compare_observed({_PRINTOUT: _lines(ours)}, {_PRINTOUT: _lines(theirs)}, tolerance)


def _comparable(value: Any) -> Any:
    is_array = isinstance(value, np.ndarray) and value.ndim not in (1, 2)
    return value.ravel() if is_array else value


def _lines(printout: str) -> list[str]:
    """Leave out blank lines, and the call, in which R shows the names of the caller's variables."""
    if call := _CALL.search(printout):
        depth, end = 1, call.end()
        while depth and end < len(printout):
            depth, end = depth + {"(": 1, ")": -1}.get(printout[end], 0), end + 1
        printout = printout[: call.start()] + printout[end:]
    return [line.rstrip() for line in printout.splitlines() if line.strip()]
