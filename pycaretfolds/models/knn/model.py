"""`method="knn"`: its grid, its fit and how tied votes are drawn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, overload

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import abbreviated, public
from pycaretfolds.core.arrays import Array, FloatArray, IntArray
from pycaretfolds.core.errors import InputError, quote_list, warn
from pycaretfolds.models.direct.fit import DirectFit
from pycaretfolds.models.direct.schema import Schema
from pycaretfolds.models.grids import check_counts
from pycaretfolds.models.knn.neighbourhoods import MOST_KEPT, fill_means
from pycaretfolds.models.magnitude import reject_huge
from pycaretfolds.models.protocol import Candidate, FiniteFit, Model, Parity, Sample
from pycaretfolds.rbase.printing import named_vector
from pycaretfolds.rbase.stream import Seed, Stream, drawing_from


@dataclass(frozen=True)
class NearestNeighbours(Model):
    """The mean or the vote of the `k` nearest training rows, as caret's `knnreg` and `knn3`.

    Distances are Euclidean on the columns as they are, so most data want
    `preProcess=["center", "scale"]`. Rows tied with the k-th count too, and tied votes are drawn
    from the stream. As in R, a prediction fails if `k` is 500 or more, if about 1,000 rows tie, or
    if the training rows lack a class other than the last.
    """

    name = "knn"
    label = "k-Nearest Neighbors"
    parameters = ("k",)
    parity = Parity.EXACT
    unanswered_in_r = True  # where there are too many ties
    breaks_ties = True
    shared_axis = "k"

    def grid(self, sample: Sample, length: int, random: bool, stream: Stream) -> pd.DataFrame:
        if not random:
            return pd.DataFrame({"k": 5 + 2 * np.arange(length)})
        choices = np.arange(1, max(len(sample.y) // 3, 1) + 1, len(sample.classes) or 1)
        return pd.DataFrame({"k": choices[stream.indices(len(choices), length, replace=True)]})

    def prepared(self, sample: Sample, grid: pd.DataFrame, probabilities: bool) -> Model:
        check_counts(grid, "k")
        return self

    def simplest_first(self, grid: pd.DataFrame) -> IntArray:
        return np.argsort(-grid["k"].to_numpy(float), kind="stable")

    def fit(
        self, sample: Sample, candidates: Sequence[Candidate], streams: Sequence[Stream]
    ) -> "NeighbourFit":
        ks = np.array([int(candidate["k"]) for candidate in candidates])
        if ks.max() > len(sample.y):
            warn(f"k = {ks.max()} exceeds the training rows, so all of them count, as in R.")
        return NeighbourFit(_measurable(sample.x), sample.y.copy(), sample.classes, ks)


@dataclass(frozen=True, eq=False)
class NeighbourFit(FiniteFit):
    """The training rows `x`, their outcomes `y` (codes into any `classes`), and each `k`."""

    x: FloatArray
    y: Array
    classes: tuple[str, ...]
    k: IntArray

    fails_on_gaps = True
    draws_for_probabilities = True

    def predict(self, x: FloatArray, streams: Sequence[Stream]) -> Array:
        if self.classes:
            return self.predict_with_probabilities(x, streams)[0]
        return self._means(x, np.zeros(len(self.y), np.intp), self.y.astype(float))[:, :, 0]

    def probabilities(self, x: FloatArray) -> FloatArray:
        if not (counts := np.bincount(self.y)).all():
            raise InputError(
                f"The training rows lack the class {self.classes[counts.argmin()]!r}, so knn "
                "cannot predict, as in R. Merge rare classes, or resample so that none is left out."
            )
        return self.vote_shares(x)

    def vote_shares(self, x: FloatArray) -> FloatArray:
        """Return each class's share of the neighbours, shaped (ks, rows, classes)."""
        return self._means(x, self.y.astype(np.intp), np.ones(len(self.y)))

    def predict_with_probabilities(
        self, x: FloatArray, streams: Sequence[Stream]
    ) -> tuple[Array, FloatArray]:
        shares = self.probabilities(x)
        return np.array(list(map(_winners, shares, streams))), shares

    def _means(self, x: FloatArray, columns: IntArray, values: FloatArray) -> FloatArray:
        ks = np.minimum(self.k, len(self.y))
        means = np.zeros((len(ks), len(x), len(self.classes) or 1))
        fill_means(self.x, columns, values, _measurable(x), ks, means)
        if len(x):  # rounding must not vary the mean of all rows, or Rsquared would be noise
            means[ks == len(self.y)] = means[ks == len(self.y)].max(axis=1, keepdims=True)
        failed = np.isnan(means).any(axis=(1, 2))
        if failed.any():
            message = (
                f"There are too many ties in knn for k = {quote_list(self.k[failed])}. As in R, k "
                f"must be under 500 and at most {MOST_KEPT} rows may tie. Lower k or add columns."
            )
            if failed.all():
                raise InputError(message)
            warn(message)
            means[failed] = np.nan
        return means

    def final_model(self, sample: Sample) -> "Neighbours":
        return Neighbours(Schema.of(sample), self, sample.labels)


@dataclass(frozen=True, eq=False, repr=False)
class Neighbours(DirectFit):
    """The result of ``knn3``, and the ``finalModel`` of "knn": the training rows, and ``k``."""

    fit: NeighbourFit
    labels: pd.Index | None

    @property
    def k(self) -> int:
        """The number of neighbours."""
        return int(self.fit.k[0])

    @property
    def x(self) -> FloatArray:
        """The training rows' predictors."""
        return self.fit.x

    @property
    def y(self) -> Array:
        """Their outcomes, or the codes of their classes."""
        return self.fit.y

    @overload
    def predict(
        self, newdata: object, type: Literal["class"], *, seed: Seed = None
    ) -> "pd.Series[Any]": ...
    @overload
    def predict(
        self, newdata: object = None, type: Literal["prob"] = "prob", *, seed: Seed = None
    ) -> pd.DataFrame: ...
    @public
    def predict(self, newdata: object = None, type: str = "prob", *, seed: Seed = None) -> Any:
        """Return the classes' shares of the votes or, with ``type="class"``, the winner.

        As in R, either draws from the stream. For a numeric outcome, it gives the neighbours' mean.
        """
        kind = abbreviated("type", type, ("prob", "class"))
        training = replace(self.schema.label(self.labels), x=self.x)
        rows = training if newdata is None else self.schema.read(newdata)
        if not self.fit.classes:
            return rows.numbers(self.fit.predict(rows.x, [])[0])
        with drawing_from(seed) as stream:
            winners, shares = self.fit.predict_with_probabilities(rows.x, [stream])
        return rows.table(shares[0]) if kind == "prob" else rows.classes(winners[0])

    def verified_parts(self) -> Mapping[str, object]:
        return {"k": self.k}

    def verified_predictions(self) -> Sequence[Mapping[str, object]]:
        return [{"type": "prob"}, {"type": "class"}]

    def __str__(self) -> str:
        title, classes = f"{self.k}-nearest neighbor", self.fit.classes
        if not classes:
            return f"{title} regression model"
        counts = map(str, np.bincount(self.y, minlength=len(classes)))
        table = named_vector(classes, list(counts))
        return f"{title} model\nTraining set outcome distribution:\n\n{table}"


def _measurable(x: FloatArray) -> FloatArray:
    """Return a copy in the one layout that the kernels are compiled for."""
    x = np.array(x, np.float64, order="C")
    reject_huge(x)
    return x


def _winners(shares: FloatArray, stream: Stream) -> IntArray:
    """Return each row's most voted class, drawing among ties as R does."""
    if np.isnan(shares).any():
        return np.full(len(shares), -1)
    by_class = np.ascontiguousarray(shares.T)
    leading = np.zeros(len(shares))
    discarded = 0
    # R first holds a vote whose result it discards. That draws whenever a class equals the
    # leader so far, even at no votes.
    for share in by_class:
        discarded += int(np.count_nonzero(share == leading))
        np.maximum(leading, share, out=leading)
    stream.uniforms(discarded)
    is_best = by_class == leading
    winners: IntArray = is_best.argmax(axis=0)
    ties = is_best.sum(axis=0)
    if len(tied := np.flatnonzero(ties > 1)):
        drawn = stream.samples(ties[tied], np.ones(len(tied)), replace=True)
        winners[tied] = (is_best[:, tied].cumsum(axis=0) > drawn).argmax(axis=0)
    return winners
