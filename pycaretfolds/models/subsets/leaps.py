"""The "leapForward" and "leapBackward" methods: caret's grid, and one search for every size."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import BoolArray, FloatArray, IntArray
from pycaretfolds.core.errors import InputError, quote_list, warn
from pycaretfolds.models.grids import check_counts
from pycaretfolds.models.linear.coefficients import sparse_predictor
from pycaretfolds.models.magnitude import reject_huge
from pycaretfolds.models.protocol import Candidate, CandidateError, Fit, Model, Parity, Sample
from pycaretfolds.models.subsets.greedy import Nested, Selection
from pycaretfolds.models.subsets.regsubsets import Subsets
from pycaretfolds.rbase.stream import Stream


@dataclass(frozen=True)
class _GreedyModel(Model):
    parameters = ("nvmax",)
    tasks = ("regression",)
    parity = Parity.EXACT
    r_packages = ("leaps",)
    has_probabilities = False
    uses_weights = True
    shared_axis = "nvmax"
    ignored_options = ("really_big",)
    direction: ClassVar[str]

    def grid(self, sample: Sample, length: int, random: bool, stream: Stream) -> pd.DataFrame:
        if not random:
            return pd.DataFrame({"nvmax": 2 + np.arange(length)})
        # With three predictors or fewer, R's sample(2:(p - 1)) has other sizes in mind.
        count = len(sample.names)
        sizes = np.array({1: [1], 2: [2, 1], 3: [1, 2]}.get(count, range(2, count)))
        drawn = stream.indices(len(sizes), length, replace=True)
        return pd.DataFrame({"nvmax": np.unique(sizes[drawn])})

    def prepared(self, sample: Sample, grid: pd.DataFrame, probabilities: bool) -> Model:
        check_counts(grid, "nvmax")
        reject_huge(sample.x)
        reject_huge(sample.y)
        _reject_excess(grid["nvmax"].astype(int).tolist(), len(sample.names))
        return self

    def simplest_first(self, grid: pd.DataFrame) -> IntArray:
        return np.argsort(grid["nvmax"].to_numpy(float), stable=True)

    def scoring_order(self, grid: pd.DataFrame) -> IntArray:
        return self.simplest_first(grid)[::-1]

    def seed_numbers(self, grid: pd.DataFrame) -> IntArray:
        return np.zeros(len(grid), np.intp)

    def fit(
        self, sample: Sample, candidates: Sequence[Candidate], streams: Sequence[Stream]
    ) -> Fit:
        if sample.weights is not None and not sample.weights.any():
            raise InputError("There are no rows with weight to fit.")
        selection, sizes = Selection(sample), [int(candidate["nvmax"]) for candidate in candidates]
        independent, rank = selection.independent, len(selection.independent)
        if not rank:
            raise InputError(f"{self.name} needs a predictor that varies, but all are constant.")
        aliased = np.delete(np.arange(len(sample.names)), independent)
        _reject_excess(sizes, rank)
        if max(sizes) > rank:
            warn(f"nvmax = {max(sizes)} is too many, so {rank} predictors are used, as in R.")
        if len(aliased) and self.direction == "backward":
            warn(
                f"Backward selection starts without {quote_list(np.array(sample.names)[aliased])}, "
                "which the earlier predictors determine on these rows, as in R."
            )
        search = selection.forward if self.direction == "forward" else selection.backward
        nested = selection.nested(search(min(max(sizes), rank)))
        used = np.minimum(sizes, rank)
        if len(aliased) and aliased[0] < independent[-1]:
            used[_is_garbled(used, nested.order, independent, aliased)] = 0
            if not used.any():
                raise CandidateError(_garbled(sample.names, aliased))
            if not used.all():
                warn(f"Some values of nvmax get no score. {_garbled(sample.names, aliased)}")
        return GreedyFit(nested, used, self.direction)


@dataclass(frozen=True)
class ForwardSelection(_GreedyModel):
    """Least squares on ``nvmax`` predictors, added one by one for the least sum of squares."""

    name = "leapForward"
    label = "Linear Regression with Forward Selection"
    direction = "forward"


@dataclass(frozen=True)
class BackwardSelection(_GreedyModel):
    """Least squares on the ``nvmax`` predictors that remain as the least missed are dropped."""

    name = "leapBackward"
    label = "Linear Regression with Backwards Selection"
    direction = "backward"


@dataclass(frozen=True, eq=False)
class GreedyFit(Fit):
    """The best subsets, and each candidate's size, or 0 for a candidate with no answer."""

    caret_lists_predictors = False

    nested: Nested
    sizes: IntArray
    direction: str

    def can_predict(self, x: FloatArray) -> BoolArray:
        return ~np.isnan(x[:, self.nested.order[: self.sizes.min()]]).any(axis=1)

    def predict(self, x: FloatArray, streams: Sequence[Stream]) -> FloatArray:
        found = sparse_predictor(self.nested.coefficients[self.sizes], x)
        return np.where(self.sizes[:, None] > 0, found, np.nan)

    def predictors(self, sample: Sample) -> Sequence[str]:
        return [sample.names[column] for column in np.sort(self.nested.order)]

    def final_model(self, sample: Sample) -> Subsets:
        return Subsets(self.nested, sample.names, len(sample.y), self.direction)


def _reject_excess(sizes: Sequence[int], most: int) -> None:
    """caret lowers its largest size to what there is, and fails on a second."""
    if sum(size > most for size in sizes) > 1:
        raise InputError(
            f"`nvmax` must be at most the {most} independent predictors, but it reaches "
            f"{max(sizes)}. Lower `tuneLength`, or nvmax in `tuneGrid`."
        )


def _is_garbled(
    sizes: IntArray, order: IntArray, independent: IntArray, aliased: IntArray
) -> BoolArray:
    """Flag the sizes that leaps gets wrong once it has moved the aliased columns to the end.

    It looks up each subset by its old positions, and makes the largest one bigger if it can.
    """
    mistaken = np.append(independent, aliased)[order]
    is_other = [set(order[:size]) != set(mistaken[:size]) for size in sizes]
    return np.asarray(is_other | ((sizes == sizes.max()) & (sizes < len(independent))))


def _garbled(names: Sequence[str], aliased: IntArray) -> str:
    return (
        f"The earlier predictors determine {quote_list(names[at] for at in aliased)}, as they do "
        "a copy or an absent level. R's leaps then silently fits other predictors than it chose, "
        'or one too many. Drop such columns, or add "zv" or "corr" to `preProcess`.'
    )
