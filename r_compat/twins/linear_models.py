"""R's fitted lm or glm, which stays in R, and its summary."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import argument_error
from pycaretfolds.core.printable import Printable
from pycaretfolds.stats.prediction import Prediction
from r_compat.objects import RObject
from r_compat.twins.inputs import per_row, table_of, vector_of, without_none
from r_compat.twins.settings import run


@dataclass(frozen=True, eq=False, repr=False)
class RSummary(Printable):
    """R's ``summary`` of a model. Each of ``numbers``, such as ``sigma``, is an attribute too."""

    coefficients: pd.DataFrame
    fstatistic: pd.Series | None
    numbers: Mapping[str, float]
    printout: str

    @classmethod
    def of(cls, found: Mapping[str, Any]) -> "RSummary":
        numbers = {name.replace(".", "_"): value for name, value in found["numbers"].items()}
        return cls(
            pd.DataFrame(found["coefficients"]), found["fstatistic"], numbers, found["printout"][0]
        )

    def __getattr__(self, name: str) -> float:
        try:
            return float(self.__dict__["numbers"][name])
        except KeyError:
            raise AttributeError(name) from None

    def __str__(self) -> str:
        return self.printout


@dataclass(frozen=True, eq=False, repr=False)
class RModel(Printable):
    """R's ``lm`` or ``glm``, for the generics in r_compat. What it holds here needs no R."""

    fit: RObject
    table: pd.DataFrame
    formula: str
    coefficients: pd.Series
    fitted_values: pd.Series
    summarised: RSummary
    aic: float
    anova: pd.DataFrame | None
    printout: str

    @classmethod
    def of(cls, found: Mapping[str, Any], table: pd.DataFrame) -> "RModel":
        path = found["path"]
        return cls(
            found["fit"],
            table,
            " ".join(found["formula"][0].split()),
            pd.Series(found["coefficients"], dtype=float),
            by_label(found["fitted"], table.index),
            RSummary.of(found["summary"]),
            float(found["aic"][0]),
            None if path is None else path.set_axis(range(1, len(path) + 1)),
            found["printout"][0],
        )

    @property
    def params(self) -> pd.Series:
        """The coefficients that are not aliased."""
        return self.coefficients.dropna()

    @property
    def is_glm(self) -> bool:
        return "deviance" in self.summarised.numbers

    def call(self, generic: str, *others: "RModel", **arguments: object) -> Any:
        """Run one of R's generics on this model, leaving out the arguments that are None."""
        fits = [model.fit for model in (self, *others)]
        return run("model_generic", generic=generic, fits=fits, arguments=without_none(arguments))

    def per_row(self, generic: str, **arguments: object) -> Any:
        """Run a generic that gives a value for each training row."""
        return by_label(self.call(generic, **arguments), self.table.index)

    def summary(self, dispersion: float | None = None) -> RSummary:
        given = without_none({"dispersion": dispersion})
        return RSummary.of(run("summary_of_model", fit=self.fit, arguments=given))

    def predict(self, newdata: object = None, *args: object, **options: Any) -> Any:
        options |= dict(zip(_GLM_ORDER if self.is_glm else _LM_ORDER, args, strict=False))
        table = None if newdata is None else table_of(newdata, "newdata")
        index = (self.table if table is None else table).index
        if table is not None:
            options["weights"] = per_row_argument(options.get("weights"), "weights", table)
        found = self.call("predict", newdata=table, **options)
        if not isinstance(found, dict):
            return by_label(found, index)
        fit, errors = (by_label(found[name], index) for name in ("fit", "se.fit"))
        if not isinstance(errors, pd.Series | pd.DataFrame):  # R leaves some of them unnamed
            errors = pd.Series(errors, fit.index)
        df = found["df"][0] if "df" in found else np.nan
        return Prediction(fit, errors, float(df), float(found["residual.scale"][0]))

    def __str__(self) -> str:
        return self.printout


_LM_ORDER = ("se_fit", "scale", "df", "interval", "level", "type", "terms", "na_action")
_GLM_ORDER = ("type", "se_fit", "dispersion", "terms", "na_action")


def r_model(model: object, name: str = "object") -> RModel:
    """Check for a model that was fitted in R."""
    if not isinstance(model, RModel):
        raise argument_error(name, "a model from r_compat.lm or r_compat.glm", type(model).__name__)
    return model


def by_label(values: Any, index: pd.Index) -> Any:
    """R names each row by its number, a repeated one as "3.1", and one that is not known "NA"."""
    if not isinstance(values, pd.Series | pd.DataFrame):
        return values
    numbers = [str(name).partition(".")[0] for name in values.index]
    if all(map(str.isdigit, numbers)):
        return values.set_axis(index[np.array(numbers, np.intp) - 1])
    labels: Sequence[object] = [index[int(n) - 1] if n.isdigit() else None for n in numbers]
    return values.set_axis(pd.Index(labels))


def per_row_argument(value: object, name: str, table: pd.DataFrame) -> dict[str, object] | None:
    """Say whether an argument is a column's name, an expression or values."""
    if isinstance(value, str):
        return {"column" if value in table else "expression": value}
    if isinstance(value, int | float):
        return {"values": value}
    return None if value is None else {"values": per_row(value, name, table)}


def subset_argument(value: object, name: str, table: pd.DataFrame) -> dict[str, object] | None:
    """`per_row_argument` for `subset`, which may also be row positions from 0."""
    if value is not None and not isinstance(value, str):
        vector = vector_of(value(table) if callable(value) else value, name)
        if not pd.api.types.is_bool_dtype(vector.infer_objects()):
            return {"values": np.asarray(vector) + 1}
    return per_row_argument(value, name, table)
