"""Run one `train` call here and in caret from the same seed, and compare everything it gives.

    both = train_both(r, "medv ~ .", data, "knn", control={"method": "cv", "number": 3})
    both.assert_same()

`control` and the other arguments go to both sides. R gets dots for underscores in option and grid
names, and a `summaryFunction` by its name. A pair `(x, y)` in place of the formula, with no data,
uses the x/y interface.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

import pycaretfolds
from pycaretfolds import Stream, expand_grid, train, trainControl, varImp
from pycaretfolds.core.tolerances import EXACT
from support.checks import assert_close

CARET = """function(formula, data, y, control, arguments, seed, kind, newdata, importance) {
    if (!is.null(control$summaryFunction)) control$summaryFunction <- get(control$summaryFunction)
    if (!is.null(arguments$na.action)) arguments$na.action <- as.name(arguments$na.action)
    inputs <- if (is.null(y)) list(as.formula(formula), data = data) else list(x = data, y = y)
    set.seed(seed, sample.kind = kind)
    arguments$trControl <- do.call(trainControl, control)
    capture.output(fit <- do.call(train, c(inputs, arguments)))
    answer <- fit[c("results", "bestTune", "resample", "pred")]
    answer$after <- runif(1)
    answer$index <- vapply(fit$control$index, function(rows) sum(rows^2), 0)
    answer$printout <- capture.output(print(fit))
    if (!is.null(newdata)) {
        answer$raw <- unname(predict(fit, newdata))
        if (fit$control$classProbs) answer$prob <- predict(fit, newdata, type = "prob")
    }
    if (importance) answer$importance <- varImp(fit, scale = FALSE)$importance
    answer
}"""


@dataclass
class Both:
    ours: pycaretfolds.Train
    theirs: dict
    stream: Stream
    newdata: pd.DataFrame | None

    def assert_same(self, tolerance=EXACT):
        """Hold a deterministic model to caret."""
        self.assert_same_resamples()
        self.assert_same_table("results", tolerance)
        self.assert_same_table("bestTune", EXACT)
        self.assert_same_table("resample", tolerance)
        self.assert_same_table("pred", tolerance)
        assert self.stream.uniforms(1) == self.theirs["after"], "the stream afterwards differs"
        if self.newdata is not None:
            self._assert_same_predictions(tolerance)
        if "importance" in self.theirs:
            self._assert_same_importance(tolerance)

    def assert_same_resamples(self):
        if self.ours.control.method not in ("none", "oob"):
            index = self.ours.control.index
            digests = {name: (rows.to_r() ** 2.0).sum() for name, rows in index.items()}
            assert digests == self.theirs["index"].to_dict()

    def tables(self, name):
        """Return our table and caret's, with the same columns and the same order of rows."""
        ours, theirs = getattr(self.ours, name), self.theirs[name]
        theirs = theirs.rename(columns=lambda column: column if column in ours else _plain(column))
        theirs = theirs.drop(columns="parameter", errors="ignore")
        if "Resample" in theirs:
            theirs = theirs[theirs["Resample"] != "AllData"]
        elif name == "pred":
            ours = ours.drop(columns="Resample")
        if name == "pred":
            ours = ours.assign(rowIndex=ours["rowIndex"] + 1)
        assert sorted(map(str, ours.columns)) == sorted(theirs.columns)
        ours = ours.rename(columns=str)
        keys = [key for key in (*self.ours.bestTune, "Resample", "rowIndex") if key in ours]
        return _sorted(ours, keys), _sorted(theirs[ours.columns], keys)

    def assert_same_table(self, name, tolerance=EXACT):
        if self.theirs[name] is None or not len(self.theirs[name]):
            assert getattr(self.ours, name) is None or getattr(self.ours, name).empty
            return
        ours, theirs = self.tables(name)
        for column in ours:
            _assert_same_values(ours[column], theirs[column], tolerance, f"{name}${column}")

    def _assert_same_predictions(self, tolerance):
        raw = self.ours.predict(self.newdata, seed=self.stream)
        _assert_same_values(raw, pd.Series(self.theirs["raw"]), tolerance, "predict")
        if "prob" in self.theirs:
            ours = self.ours.predict(self.newdata, "prob")
            assert list(ours.columns) == list(self.theirs["prob"].columns)
            assert_close(ours, self.theirs["prob"], tolerance)

    def _assert_same_importance(self, tolerance):
        ours, theirs = (
            table.rename(index=lambda name: name.replace("`", "").replace("\\", "")).sort_index()
            for table in (varImp(self.ours, scale=False).importance, self.theirs["importance"])
        )
        assert (list(ours.index), list(ours.columns)) == (list(theirs.index), list(theirs.columns))
        assert_close(ours, theirs, tolerance)


def _plain(name):
    return name.replace(".", "_")


def _sorted(table, keys):
    def key(column):
        return column.astype(np.float32) if column.dtype.kind in "fiub" else column.astype(str)

    return (table.sort_values(keys, key=key) if keys else table).reset_index(drop=True)


def _assert_same_values(ours, theirs, tolerance, where):
    try:
        if ours.dtype.kind in "fiub":
            assert_close(ours, theirs.astype(float), tolerance)
        else:
            assert list(map(str, ours)) == list(map(str, theirs))
    except AssertionError as error:
        error.add_note(f"in {where}")
        raise


def train_both(
    r,
    formula,
    data=None,
    method="lm",
    *,
    control=None,
    seed=1,
    sample_kind="Rejection",
    newdata=None,
    importance=False,
    options=None,
    **arguments,
):
    """`options` are further arguments, for one such as rf's `importance`."""
    arguments |= options or {}
    control = {"method": "cv", "number": 5} if control is None else control
    for_r = {name.rstrip("_").replace("_", "."): value for name, value in arguments.items()}
    if "tuneGrid" in arguments:
        grid = arguments["tuneGrid"]
        grid = expand_grid(grid) if isinstance(grid, dict) else grid
        dotted = grid.rename(columns=lambda name: name.replace("_", "."))
        for_r["tuneGrid"] = grid if method == "xgbTree" else dotted
    inputs = (formula, data, None) if isinstance(formula, str) else (None, *formula)
    for_r["method"] = method
    theirs = r(
        CARET, *inputs, _control_for_r(control), for_r, seed, sample_kind, newdata, importance
    )

    if "summaryFunction" in control:
        control = control | {"summaryFunction": getattr(pycaretfolds, control["summaryFunction"])}
    stream = Stream(seed, sample_kind)
    inputs = (formula, data) if isinstance(formula, str) else formula
    ours = train(*inputs, method, trControl=trainControl(**control), seed=stream, **arguments)
    return Both(ours, theirs, stream, newdata)


def _control_for_r(control):
    def from_one(sets):
        return {name: np.asarray(rows) + 1 for name, rows in sets.items()}

    return control | {
        key: from_one(control[key]) for key in ("index", "indexOut") if key in control
    }
