"""What `ranger` and its `predict` return, which is also `train`'s final model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import flag, one_of, public, whole_number
from pycaretfolds.core.arrays import Array, FloatArray
from pycaretfolds.core.errors import InputError, quote_list
from pycaretfolds.core.threads import using_threads
from pycaretfolds.models.direct.fit import DirectFit, DirectResult
from pycaretfolds.models.direct.schema import RowsToPredict, Schema
from pycaretfolds.models.protocol import Sample
from pycaretfolds.models.ranger.fitting import Record
from pycaretfolds.models.ranger.forest import Forest, seeding
from pycaretfolds.models.ranger.options import threads_of
from pycaretfolds.models.ranger.workspace import CLASSIFICATION, PROBABILITY, REGRESSION
from pycaretfolds.rbase.printing import one_number
from pycaretfolds.rbase.stream import Seed

_TREE_TYPES = {
    REGRESSION: "Regression",
    CLASSIFICATION: "Classification",
    PROBABILITY: "Probability estimation",
}
_LABEL_WIDTH = 34


@dataclass(frozen=True, eq=False, repr=False)
class RangerPrediction(DirectResult):
    """``predictions`` has numbers, classes, or a column for each class or each tree."""

    predictions: "pd.Series[Any] | pd.DataFrame"
    treetype: str
    num_trees: int
    num_samples: int
    num_independent_variables: int

    def verified_parts(self) -> Mapping[str, object]:
        return {"predictions": self.predictions}

    def __str__(self) -> str:
        lines = {
            "Type": self.treetype,
            "Sample size": self.num_samples,
            "Number of independent variables": self.num_independent_variables,
        }
        return f"Ranger prediction\n\n{_laid_out(lines)}"


@dataclass(frozen=True, eq=False, repr=False)
class RangerForest(DirectFit):
    """A forest, judged on each training row by the trees that did not see it.

    Attributes
    ----------
    predictions : Series or DataFrame
        Out-of-bag numbers, classes or probabilities. A row that every tree saw has none.
    prediction_error : float
        Their mean squared error, share misclassified or Brier score.
    r_squared, confusion_matrix
        For regression and for classification. True classes are in rows.
    variable_importance : Series
        If ``importance`` was asked for.
    inbag_counts : DataFrame
        With ``keep_inbag``, how often each tree (column) drew each row.
    """

    predicts_gaps = True

    forest: Forest
    call: str
    mtry: int
    min_node_size: int
    splitrule: str
    num_random_splits: int
    importance_mode: str
    num_samples: int
    predictions: "pd.Series[Any] | pd.DataFrame | None"
    prediction_error: float
    r_squared: float | None
    confusion_matrix: pd.DataFrame | None
    variable_importance: "pd.Series[float] | None"
    inbag_counts: pd.DataFrame | None

    @property
    def treetype(self) -> str:
        return _TREE_TYPES[self.forest.kind]

    @property
    def num_trees(self) -> int:
        return self.forest.trees.tree_count

    @property
    def num_independent_variables(self) -> int:
        return len(self.schema.names)

    @public
    def predict(
        self,
        newdata: object = None,
        predict_all: bool = False,
        num_trees: int | None = None,
        type: str = "response",
        *,
        data: object = None,
        seed: Seed = None,
        num_threads: int | None = None,
        verbose: bool = True,
    ) -> RangerPrediction:
        """Predict for new rows, which ranger calls ``data``, from the first ``num_trees`` trees.

        ``predict_all`` gives each tree's own number or class code, from 1, and
        ``type="terminalNodes"`` its leaf. ``seed`` is as in ``ranger``, and breaks tied votes.
        """
        if type in ("se", "quantiles"):
            raise InputError(f"ranger's prediction type {type!r} is not supported.")
        wants_leaves = one_of("type", type, ("response", "terminalNodes")) == "terminalNodes"
        wants_trees, forest = flag("predict_all", predict_all) or wants_leaves, self.forest
        count = self.num_trees if num_trees is None else num_trees
        count = whole_number("num_trees", count, 1, self.num_trees)
        if data is not None and newdata is not None:
            raise InputError("Give the new rows once, by position or as `data`.")
        rows = self.schema.read(newdata if data is None else data, gaps=True)
        if (gaps := forest.partitioned & np.isnan(rows.x).any(axis=0)).any():
            raise InputError(
                f"{quote_list(np.array(self.schema.names)[gaps])} has missing values, which a "
                "split into sets of levels cannot place. Drop those rows, or fill them in."
            )
        with seeding(seed) as own_seed, using_threads(threads_of(num_threads)):
            if wants_trees:
                found: Any = rows.table(forest.by_tree(rows.x, count, wants_leaves), range(count))
            else:
                found = _labelled(forest.predict(rows.x, own_seed, count), forest, rows)
        return RangerPrediction(found, self.treetype, count, len(found), len(self.schema.names))

    def importance_table(self) -> "pd.Series[float]":
        """Return what ``importance`` does."""
        if self.variable_importance is None:
            raise InputError(
                'This forest has no importance. Grow it with importance="impurity" or '
                'importance="permutation".'
            )
        return self.variable_importance

    def verified_parts(self) -> Mapping[str, object]:
        parts = {
            "predictions": self.predictions,
            "prediction_error": self.prediction_error,
            "r_squared": self.r_squared,
            "confusion_matrix": self.confusion_matrix,
            "variable_importance": self.variable_importance,
            "inbag_counts": self.inbag_counts,
            "nodes": np.diff(self.forest.trees.roots),
        }
        return {name: part for name, part in parts.items() if part is not None}

    def verified_predictions(self) -> Sequence[Mapping[str, object]]:
        return [{}, {"type": "terminalNodes", "num_trees": min(self.num_trees, 2)}]

    def __str__(self) -> str:
        lines: dict[str, object] = {
            "Type": self.treetype,
            "Number of trees": self.num_trees,
            "Sample size": self.num_samples,
            "Number of independent variables": self.num_independent_variables,
            "Mtry": self.mtry,
            "Target node size": self.min_node_size,
            "Variable importance mode": self.importance_mode,
            "Splitrule": self.splitrule,
        }
        if self.splitrule == "extratrees":
            lines["Number of random splits"] = self.num_random_splits
        error = self.prediction_error
        if self.forest.kind == CLASSIFICATION:
            lines["OOB prediction error"] = f"{100 * error:.2f} %".replace("nan", "NaN")
        elif self.r_squared is None:
            lines["OOB prediction error (Brier s.)"] = one_number(error)
        else:
            lines["OOB prediction error (MSE)"] = one_number(error)
            lines["R squared (OOB)"] = one_number(self.r_squared)
        return f"Ranger result\n\nCall:\n {self.call}\n\n{_laid_out(lines)}"


def ranger_result(
    forest: Forest, record: Record, sample: Sample, shown: Mapping[str, object]
) -> RangerForest:
    """Label a forest's results by its sample. `shown` has the arguments to print in its call."""
    schema, answers, tuning = Schema.of(sample), record.out_of_bag, record.tuning
    rows = schema.label(sample.labels)
    error = np.nan if answers is None else _mean_loss(answers, forest, sample.y)
    r_squared = confusion = None
    if forest.kind == REGRESSION:
        with np.errstate(all="ignore"):  # a constant outcome has none
            r_squared = float(1 - error / np.float64(pd.Series(sample.y).var()))
    elif forest.kind == CLASSIFICATION and answers is not None:
        confusion = _confusion(answers, sample.y, _class_labels(forest, rows))
    return RangerForest(
        schema,
        forest,
        schema.call("ranger", **shown),
        tuning.mtry,
        tuning.min_node_size,
        tuning.splitrule,
        record.random_splits,
        record.importance_mode,
        len(sample.y),
        None if answers is None else _labelled(answers, forest, rows),
        error,
        r_squared,
        confusion,
        None if record.importance is None else pd.Series(record.importance, list(sample.names)),
        None if record.inbag is None else rows.table(record.inbag.T, range(len(record.inbag))),
    )


def _class_labels(forest: Forest, rows: RowsToPredict) -> list[Any]:
    return list(forest.class_values.tolist() if rows.outcome is None else rows.outcome.values)


def _labelled(
    answers: Array, forest: Forest, rows: RowsToPredict
) -> "pd.Series[Any] | pd.DataFrame":
    if forest.kind == PROBABILITY:
        present, labels = np.sort(forest.codes), _class_labels(forest, rows)
        return rows.table(answers[:, present], [labels[code] for code in present])
    if forest.kind == REGRESSION:
        return rows.numbers(answers)
    if rows.outcome is None:
        return rows.numbers(np.where(answers < 0, np.nan, forest.class_values[answers]))
    return rows.classes(answers)


def _mean_loss(answers: Array, forest: Forest, y: Array) -> float:
    if forest.kind == REGRESSION:
        gaps: FloatArray = answers - y
    elif forest.kind == CLASSIFICATION:
        gaps = np.where(answers < 0, np.nan, answers != y)
    else:
        gaps = 1 - answers[np.arange(len(y)), y]
    gaps = gaps[~np.isnan(gaps)]
    return float(np.cumsum(gaps * gaps)[-1] / len(gaps)) if len(gaps) else np.nan


def _confusion(answers: Array, y: Array, labels: list[Any]) -> pd.DataFrame:
    """Rows without a prediction are counted in a last column, if there are any."""
    counts = np.zeros((len(labels), len(labels) + 1), np.int64)
    np.add.at(counts, (y, answers), 1)
    columns = pd.Index([*labels, "<NA>"], name="predicted")
    table = pd.DataFrame(counts, pd.Index(labels, name="true"), columns)
    return table if counts[:, -1].any() else table.iloc[:, :-1]


def _laid_out(lines: Mapping[str, object]) -> str:
    return "\n".join(f"{label + ':':{_LABEL_WIDTH}}{value}" for label, value in lines.items())
