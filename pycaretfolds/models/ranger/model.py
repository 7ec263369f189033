"""`method="ranger"`: its grid, its fits and its out-of-bag scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import Array, BoolArray, FloatArray
from pycaretfolds.core.errors import InputError, quote_list
from pycaretfolds.core.threads import using_threads
from pycaretfolds.metrics.classification import agreement, class_margins
from pycaretfolds.metrics.regression import regression_scores
from pycaretfolds.models.forest.model import RandomForest
from pycaretfolds.models.grids import check_range
from pycaretfolds.models.protocol import Candidate, Fit, Model, Parity, Sample
from pycaretfolds.models.ranger.fitting import Record, grow_forest
from pycaretfolds.models.ranger.forest import Forest, drawn_seed
from pycaretfolds.models.ranger.options import (
    Options,
    Tuning,
    checked_rule,
    rules_for,
    threads_of,
    warn_of_gaps,
)
from pycaretfolds.models.ranger.result import RangerForest, ranger_result
from pycaretfolds.models.ranger.workspace import PROBABILITY
from pycaretfolds.rbase.stream import Stream

_LARGEST_RANDOM_NODE = 20


@dataclass(frozen=True)
class Ranger(Options, Model):
    """A forest of `num_trees` trees, as R's `ranger` grows it on Linux. `ranger` has the options.

    `classProbs` makes it a probability forest, whose classes differ from those of a vote.
    `varImp` needs `importance="impurity"` or `"permutation"`.
    """

    name = "ranger"
    label = "Random Forest"
    parameters = ("mtry", "splitrule", "min_node_size")
    parity = Parity.EXACT
    r_packages = ("e1071", "ranger", "dplyr")
    uses_weights = True
    input_kind = "codes"
    fits_gaps = True
    needs_class_probs = True
    breaks_ties = True
    has_out_of_bag = True
    keeps_grid_order = True
    misaligns_weights = True
    ignored_options = ("oob_error",)

    _probability: bool = field(default=False, repr=False)

    @property
    def fits_on_threads(self) -> bool:  # type: ignore[override]
        """Given `num_threads`, fits run one by one, each on that many threads."""
        return not self.num_threads

    def grid(self, sample: Sample, length: int, random: bool, stream: Stream) -> pd.DataFrame:
        rules = rules_for(sample)
        if random:
            largest = min(_LARGEST_RANDOM_NODE, len(sample.y))
            sizes = 1 + stream.indices(largest, length, replace=True)
            mtry = 1 + stream.indices(len(sample.names), length, replace=True)
            # In caret's table these are text, and so tie in sorted order.
            drawn = np.array(rules)[stream.indices(len(rules), length, replace=True)]
            splitrule = pd.Categorical(drawn, sorted(rules))
            return pd.DataFrame({"min_node_size": sizes, "mtry": mtry, "splitrule": splitrule})
        forests = RandomForest().grid(sample, length, random, stream)
        forests["min_node_size"] = 1 if sample.classes else 5
        return pd.concat([forests.assign(splitrule=rule) for rule in rules[: min(length, 2)]])

    def prepared(self, sample: Sample, grid: pd.DataFrame, probabilities: bool) -> Model:
        check_range(grid, "mtry", 0)
        check_range(grid, "min_node_size", 0)
        for rule in grid["splitrule"]:
            checked_rule('tuneGrid["splitrule"]', rule, sample)
        self.fractions(sample.classes)
        self.weights_of(sample.classes)
        return replace(self, _probability=probabilities)

    def fit(
        self, sample: Sample, candidates: Sequence[Candidate], streams: Sequence[Stream]
    ) -> Fit:
        forest = self._plain()._grown(sample, candidates[0], streams[0], out_of_bag=False)[0]
        return ResampleFit(forest, threads_of(self.num_threads))

    def fit_final(self, sample: Sample, candidate: Candidate, stream: Stream) -> Fit:
        forest, record = self._grown(sample, candidate, stream, out_of_bag=True)
        warn_of_gaps(sample)
        return FinalForest(forest, threads_of(self.num_threads), record)

    def out_of_bag_scores(
        self, sample: Sample, candidate: Candidate, stream: Stream
    ) -> Mapping[str, float]:
        answers = self._plain()._grown(sample, candidate, stream, out_of_bag=True)[1].out_of_bag
        assert answers is not None
        everything = np.array([0, len(sample.y)])
        if sample.classes:
            classes = (_most_probable(answers) if self._probability else answers)[None]
            scores = agreement(class_margins(classes, sample.y, everything, len(sample.classes)))
        else:
            scores = regression_scores(answers[None], sample.y, everything)
            del scores["RsquaredTraditional"]
        return {name: score.item() for name, score in scores.items()}

    def _plain(self) -> "Ranger":
        """Leave out what only the final model reports. That changes no tree."""
        return replace(self, importance="none", keep_inbag=False)

    def _grown(
        self, sample: Sample, candidate: Candidate, stream: Stream, out_of_bag: bool
    ) -> tuple[Forest, Record]:
        seed = drawn_seed(stream)
        tuning = Tuning.of(sample, self._probability, **candidate)
        return grow_forest(sample, tuning, self, seed, out_of_bag)


def _most_probable(probabilities: FloatArray) -> Array:
    return np.where(np.isnan(probabilities).any(axis=1), -1, probabilities.argmax(axis=1))


@dataclass(frozen=True, eq=False)
class ResampleFit(Fit):
    """A forest. Each of R's predictions draws a seed, though only a tied vote reads it."""

    forest: Forest
    threads: int | None

    fails_on_gaps = True
    draws_for_probabilities = True
    # On a resample, caret asks for the classes too.
    _predictions_for_probabilities = 2

    def can_predict(self, x: FloatArray) -> BoolArray:
        return ~np.isnan(x[:, self.forest.partitioned]).any(axis=1)

    def predict(self, x: FloatArray, streams: Sequence[Stream]) -> Array:
        answers = self._answers(x, drawn_seed(streams[0]))
        return (_most_probable(answers) if self.forest.kind == PROBABILITY else answers)[None]

    def probabilities(self, x: FloatArray) -> FloatArray:
        if self.forest.kind != PROBABILITY:
            raise InputError("ranger gives probabilities only with trainControl(classProbs=True).")
        return self._answers(x, seed=0)[None]

    def predict_with_probabilities(
        self, x: FloatArray, streams: Sequence[Stream]
    ) -> tuple[Array, FloatArray]:
        probabilities = self.probabilities(x)
        streams[0].uniforms(self._predictions_for_probabilities)
        return _most_probable(probabilities[0])[None], probabilities

    def _answers(self, x: FloatArray, seed: int) -> Array:
        with using_threads(self.threads):
            return self.forest.predict(x, seed)


@dataclass(frozen=True, eq=False)
class FinalForest(ResampleFit):
    """A forest, with what its trees say about the rows they did not see."""

    record: Record

    _predictions_for_probabilities = 1

    def importance(self, sample: Sample) -> pd.DataFrame:
        return self.final_model(sample).importance_table().to_frame("Overall")

    def predictors(self, sample: Sample) -> Sequence[str]:
        used = [sample.names[column] for column in self.forest.used_columns()]
        raise InputError(
            "For ranger, caret's predictors silently names the column before each one that is "
            f"used. The forest splits on {quote_list(used, most=50)}; varImp ranks them."
        )

    def final_model(self, sample: Sample) -> RangerForest:
        tuning = self.record.tuning
        shown = {name: getattr(tuning, name) for name in Ranger.parameters}
        shown["probability"] = tuning.kind == PROBABILITY or None
        return ranger_result(self.forest, self.record, sample, shown)
