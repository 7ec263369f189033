"""The loop's job in `rfe`: on one resample, fit ever fewer variables, and predict with each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import argument_error
from pycaretfolds.core.arrays import Array, FloatArray, IntArray
from pycaretfolds.core.errors import InputError, quote_list, warn
from pycaretfolds.core.tables import as_column, column_names, reject_other_length
from pycaretfolds.metrics.labels import as_numbers, on_levels_of
from pycaretfolds.metrics.scoring import HeldOut, needs_probabilities, score
from pycaretfolds.rbase.factor import as_factor
from pycaretfolds.rbase.formatting import as_character
from pycaretfolds.rbase.stream import Stream
from pycaretfolds.resampling.row_sets import PackedRowSets
from pycaretfolds.training.engine.loop import FoldPredictions, Target
from pycaretfolds.training.engine.scores import Scores
from pycaretfolds.training.rfe.calling import on_stream
from pycaretfolds.training.rfe.functions import RfeFunctions

#: The columns of a table of importances, among them `var`. The best variable comes first.
Ranking = dict[Any, Array]


@dataclass(eq=False)
class SubsetPredictions(FoldPredictions):
    """One resample's results. Its candidates are the sizes, ascending."""

    scores: Scores = field(default_factory=dict)
    #: For each size from the largest down, its variables' importances.
    rankings: list[Ranking] = field(default_factory=list)
    #: Where the stream stands afterwards.
    stream: Stream | None = None


@dataclass(frozen=True, eq=False)
class EliminationJob:
    """Without `seeds`, a row per resample, each run continues `stream` and must wait its turn."""

    x: pd.DataFrame
    y: pd.Series
    target: Target
    sizes: Sequence[int]
    functions: RfeFunctions
    options: Mapping[str, Any]
    rerank: bool
    resample_names: Sequence[str]
    seeds: IntArray | None
    stream: Stream
    #: Whether to score here, where caret does: a summary function may draw before the next fit.
    scores: bool

    @property
    def part_count(self) -> int:
        return 1

    def run(
        self, resample: int, parts: range, train: IntArray, test: IntArray
    ) -> SubsetPredictions:
        x, y, held_out = self.x.take(train), self.y.take(train), self.x.take(test)
        kept: IntArray = np.arange(x.shape[1])
        stream, answers, rankings = self.stream, [], []
        for step, size in enumerate(reversed(self.sizes)):
            if self.seeds is not None:
                stream = stream.reseeded(int(self.seeds[resample, step]))
            try:
                columns = x.take(kept[:size], axis=1)
                fit = on_stream(self.functions.fit, stream)
                model = fit(columns, y, step == 0, False, **self.options)
                predict = on_stream(self.functions.pred, stream)
                answers.append(self._read(predict(model, held_out.take(kept[:size], axis=1)), test))
                if step == 0 or self.rerank:
                    table = on_stream(self.functions.rank, stream)(model, columns, y)
                    ranking, ranked = self._ranking(table, size)
            except InputError as error:
                where = f"{self.resample_names[resample]}, with {size} of the variables"
                raise InputError(f"In {where}: {error}") from error
            is_used = np.isin(ranked, kept[:size])
            rankings.append({name: values[is_used] for name, values in ranking.items()})
            kept = ranked
        pred, prob = zip(*reversed(answers), strict=True)
        found = SubsetPredictions(np.arange(len(pred)), np.array(pred), rankings=rankings)
        found.prob = None if any(one is None for one in prob) else np.array(prob)
        if self.scores:
            held = self.target.holding(PackedRowSets.of([test]), found.pred, found.prob)
            found.scores = scores_of(self.functions, held, stream)
        found.stream = stream
        return found

    def _read(self, answer: Any, test: IntArray) -> tuple[Array, FloatArray | None]:
        """Return what `pred` gave as numbers or class codes, and any probabilities."""
        outcome, name, prob = self.target.outcome, "pred(model, x)", None
        if isinstance(answer, pd.DataFrame) and "pred" in answer.columns:
            columns = {as_character(label): values for label, values in answer.items()}
            if outcome is not None and columns.keys() >= set(outcome.levels):
                prob = np.array([columns[level] for level in outcome.levels], np.float64).T
            answer = answer["pred"]
        column = as_column(answer, name)
        reject_other_length(column, name, len(test), "x")
        if outcome is None:
            return as_numbers(column, name), None
        return on_levels_of(as_factor(column, name), outcome, (name, "y")).codes, prob

    def _ranking(self, table: object, size: int) -> tuple[Ranking, IntArray]:
        """Check what `rank` gave, and find its variables' positions."""
        if not isinstance(table, pd.DataFrame) or "var" not in table.columns:
            raise argument_error("rank(model, x, y)", "a DataFrame with the column 'var'", table)
        ranking: Ranking = {name: column.to_numpy() for name, column in table.items()}
        position_of = {name: at for at, name in enumerate(column_names(self.x))}
        if strangers := [name for name in ranking["var"] if name not in position_of]:
            raise InputError(
                f"The model ranks {quote_list(strangers)}, which is no column of `x`. For factors "
                'use a formula, as in rfe("y ~ .", data); apply steps such as "pca" beforehand.'
            )
        positions = np.array([position_of[name] for name in ranking["var"]], np.intp)
        if len(set(ranking["var"])) < len(positions):
            raise InputError(
                "`rank(model, x, y)` must list each variable once, but it repeats some."
            )
        if len(positions) < size:
            unranked = np.delete(np.arange(len(position_of)), positions)
            gaps = np.full(len(unranked), np.nan)
            ranking = {name: np.append(values, gaps) for name, values in ranking.items()}
            positions = np.append(positions, unranked)
            ranking["var"] = np.array(list(position_of), object)[positions]
        if any(pd.isna(values).any() for values in ranking.values()):
            warn(
                "Some variables have no importance, and rank last, as in caret. They may be "
                "constant, or linear combinations of others."
            )
        return ranking, positions


def scores_of(functions: RfeFunctions, held: HeldOut, stream: Stream) -> Scores:
    """Apply the summary function to each size."""
    if needs_probabilities(functions.summary) and held.outcome is not None and held.prob is None:
        raise InputError(
            f"{functions.summary.__name__} needs probabilities, but `pred` gives none. With "
            "caretFuncs, pass trControl=trainControl(classProbs=True) to rfe."
        )
    return score(on_stream(functions.summary, stream), held, None)
