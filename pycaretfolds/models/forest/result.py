"""A forest as users see it: the result of `randomForest`, and the `finalModel` of "rf"."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, overload

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import abbreviated, argument_error, flag, public, whole_number
from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.errors import InputError, quote_list
from pycaretfolds.metrics.classification import ratio
from pycaretfolds.models.direct.fit import DirectFit
from pycaretfolds.models.direct.schema import RowsToPredict, Schema
from pycaretfolds.models.forest.growth import Forest, ForestRecord
from pycaretfolds.models.forest.settings import PerLevel, class_cutoff
from pycaretfolds.models.forest.trees import most_voted
from pycaretfolds.models.protocol import Sample
from pycaretfolds.rbase import printing
from pycaretfolds.rbase.bins import rounded
from pycaretfolds.rbase.formatting import as_character, format_numbers
from pycaretfolds.rbase.stream import Seed, stream_for

_PARTS = (
    *("ntree", "mtry", "predicted", "oob_times", "mse", "rsq", "err_rate", "confusion", "votes"),
    *("importance", "importanceSD", "inbag", "proximity"),
)


@dataclass(frozen=True, eq=False, repr=False)
class RandomForestFit(DirectFit):
    """A forest, judged on each training row by the trees that did not see it ("out of bag").

    Attributes
    ----------
    predicted, oob_times : Series
        Each row's out-of-bag prediction, and the number of trees behind it.
    mse, rsq : array
        The out-of-bag error after each tree, for a numeric outcome. Otherwise they are empty.
    err_rate, confusion, votes : DataFrame
        For classes: the error after each tree, the true classes (in rows) against ``predicted``,
        and each row's votes. Otherwise they are empty.
    importance, importanceSD : DataFrame
        The unscaled measures, and the standard errors of those from shuffling. See ``importance``.
    inbag, proximity : DataFrame or None
        If asked for: each row's count in each tree, and how often two rows share a leaf.
    """

    forest: Forest
    call: str
    y: "pd.Series[Any]"
    predicted: "pd.Series[Any]"
    oob_times: "pd.Series[int]"
    mse: FloatArray
    rsq: FloatArray
    err_rate: pd.DataFrame
    confusion: pd.DataFrame
    votes: pd.DataFrame
    importance: pd.DataFrame
    importanceSD: pd.DataFrame
    inbag: pd.DataFrame | None
    proximity: pd.DataFrame | None

    @property
    def classes(self) -> tuple[Any, ...]:
        """The outcome's classes; empty for regression."""
        return () if self.schema.classes is None else tuple(self.schema.classes.values)

    @property
    def type(self) -> str:
        """Either "classification" or "regression"."""
        return "classification" if self.classes else "regression"

    @property
    def ntree(self) -> int:
        """The number of trees."""
        return self.forest.ntree

    @property
    def mtry(self) -> int:
        """The number of predictors tried at each split."""
        return self.forest.mtry

    @overload
    def predict(
        self,
        newdata: object = None,
        type: Literal["response", "class"] = "response",
        norm_votes: bool = True,
        *,
        cutoff: PerLevel | None = None,
        seed: Seed = None,
    ) -> "pd.Series[Any]": ...
    @overload
    def predict(
        self,
        newdata: object = None,
        type: Literal["prob", "vote"] = ...,
        norm_votes: bool = True,
        *,
        cutoff: PerLevel | None = None,
        seed: Seed = None,
    ) -> pd.DataFrame: ...
    @public
    def predict(
        self,
        newdata: object = None,
        type: str = "response",
        norm_votes: bool = True,
        *,
        cutoff: PerLevel | None = None,
        seed: Seed = None,
    ) -> Any:
        """Predict for ``newdata``, or give the out-of-bag predictions for the training rows.

        ``type`` is "response", "prob", or "vote", which counts votes if ``norm_votes`` is False.
        Tied votes are decided by the next random numbers, but as in R the stream does not move.
        A row with a missing predictor gets a missing answer.
        """
        kind = abbreviated("type", str(type).lower(), ("response", "prob", "vote", "class"))
        wants_votes = kind in ("prob", "vote")
        if wants_votes and not self.classes:
            raise InputError(f"type={kind!r} is for classes, but this is a regression forest.")
        wants_shares = flag("norm_votes", norm_votes) or kind == "prob"
        if newdata is None:
            if cutoff is not None:
                raise InputError("`cutoff` needs `newdata`: R ignores it for out-of-bag votes.")
            if not wants_votes:
                return self.predicted.copy()
            return self.votes.div(self.votes.sum(axis=1) if wants_shares else 1, axis=0)
        rows = self.schema.read(newdata)
        totals = self.forest.totals(rows.x)
        if wants_votes:
            return rows.table(totals / self.ntree if wants_shares else totals)
        if self.schema.classes is None:
            return rows.numbers(totals[:, 0] / self.ntree)
        levels = self.schema.classes.levels
        divisors = self.forest.cutoff if cutoff is None else class_cutoff(cutoff, levels)
        return rows.classes(most_voted(totals / self.ntree, divisors, stream_for(seed)))

    @public
    def importance_table(
        self, type: int | None = None, class_: object = None, scale: bool = True
    ) -> pd.DataFrame:
        """Return what ``importance(fit)`` does."""
        table, errors = self.importance.copy(), self.importanceSD
        if flag("scale", scale) and not errors.empty:
            table.iloc[:, :-1] /= errors.mask(errors < sys.float_info.epsilon, 1).to_numpy()
        if type is None:
            return table
        if whole_number("type", type, 1, 2) == 2:
            if class_ is not None:
                raise InputError("type=2 has no measure for each class. Use type=1 with `class_`.")
            return table.iloc[:, -1:]
        if errors.empty:
            raise InputError("type=1 needs a forest that was grown with importance=True.")
        if class_ is None or not self.classes:
            return table.iloc[:, [-2]]
        labels = [as_character(label) for label in self.classes]
        if as_character(class_) not in labels:
            raise argument_error("class_", f"one of {quote_list(labels)}", class_)
        return table.iloc[:, [labels.index(as_character(class_))]]

    @public
    def varImp(
        self, scale: bool = True, *, type: int | None = None, class_: object = None
    ) -> pd.DataFrame:
        """Return caret's choice from ``importance``: by class if it can, and otherwise overall."""
        table = self.importance_table(type, class_, scale)
        if not self.classes or table.shape[1] == 1:
            return table.iloc[:, :1].set_axis(["Overall"], axis=1)
        table = table.iloc[:, :-2]
        if len(self.classes) == 2:
            return pd.DataFrame(dict.fromkeys(self.classes, table.mean(axis=1, skipna=False)))
        return table

    def predictors(self) -> list[str]:
        """Name the columns that some tree splits on."""
        used = [self.schema.names[column] for column in self.forest.columns_used()]
        if self.schema.source.by_formula and len(used) < len(self.schema.names):
            raise InputError(
                "For a forest from a formula, caret's predictors lists those that no tree uses "
                f"too. This one splits on {quote_list(used, most=50)}."
            )
        return used

    def verified_parts(self) -> Mapping[str, object]:
        parts = {name: getattr(self, name) for name in _PARTS}
        return {name: part for name, part in parts.items() if part is not None and np.size(part)}

    def verified_predictions(self) -> Sequence[Mapping[str, object]]:
        return [{}, {"type": "prob"}] if self.classes else [{}]

    def __str__(self) -> str:
        lines = [
            f"\nCall:\n {self.call}",
            f"               Type of random forest: {self.type}",
            f"                     Number of trees: {self.ntree}",
            f"No. of variables tried at each split: {self.mtry}\n",
        ]
        if not self.classes:
            lines.append(
                f"          Mean of squared residuals: {printing.one_number(self.mse[-1])}"
            )
            lines.append(f"                    % Var explained: {_percent(self.rsq[-1])}")
            return "\n".join(lines)
        columns = [
            (as_character(name), [cell.replace("NA", "NaN") for cell in format_numbers(column)])
            for name, column in self.confusion.astype(float).items()
        ]
        error = self.err_rate.to_numpy()[-1, 0]
        lines += [f"        OOB estimate of  error rate: {_percent(error)}%", "Confusion matrix:"]
        table = printing.matrix([as_character(label) for label in self.classes], columns)
        return "\n".join([*lines, table])


def _percent(share: float) -> str:
    return printing.one_number(float(rounded(100 * share, 2)) if np.isfinite(share) else share)


def forest_result(
    forest: Forest,
    record: ForestRecord,
    sample: Sample,
    arguments: Mapping[str, object],
    norm_votes: bool = True,
) -> RandomForestFit:
    """Label a forest's record. `arguments` are those that its printout shows."""
    schema = Schema.of(sample)
    rows, classes = (
        schema.label(sample.labels),
        [] if schema.classes is None else list(schema.classes.values),
    )
    label = rows.classes if classes else rows.numbers
    importance, errors = _importance(record, sample.names, classes)
    nothing, no_table = np.zeros(0), pd.DataFrame()
    return RandomForestFit(
        schema,
        forest,
        schema.call("randomForest", **arguments),
        y=label(sample.y).rename(schema.source.response),
        predicted=label(record.predicted),
        oob_times=pd.Series(record.times, rows.index, name="oob_times"),
        mse=nothing if classes else record.errors[:, 0],
        rsq=nothing if classes else record.explained(sample.y),
        err_rate=pd.DataFrame(record.errors, columns=["OOB", *classes]) if classes else no_table,
        confusion=_confusion(record, sample, classes) if classes else no_table,
        votes=_votes(record, rows, norm_votes),
        importance=importance,
        importanceSD=errors,
        inbag=None if record.inbag is None else pd.DataFrame(record.inbag.T, rows.index),
        proximity=None
        if record.proximity is None
        else rows.table(record.proximity, list(rows.index)),
    )


def _importance(
    record: ForestRecord, names: Sequence[str], classes: list[Any]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    rise, purity = (
        ("MeanDecreaseAccuracy", "MeanDecreaseGini") if classes else ("%IncMSE", "IncNodePurity")
    )
    index = pd.Index(names)
    if record.rises is None or record.rises_sd is None:
        return pd.DataFrame({purity: record.purity}, index), pd.DataFrame()
    rises, errors = (np.roll(part, -1, axis=1) for part in (record.rises, record.rises_sd))
    measures = pd.DataFrame(np.c_[rises, record.purity], index, [*classes, rise, purity])
    return measures, pd.DataFrame(errors, index, [*classes, rise])


def _confusion(record: ForestRecord, sample: Sample, classes: list[Any]) -> pd.DataFrame:
    counts, judged = np.zeros((len(classes), len(classes)), np.intp), record.times > 0
    np.add.at(counts, (sample.y[judged], record.predicted[judged]), 1)
    table = pd.DataFrame(counts, classes, classes)
    errors = 1 - ratio(counts.diagonal(), counts.sum(axis=1))
    table.insert(len(classes), "class.error", errors, allow_duplicates=True)
    return table


def _votes(record: ForestRecord, rows: RowsToPredict, as_shares: bool) -> pd.DataFrame:
    if record.votes is None:
        return pd.DataFrame()
    return rows.table(ratio(record.votes, record.times[:, None]) if as_shares else record.votes)
