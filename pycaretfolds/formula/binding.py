"""R's `cbind`: several columns as one variable, such as a glm's successes and failures."""

import numpy as np

from pycaretfolds.formula.calls import FormulaCall, Function
from pycaretfolds.formula.polynomials import basis
from pycaretfolds.formula.values import Value


def _cbind(call: FormulaCall) -> Value:
    """A column has the name of its argument or bare variable. If none has, they are numbered."""
    parts = call.all_numbers(times=True)
    if not any(part.per_row for part in parts):
        raise call.error("needs a column, but it is given constants.")
    if any(not part.per_row and len(part.values) > 1 for part in parts):
        raise call.error("would silently recycle a vector along the rows. Give it columns.")
    bare_names = (node.name if node.kind == "name" else "" for node in call.dots)
    names = [word or bare for word, bare in zip(call.node.words, bare_names, strict=True)]
    columns = np.broadcast_arrays(*(part.values for part in parts))
    return basis(names if any(names) else range(1, len(parts) + 1), lambda: columns)


FUNCTIONS = {"cbind": Function(_cbind, "...", names_dots=True)}
