"""The final model of a saved `train`, or the reason why it cannot predict."""

import math
from dataclasses import dataclass, replace
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from pycaretfolds.core.errors import InputError, gathering_warnings
from pycaretfolds.files.opening import parsing
from pycaretfolds.models.protocol import Model, Sample, Source
from pycaretfolds.models.registry import model_class
from pycaretfolds.preprocess.columns import complete_rows
from pycaretfolds.rbase.stream import Seed
from pycaretfolds.saved.from_r.columns import Columns, columns_of, predictor_names
from pycaretfolds.saved.from_r.methods import method_of
from pycaretfolds.saved.from_r.parts import Part, check_same, factor_with
from pycaretfolds.saved.from_r.steps import fitted_steps
from pycaretfolds.training.train.bounds import Limits
from pycaretfolds.training.train.final_fit import FinalFit
from pycaretfolds.training.train.pipeline import Transform

_NO_ROWS = (
    "needs the rows that R fitted, which the file does not tell. That happens with "
    "returnData = FALSE, `subset`, `sampling`, and `weights` beside a formula."
)


@dataclass(frozen=True, eq=False)
class UnusableFit:
    """Stands for a final model that only R can use."""

    reason: str
    coefficients = None

    def _refuse(self) -> NoReturn:
        raise InputError(
            f"This model's results were read from R's file, but its fit was not. {self.reason} "
            "Where R is installed, r_compat.read_train can use it."
        )

    def predict(self, newdata: object, type: str, na_action: str | None, seed: Seed) -> NoReturn:
        self._refuse()

    def final_model(self) -> NoReturn:
        self._refuse()

    def pre_process(self) -> NoReturn:
        self._refuse()

    def importance(self, use_model: bool, nonpara: bool) -> NoReturn:
        self._refuse()


@dataclass(frozen=True, eq=False)
class FitFromR(FinalFit):
    """A final model whose `table` and `sample` may have no rows. R's own results then serve."""

    saved_model: Any = None
    saved_coefficients: pd.Series | None = None

    def predict(self, newdata: object, type: str, na_action: str | None, seed: Seed) -> Any:
        if newdata is None and not len(self.table):
            raise InputError(f"Pass `newdata`. Without it, predict {_NO_ROWS}")
        return super().predict(newdata, type, na_action, seed)

    @property
    def coefficients(self) -> pd.Series | None:
        return self.saved_coefficients

    def final_model(self) -> Any:
        if self.saved_model is not None:
            return self.saved_model
        if not len(self.sample.y):
            raise InputError(f"finalModel {_NO_ROWS}")
        return super().final_model()

    def importance(self, use_model: bool, nonpara: bool) -> tuple[pd.DataFrame, str]:
        if use_model and self.model.name == "rf":
            return self.saved_model.varImp(), "rf"
        if not len(self.sample.y) and self.model.name in ("lm", "glm"):
            raise InputError(f"varImp {_NO_ROWS}")
        if not len(self.table) and (not use_model or self.fit.importance(self.sample) is None):
            raise InputError(f"varImp {_NO_ROWS}")
        return super().importance(use_model, nonpara)


def predictor_of(saved: Part, classes: tuple[str, ...]) -> FitFromR | UnusableFit:
    """Convert the final model. Whatever stands in the way leaves the results usable."""
    try:
        with parsing("a whole model"), gathering_warnings():
            return _final_fit(saved, classes)
    except InputError as error:
        return UnusableFit(str(error))


def _final_fit(saved: Part, classes: tuple[str, ...]) -> FitFromR:
    method, final = method_of(saved), saved["finalModel"]
    if not final:
        raise InputError("Its finalModel was removed.")
    model = model_class(method.ours)()
    columns = columns_of(saved, model, classes)
    sample, transform = _fitted_rows(saved, columns.sample, model), None
    if saved["preProcess"]:
        transform = _transform(saved["preProcess"], columns)
        sample = transform.apply_to(sample)
    if not model.fits_gaps:
        sample = sample.take(np.flatnonzero(complete_rows(sample.x)))
    if final["xNames"] and model.input_kind != "dummies":
        check_same("columns", sample.names, final["xNames"].values)
    is_ordered = bool(saved["levels"].attribute("ordered").one)
    outcome, by_formula = (
        factor_with(classes, is_ordered) if classes else None,
        bool(saved["terms"]),
    )
    source = Source(
        columns.formula,
        columns.response,
        tuple(predictor_names(saved)),
        None if transform else columns.reader,
        sample.factor_of,
        outcome,
        by_formula,
    )
    sample = replace(sample, source=source)
    converted = method.convert(final, sample)
    return FitFromR(
        model=model,
        fit=converted.fit,
        sample=converted.sample or sample,
        transform=transform,
        reader=columns.reader,
        classes=outcome,
        table=columns.table,
        response=replace(columns.sample, x=None),
        by_formula=by_formula,
        limits=None if classes else _limits(saved),
        raw_response=columns.raw_response,
        omits_rows=bool(saved["na.action"]),
        stand_ins=None,
        saved_model=converted.final_model,
        saved_coefficients=converted.coefficients,
    )


def _fitted_rows(saved: Part, sample: Sample, model: Model) -> Sample:
    """Return the rows of the final fit, or none if the file does not tell them."""
    control = saved["control"]
    lacks_weights = model.uses_weights and saved["call"]["weights"] and sample.weights is None
    if control["sampling"] or lacks_weights or not len(sample.y):
        return sample.take(np.arange(0))
    return sample.take(control["indexFinal"].integers() - 1) if control["indexFinal"] else sample


def _transform(saved: Part, columns: Columns) -> Transform:
    names, passed = columns.sample.names, columns.passed
    numeric = np.delete(np.arange(len(names)), passed)
    fitted = fitted_steps(saved, tuple(names[position] for position in numeric))
    return Transform.of(fitted, names, passed)


def _limits(saved: Part) -> Limits | None:
    """`predictionBounds` has numbers, or flags that choose from the `yLimits`."""
    bounds = saved["control"]["predictionBounds"]
    if not bounds:
        return None
    ends = bounds.numbers(2)
    if bounds.value.type == "logical":
        ends = np.where(ends > 0, saved["yLimits"].numbers(2), np.nan)
    low, high = np.where(np.isnan(ends), [-math.inf, math.inf], ends).tolist()
    return None if np.isnan(ends).all() else (low, high)
