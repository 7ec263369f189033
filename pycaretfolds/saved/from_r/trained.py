"""A saved result of caret's `train` as a `Train`, with its tables laid out as ours are."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.rbase.provenance import Provenance
from pycaretfolds.resampling.folds import Folds
from pycaretfolds.saved.from_r.columns import predictor_names
from pycaretfolds.saved.from_r.control import control_of, row_count
from pycaretfolds.saved.from_r.parts import Part
from pycaretfolds.saved.from_r.predictor import predictor_of
from pycaretfolds.saved.from_r.steps import columns_by_step, description
from pycaretfolds.training.train.result import Heading, Train
from pycaretfolds.training.train.schemes import SCHEMES


def train_of(saved: Part, made_by: Provenance) -> Train[Any]:
    """Convert a `train` object."""
    n_rows, steps = row_count(saved), saved["preProcess"]
    control = control_of(saved, n_rows, made_by)
    classes: tuple[str, ...] = ()
    if saved["modelType"].one == "Classification":
        classes = saved["levels"].values or saved["finalModel"]["obsLevels"].values
    parameters = [name for name in saved["bestTune"].names if name != "parameter"]
    tables = _Tables(saved["results"].table(), parameters, control.index)
    best_tune = saved["bestTune"].table()
    if saved["update"] and not tables.has_candidate(best_tune):
        raise InputError(
            "update() gave it parameters that were never resampled, so no score is its model's. "
            "Train it again, with those as `tuneGrid`."
        )
    best = tables.candidates(best_tune)
    is_known = control.method in SCHEMES
    heading = Heading(
        saved["modelInfo"]["label"].one or saved["method"].one,
        n_rows,
        len(predictor_names(saved)),
        description(steps) if steps else None,
        control.describe(len(control.index)) if is_known else control.method,
        tuple(columns_by_step(steps)),
    )
    return Train(
        method=saved["method"].one,
        results=tables.renamed(tables.results),
        bestTune=tables.renamed(best_tune).set_axis(best),
        resample=tables.in_order(saved["resample"].table()) if saved["resample"] else None,
        pred=tables.predictions(saved["pred"]),
        failures=pd.DataFrame({"Resample": [], "error": []}),
        metric=saved["metric"].one,
        maximize=bool(saved["maximize"].one),
        perfNames=saved["perfNames"].values,
        control=control,
        levels=classes,
        provenance=made_by,
        heading=heading,
        predictor=predictor_of(saved, classes),
        confusion_counts=tables.confusion(saved["resampledCM"], best[0], len(classes)),
    )


@dataclass(frozen=True, eq=False)
class _Tables:
    results: pd.DataFrame
    parameters: list[str]
    folds: Folds

    def candidates(self, table: pd.DataFrame) -> IntArray:
        """Find each row's candidate in `results`. R may have passed a parameter through text."""
        if self.results.empty or not self.parameters or not {*self.parameters} <= {*table.columns}:
            return np.zeros(len(table), np.intp)
        position_of = {key: at for at, key in reversed(list(enumerate(self._keys(self.results))))}
        return np.array([position_of[key] for key in self._keys(table)], np.intp)

    def has_candidate(self, table: pd.DataFrame) -> bool:
        """Say whether `results` has this one row's parameters, or no candidates at all."""
        return self.results.empty or self._keys(table)[0] in self._keys(self.results)

    def _keys(self, table: pd.DataFrame) -> list[tuple[str, ...]]:
        spelt = [
            table[name].map("{:.15g}".format if table[name].dtype.kind in "if" else str).tolist()
            for name in self.parameters
        ]
        return list(zip(*spelt, strict=True))

    def renamed(self, table: pd.DataFrame) -> pd.DataFrame:
        """Spell the parameters as Python does, and drop caret's stand-in for none."""
        names = {name: name.replace(".", "_") for name in self.parameters}
        table = table.drop(columns="parameter", errors="ignore")
        return table.rename(columns=names).reset_index(drop=True)

    def _sorted(self, table: pd.DataFrame) -> pd.DataFrame:
        """Sort by candidate and then by resample, without boot632's extra one."""
        table = table[table["Resample"] != "AllData"]
        position_of = {name: at for at, name in enumerate(self.folds.names)}
        resamples = [position_of.get(name, len(position_of)) for name in table["Resample"].tolist()]
        return table.iloc[np.lexsort((np.array(resamples), self.candidates(table)))]

    def in_order(self, table: pd.DataFrame) -> pd.DataFrame:
        return self.renamed(self._sorted(table))

    def predictions(self, saved: Part) -> pd.DataFrame | None:
        if not saved["obs"]:  # with no resampling, caret saves just the parameters
            return None
        table = saved.table()
        table["rowIndex"] -= 1
        if table["obs"].dtype.kind in "if":  # a failed resample's NA makes the column text
            table["pred"] = pd.to_numeric(table["pred"])
        if "Resample" not in table:  # leave-one-out
            held_out = zip(self.folds.names, self.folds.test_sets, strict=True)
            table["Resample"] = table["rowIndex"].map({rows[0]: name for name, rows in held_out})
        return self.in_order(table)

    def confusion(self, saved: Part, best: int, classes: int) -> FloatArray | None:
        """Return the best candidate's counts. R lists each resample's column by column."""
        if not saved:
            return None
        table = self._sorted(saved.table())
        if len(set(candidates := self.candidates(table))) > 1:
            table = table[candidates == best]
        cells = table.filter(regex=r"^cell\d+$").to_numpy(float)
        return cells.reshape(-1, classes, classes).transpose(0, 2, 1)
