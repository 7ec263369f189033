"""`method="pls"` and `method="pcr"`: their options, grids and limits."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import flag, one_of
from pycaretfolds.core.arrays import BoolArray, FloatArray, IntArray
from pycaretfolds.core.errors import InputError, quote_list, warn
from pycaretfolds.models.compact import centred, column_norms, compacted
from pycaretfolds.models.components.extraction import Components, orthogonal_scores, principal
from pycaretfolds.models.components.fitted import ComponentFit
from pycaretfolds.models.grids import check_counts
from pycaretfolds.models.magnitude import reject_huge
from pycaretfolds.models.protocol import Candidate, Fit, Model, Parity, Sample
from pycaretfolds.rbase.stream import Stream

_SUSPECT = 1e-7
_RANK_TOLERANCE = 1e-10


@dataclass(frozen=True)
class _ComponentModel(Model):
    scale: bool = False
    center: bool = True

    parameters = ("ncomp",)
    parity = Parity.EXACT
    r_packages = ("pls",)
    shared_axis = "ncomp"
    fits_gaps = True

    def __post_init__(self) -> None:
        flag("scale", self.scale)
        flag("center", self.center)

    @abstractmethod
    def _extract(
        self, x: FloatArray, y: FloatArray, squares: FloatArray, counts: IntArray
    ) -> Components:
        """Find enough components. `squares` are the outcomes' sums of squares over all rows."""

    @abstractmethod
    def _random_counts(self, columns: int, length: int, stream: Stream) -> IntArray:
        """Draw the candidates of a random search, repeats included."""

    def grid(self, sample: Sample, length: int, random: bool, stream: Stream) -> pd.DataFrame:
        columns = len(sample.names)
        if columns < 2 and not (random and self.name == "pls"):
            raise InputError(
                f"The default grid of {self.name} needs two or more predictors, but there is one. "
                'Pass tuneGrid={"ncomp": [1]}, or use method="lm".'
            )
        if random:
            return pd.DataFrame({"ncomp": pd.unique(self._random_counts(columns, length, stream))})
        return pd.DataFrame({"ncomp": 1 + np.arange(min(columns - 1, length))})

    def prepared(self, sample: Sample, grid: pd.DataFrame, probabilities: bool) -> Model:
        check_counts(grid, "ncomp")
        reject_huge(sample.x)
        reject_huge(sample.y)
        _reject_excess(grid["ncomp"].astype(int).tolist(), len(sample.names))
        return self

    def simplest_first(self, grid: pd.DataFrame) -> IntArray:
        return np.argsort(grid["ncomp"].to_numpy(float), kind="stable")

    def scoring_order(self, grid: pd.DataFrame) -> IntArray:
        return np.argsort(-grid["ncomp"].to_numpy(), stable=True)

    def seed_numbers(self, grid: pd.DataFrame) -> IntArray:
        return np.zeros(len(grid), np.intp)

    def fit(
        self, sample: Sample, candidates: Sequence[Candidate], streams: Sequence[Stream]
    ) -> Fit:
        sample = _complete_rows(sample)
        counts = _feasible([int(candidate["ncomp"]) for candidate in candidates], *sample.x.shape)
        outcomes = np.eye(len(sample.classes))[sample.y] if sample.classes else sample.y[:, None]
        (x, x_means), (y, y_means) = centred(sample.x), centred(outcomes)
        scale = _standard_deviations(x, sample.names) if self.scale else np.ones(len(x_means))
        spread = column_norms(y) ** 2
        if not self.center:
            x, x_means, y, y_means = sample.x, 0 * x_means, outcomes, 0 * y_means
        squares = column_norms(y) ** 2
        x, y = compacted(x, y)
        x = x / scale
        components = self._extract(x, y, squares, counts)
        total = float(np.linalg.norm(x))
        if not components.sizes.min() > _SUSPECT * total:
            counts = _within_rank(x, counts)
        counts = _given_up(
            counts,
            np.isin(counts, components.tied),
            f"ncomp = {quote_list(components.tied)} gets no prediction: the next principal "
            "component has the same variance, so in R rounding decides which is kept. "
            "Choose another ncomp.",
        )
        gains = (components.y_loadings * components.sizes[:, None]) ** 2
        gains[0] -= squares - spread
        return ComponentFit(self.name, counts, x_means, y_means, scale, components, gains, total)


@dataclass(frozen=True)
class PartialLeastSquares(_ComponentModel):
    """Partial least squares by orthogonal scores (NIPALS), as caret's `plsr` and `plsda`.

    Classes are fitted as 0/1 columns, whose softmax gives the probabilities. Columns are centred
    unless `center=False`, and divided by their standard deviations if `scale=True`. `ncomp` may
    not exceed the rank of a resample's predictors, past which R fits rounding noise.
    """

    probMethod: str = "softmax"

    name = "pls"
    label = "Partial Least Squares"

    def __post_init__(self) -> None:
        super().__post_init__()
        one_of("probMethod", self.probMethod, ["softmax"])

    def _random_counts(self, columns: int, length: int, stream: Stream) -> IntArray:
        return 1 + stream.indices(columns, columns, replace=True)

    def _extract(
        self, x: FloatArray, y: FloatArray, squares: FloatArray, counts: IntArray
    ) -> Components:
        return orthogonal_scores(x, y, squares, int(counts.max()))


@dataclass(frozen=True)
class PrincipalComponents(_ComponentModel):
    """Least squares on the first `ncomp` principal components, as R's `pcr`.

    Columns are centred unless `center=False`, and divided by their standard deviations if
    `scale=True`. `ncomp` may not exceed the rank of a resample's predictors, past which R fits
    rounding noise, nor part two components of the same variance.
    """

    name = "pcr"
    label = "Principal Component Analysis"
    tasks = ("regression",)
    has_probabilities = False

    def _random_counts(self, columns: int, length: int, stream: Stream) -> IntArray:
        return 1 + stream.indices(columns - 1, length, replace=True)

    def _extract(
        self, x: FloatArray, y: FloatArray, squares: FloatArray, counts: IntArray
    ) -> Components:
        return principal(x, y, counts)


def _complete_rows(sample: Sample) -> Sample:
    """R's formula leaves out the rows with a gap."""
    if not np.isnan(sample.x.sum()):
        return sample
    complete = np.flatnonzero(~np.isnan(sample.x).any(axis=1))
    if not len(complete):
        raise InputError("Every row has a missing predictor. Drop the emptiest columns, or impute.")
    return sample.take(complete)


def _reject_excess(counts: list[int], columns: int) -> None:
    """caret lowers its largest ncomp to the number of predictors, and fails on a second."""
    if sum(count > columns for count in counts) > 1:
        raise InputError(
            f"`ncomp` must be at most the {columns} predictors, but it reaches {max(counts)}. "
            "Lower `tuneLength`, or ncomp in `tuneGrid`."
        )


def _feasible(counts: list[int], rows: int, columns: int) -> IntArray:
    _reject_excess(counts, columns)
    if max(counts) > columns:
        warn(f"ncomp = {max(counts)} exceeds the predictors, so all {columns} are used, as in R.")
    if min(max(counts), columns) >= rows:
        raise InputError(f"ncomp = {max(counts)} is too many for {rows} rows. Lower it.")
    return np.minimum(counts, columns)


def _standard_deviations(deviations: FloatArray, names: Sequence[str]) -> FloatArray:
    norms = column_norms(deviations)
    if not norms.all():
        constant = quote_list(np.array(names)[norms == 0])
        raise InputError(
            f'`scale=True` cannot scale the constant {constant}. Add "zv" to `preProcess`.'
        )
    return norms / float(len(deviations) - 1) ** 0.5  # type: ignore[no-any-return]


def _within_rank(x: FloatArray, counts: IntArray) -> IntArray:
    """Replace with 0 the counts past the rank, which is judged so that no column's units matter."""
    norms = column_norms(x)
    rank = np.count_nonzero(np.linalg.svdvals(x / np.where(norms > 0, norms, 1)) > _RANK_TOLERANCE)
    message = (
        f"The predictors have rank {rank}, so a larger ncomp gets no prediction; R would fit "
        "rounding noise. Lower `tuneLength`, or ncomp in `tuneGrid`."
    )
    return _given_up(counts, counts > rank, message)


def _given_up(counts: IntArray, is_junk: BoolArray, message: str) -> IntArray:
    """Replace with 0 the counts whose fit would be junk, or raise if none would be left."""
    if not is_junk.any():
        return counts
    counts = np.where(is_junk, 0, counts)
    if not counts.any():
        raise InputError(message)
    warn(message)
    return counts
