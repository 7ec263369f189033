"""A train object of R's as a `Train`, whose final model stays in R."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import na_action_of, public, reject_unknown
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.printable import Printable
from pycaretfolds.files.opening import FilePath, as_path
from pycaretfolds.rbase.provenance import Provenance
from pycaretfolds.rbase.stream import Seed
from pycaretfolds.training.rfe.result import RFE
from pycaretfolds.training.train.control import TrainControl, trainControl
from pycaretfolds.training.train.importance import VarImp
from pycaretfolds.training.train.result import Heading, Train
from r_compat.objects import RObject
from r_compat.twins.control import PLAIN_SETTINGS
from r_compat.twins.direct import RFit
from r_compat.twins.inputs import Labels, matrix_table, table_of, without_none
from r_compat.twins.linear_models import RModel, RSummary
from r_compat.twins.preprocess import PreProcess, steps_from_r
from r_compat.twins.row_sets import two_sided
from r_compat.twins.settings import drawing_from, run


@dataclass(frozen=True, eq=False, repr=False)
class FinalModel(Printable):
    """R's ``finalModel``, which prints as in R. ``params`` are its coefficients, if it has any."""

    params: pd.Series | None
    fit: RObject

    def summary(self, dispersion: float | None = None) -> "RSummary | FinalModel":
        """Return R's summary of an lm or a glm. Any other model is its own."""
        given = without_none({"dispersion": dispersion})
        found = run("summary_of_final_model", fit=self.fit, arguments=given)
        return self if found is None else RSummary.of(found)

    def __str__(self) -> str:
        return str(run("printed_final_model", fit=self.fit)[0])


@dataclass(frozen=True, eq=False)
class RPredictor:
    """The train object in R.

    `fitted` has the predictions for the training rows after `set.seed(1)`, by type, so that a
    model can be compared where there is no R.
    """

    fit: RObject
    labels: Labels
    levels: tuple[Any, ...]
    index: pd.Index
    coefficients: pd.Series | None
    fitted: Mapping[str, Any]

    def predict(self, newdata: object, type: str, na_action: str | None, seed: Seed) -> Any:
        table = None if newdata is None else table_of(newdata, "newdata")
        rule = None if na_action is None else na_action_of(na_action)
        with drawing_from(seed):
            found = run("predicted", fit=self.fit, newdata=table, type=type, na_action=rule)
        index = self.index if table is None else table.index
        return self.labelled(found["values"], index[found["rows"] - 1])

    def labelled(self, values: Any, index: pd.Index) -> pd.Series | pd.DataFrame:
        """Put R's predictions or probabilities under the caller's labels."""
        if values.ndim == 2:
            return pd.DataFrame(values, index, list(self.levels))
        predictions: pd.Series = pd.Series(self.labels.vector(values), index, name="pred")
        return predictions

    def per_row(self, generic: str) -> pd.Series | pd.DataFrame:
        """Run a generic that gives a value, or a row of them, for each training row."""
        return self.labelled(run("trained_per_row", fit=self.fit, generic=generic), self.index)

    def final_model(self) -> FinalModel:
        return FinalModel(self.coefficients, self.fit)

    def pre_process(self) -> PreProcess | None:
        found = run("trained_steps", fit=self.fit)
        return None if found is None else steps_from_r(found, None)

    def importance(
        self, use_model: bool, nonpara: bool, scale: bool = False
    ) -> tuple[pd.DataFrame, str]:
        found = run("importance_of", fit=self.fit, useModel=use_model, nonpara=nonpara, scale=scale)
        table = matrix_table(found, found["rows"]).rename(columns=self.labels.one)
        return table, found["model"][0]


def predictor_in_r(model: Train, function: str) -> RPredictor:
    """Return the R side of a model, which one fitted in Python lacks."""
    if isinstance(getattr(model, "predictor", None), RPredictor):
        return model.predictor  # type: ignore[return-value]
    raise InputError(
        f"R's {function} needs a model from r_compat.train or read_train. To check {function} on "
        f"a Python model, pass the report of its training: verify({function}, verify(train, ...))."
    )


def varImp(
    object: Train | RFit | RFE | RModel,
    useModel: bool = True,
    nonpara: bool = True,
    scale: bool = True,
    **options: Any,
) -> Any:
    """Run caret's ``varImp`` on a model that was fitted in R."""
    if isinstance(object, RFit | RFE):
        return object.varImp(scale=scale, **options)
    reject_unknown("varImp", options, ("useModel", "nonpara", "scale"))
    if isinstance(object, RModel):
        return object.call("varImp")
    return VarImp(*predictor_in_r(object, "varImp").importance(useModel, nonpara, scale))


@public
def read_train(path: FilePath) -> Train:
    """Load a result of caret's ``train`` that R saved with ``saveRDS``.

    Like a pickle, such a file can hold code, so read only files you trust. It does not record the
    versions, sample kind or collation that made it.

    Parameters
    ----------
    path : str or Path
        The .rds file.
    """
    file = as_path(path)
    if not file.is_file():
        raise InputError(f"{file}: There is no such file.")
    try:
        found = run("read_trained", path=str(file.absolute()))
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    saved = {name: values.tolist()[0] for name, values in found["settings"].items()}
    settings: dict[str, Any] = {
        name: int(value) if name != "p" and isinstance(value, float) else value
        for name, value in saved.items()
        if name in (*PLAIN_SETTINGS, "repeats", "selectionFunction")
    }
    control = replace(trainControl(), **settings)  # caret has schemes that trainControl refuses
    made_by = Provenance(None, "unknown", f"R and caret, as saved in {file.name}")
    return train_from(found, control, Labels.of(), pd.RangeIndex(int(found["n_rows"][0])), made_by)


def train_from(
    found: Mapping[str, Any],
    control: TrainControl,
    labels: Labels,
    index: pd.Index,
    made_by: Provenance,
) -> Train:
    """Build the result from what R/trained.R describes."""
    training, held_out = two_sided(found["index"], found["indexOut"], len(index), made_by)
    levels = tuple(labels.each(found["levels"]))
    fitted = {kind: found[kind] for kind in ("raw", "prob") if found[kind] is not None}
    steps, cells, seeds = found["preprocessing"], found["confusion"], found["seeds"]
    pred = None if found["pred"] is None else labels.predictions(found["pred"])
    return Train(
        method=found["method"][0],
        results=found["results"],
        bestTune=found["bestTune"].set_axis(found["best"] - 1),
        resample=found["resample"],
        pred=pred,
        failures=found["failures"],
        metric=found["metric"][0],
        maximize=bool(found["maximize"][0]),
        perfNames=tuple(found["perfNames"]),
        control=replace(
            control,
            index=training,
            indexOut=held_out,
            seeds=None if seeds is None else [*seeds[:-1], int(seeds[-1][0])],
        ),
        levels=levels,
        provenance=made_by,
        heading=Heading(
            found["label"][0],
            len(index),
            int(found["n_predictors"][0]),
            None if steps is None else steps[0],
            found["resampling"][0],
            tuple(found["steps"]),
        ),
        predictor=RPredictor(found["fit"], labels, levels, index, found["coefficients"], fitted),
        confusion_counts=None if cells is None else _counts(cells, len(levels)),
    )


def _counts(cells: Any, classes: int) -> Any:
    """R lists each resample's table column by column."""
    return np.asarray(cells, np.float64).reshape(-1, classes, classes).transpose(0, 2, 1)
