"""R's `model.matrix` and caret's `dummyVars`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

import pycaretfolds
from pycaretfolds.core.arguments import na_action_of, public
from pycaretfolds.core.printable import Printable
from r_compat.objects import RObject
from r_compat.twins.inputs import formula_text, matrix_table, table_of
from r_compat.twins.settings import run
from r_compat.twins.signatures import signed_like


@public
def model_matrix(object: str, data: object) -> pd.DataFrame:
    """Run R's ``model.matrix``. The complete rows keep their index."""
    table = table_of(data, "data")
    found = run("design_matrix", formula=formula_text(object), data=table)
    return matrix_table(found, table.index[found["rows"] - 1])


@dataclass(frozen=True, eq=False, repr=False)
class DummyVars(Printable):
    """What caret's ``dummyVars`` learnt, with the attributes of pycaretfolds' result."""

    form: str
    vars: tuple[str, ...]
    facVars: tuple[str, ...]
    lvls: Mapping[str, tuple[str, ...]]
    sep: str | None
    levelsOnly: bool
    fullRank: bool
    names: tuple[str, ...]
    _object: RObject
    _printout: str

    @public
    def predict(self, newdata: object, na_action: str = "na.pass") -> pd.DataFrame:
        """Make the columns for the rows of ``newdata`` in R."""
        table, rule = table_of(newdata, "newdata"), na_action_of(na_action)
        found = run("dummy_columns", dummies=self._object, newdata=table, na_action=rule)
        return matrix_table(found, table.index[found["kept"] - 1])

    def __str__(self) -> str:
        return self._printout


@signed_like(pycaretfolds.dummyVars)
def dummyVars(formula: str, data: object, **naming: Any) -> DummyVars:
    """Run caret's ``dummyVars``."""
    found = run("dummy_vars", formula=formula_text(formula), data=table_of(data, "data"), **naming)
    return DummyVars(
        form=found["form"][0],
        vars=tuple(found["vars"]),
        facVars=tuple(found["facVars"]),
        lvls={name: tuple(levels) for name, levels in (found["lvls"] or {}).items()},
        names=tuple(found["names"]),
        _object=found["object"],
        _printout=found["printout"][0],
        **naming,
    )
