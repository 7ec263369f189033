"""`method="nnet"` and `method="multinom"`: their options, grids and fits."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import argument_error, flag_or_bit, number, whole_number
from pycaretfolds.core.arrays import BoolArray, FloatArray, IntArray
from pycaretfolds.core.errors import InputError, quote_list, warn
from pycaretfolds.core.tables import as_column
from pycaretfolds.models.grids import check_range, uniform_between
from pycaretfolds.models.nnet.fitted import MultinomFit, NetworkFit, class_targets
from pycaretfolds.models.nnet.kernel import ENTROPY, LINEAR, LOGISTIC, SOFTMAX
from pycaretfolds.models.nnet.network import Layout, Network, Search
from pycaretfolds.models.protocol import Candidate, Fit, Model, Parity, Sample
from pycaretfolds.models.trees import row_weights
from pycaretfolds.rbase.elementary import power
from pycaretfolds.rbase.stream import Stream

_LARGEST_RANDOM_SIZE = 20


@dataclass(frozen=True)
class _NetworkModel(Search, Model):
    uses_weights = True
    fits_on_threads = True
    parity = Parity.EXACT
    r_packages = ("nnet",)
    input_kind = "dummies"
    keeps_unused_levels = True
    breaks_ties = True  # training magnifies the last bit of its inputs
    ignored_options = ("Hess", "model")


def _decays(length: int, random: bool, stream: Stream) -> list[float]:
    if random:
        return [power(10, exponent) for exponent in uniform_between(-5, 1, length, stream)]
    return [0.0, *(power(10, exponent) for exponent in np.linspace(-1, -4, length - 1))]


def _seen_classes(sample: Sample, method: str) -> IntArray:
    """Return the classes that have rows, of which there must be two."""
    counts = np.bincount(sample.y, minlength=len(sample.classes))
    if len(seen := np.flatnonzero(counts)) < 2:
        raise InputError(f"{method} needs two or more classes, but the training rows hold one.")
    if len(seen) < len(counts):
        empty = quote_list(np.array(sample.classes)[counts == 0])
        warn(f"{method} has no training rows of {empty}, which it cannot predict.")
    return seen


def _is_wired(layout: Layout, sample: Sample) -> BoolArray:
    """Flag the weights that R's network has. It makes dummies only for the text that it sees."""
    idle = []
    for text in (name for name, kind in (sample.kinds or {}).items() if kind == "text"):
        columns = np.flatnonzero([sample.factor_of.get(name) == text for name in sample.names])
        is_needed = sample.x[:, columns].any(axis=0)
        if sample.x[:, columns].any(axis=1).all():  # the first level is absent, so the next is base
            is_needed[is_needed.argmax()] = False
        idle += columns[~is_needed].tolist()
    return ~np.isin(layout.wiring().senders - 1, idle)


@dataclass(frozen=True)
class NeuralNetwork(_NetworkModel):
    """`size` logistic hidden units, with a penalty of `decay` on squared weights, as R's `nnet`.

    A numeric outcome needs `linout=True` unless it lies from 0 to 1, where `entropy=True` swaps
    squared error for log loss. `skip=True` connects the inputs to the outputs as well. Weights
    start at `Wts`, or are drawn from `-rang` to `rang`, and those with a false `mask` stay there.
    """

    linout: bool = False
    entropy: bool = False
    softmax: bool = False
    skip: bool = False
    rang: float = 0.7
    Wts: Any = None
    mask: Any = None

    name = "nnet"
    label = "Neural Network"
    parameters = ("size", "decay")

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("linout", "entropy", "softmax", "skip"):
            flag_or_bit(name, getattr(self, name))
        number("rang", self.rang, 0)

    def grid(self, sample: Sample, length: int, random: bool, stream: Stream) -> pd.DataFrame:
        if random:
            sizes = 1 + stream.indices(_LARGEST_RANDOM_SIZE, length, replace=True)
            return pd.DataFrame({"size": sizes, "decay": _decays(length, random, stream)})
        sizes, decays = 1 + 2 * np.arange(length), _decays(length, random, stream)
        return pd.DataFrame({"size": np.tile(sizes, length), "decay": np.repeat(decays, length)})

    def prepared(self, sample: Sample, grid: pd.DataFrame, probabilities: bool) -> Model:
        for size in grid["size"].tolist():
            whole_number('tuneGrid["size"]', size, 0)
        check_range(grid, "decay", 0)
        if sample.classes:
            self._kind_for_classes(len(sample.classes))
        else:
            self._kind_for_numbers(sample.y[:, None])
        return self

    def simplest_first(self, grid: pd.DataFrame) -> IntArray:
        return np.lexsort((-grid["decay"].to_numpy(float), grid["size"].to_numpy(float)))

    def fit(
        self, sample: Sample, candidates: Sequence[Candidate], streams: Sequence[Stream]
    ) -> Fit:
        (one,) = candidates
        return self.fit_outcome(sample, int(one["size"]), one["decay"], streams[0])

    def fit_outcome(self, sample: Sample, size: int, decay: Any, stream: Stream) -> NetworkFit:
        """Fit the sample's numbers or classes."""
        if not sample.classes:
            return self.fit_numbers(sample, sample.y[:, None], size, decay, stream)
        kind = self._kind_for_classes(len(sample.classes))
        # R counts the classes that are declared, and goes on with just one of two.
        seen = np.unique(sample.y) if kind == ENTROPY else _seen_classes(sample, self.name)
        targets = class_targets(sample.y, seen, 1 if kind == ENTROPY else len(seen))
        network = self._trained(sample, targets, kind, size, decay, stream)
        return NetworkFit(network, sample.classes, seen)

    def fit_numbers(
        self, sample: Sample, targets: FloatArray, size: int, decay: Any, stream: Stream
    ) -> NetworkFit:
        """Fit an output to each column of `targets`."""
        network = self._trained(
            sample, targets, self._kind_for_numbers(targets), size, decay, stream
        )
        return NetworkFit(network, (), np.arange(0))

    def _kind_for_classes(self, count: int) -> int:
        if count == 2 and (self.linout or self.softmax):
            raise InputError(
                "With two classes nnet has one logistic output, as in R. Remove `linout` and "
                "`softmax`."
            )
        return ENTROPY if count == 2 else SOFTMAX

    def _kind_for_numbers(self, targets: FloatArray) -> int:
        if self.linout and self.entropy:
            raise InputError("`entropy` is for logistic outputs. Remove it, or `linout`.")
        if self.softmax:
            if targets.shape[1] < 2 or targets.min() < 0:
                raise InputError("`softmax` needs classes, or two or more columns of counts.")
            return SOFTMAX
        if self.linout:
            return LINEAR
        if targets.min() < 0 or targets.max() > 1:
            raise InputError(
                f"The outcome runs from {targets.min():g} to {targets.max():g}, but without "
                "`linout` nnet predicts only from 0 to 1, and R does so silently. Pass "
                'linout=True; to classify, convert the outcome with .astype("category").'
            )
        return ENTROPY if self.entropy else LOGISTIC

    def _trained(
        self, sample: Sample, targets: FloatArray, kind: int, size: int, decay: Any, stream: Stream
    ) -> Network:
        if not (size or self.skip):
            raise InputError("A network of size 0 has no weights to fit. Pass skip=True.")
        layout = Layout(len(sample.names), size, targets.shape[1], bool(self.skip), kind)
        self.check_size(layout)
        count, free = layout.weight_count, _is_wired(layout, sample)
        weights = np.zeros(count)
        if self.Wts is not None:
            weights = _per_weight("Wts", self.Wts, count)
        elif self.rang > 0:
            weights[free] = uniform_between(-self.rang, self.rang, int(free.sum()), stream)
        if np.ndim(decay):
            decays = _per_weight("decay", decay, count, 0)
        else:
            decays = np.full(count, number("decay", decay, 0))
        if self.mask is not None:
            free &= _per_weight("mask", self.mask, count) != 0
        start = Network(layout, weights, decays)
        return self.improve(start, sample.x, targets, row_weights(sample), free)


def _per_weight(name: str, values: Any, count: int, least: float = -np.inf) -> FloatArray:
    column = as_column(values, name)
    if len(column) != count:
        raise argument_error(name, f"{count} values, one for each weight", column.tolist())
    column = column.astype(float) if column.dtype.kind == "b" else column
    return np.array([number(name, value, least) for value in column.tolist()])


@dataclass(frozen=True)
class Multinomial(_NetworkModel):
    """Multinomial logistic regression, as R's `multinom`: a network with no hidden units.

    `decay` penalises the squared coefficients, intercepts included. The first class is the base.
    """

    name = "multinom"
    label = "Penalized Multinomial Regression"
    parameters = ("decay",)
    tasks = ("classification",)

    def grid(self, sample: Sample, length: int, random: bool, stream: Stream) -> pd.DataFrame:
        return pd.DataFrame({"decay": _decays(length, random, stream)})

    def prepared(self, sample: Sample, grid: pd.DataFrame, probabilities: bool) -> Model:
        check_range(grid, "decay", 0)
        return self

    def simplest_first(self, grid: pd.DataFrame) -> IntArray:
        return np.argsort(-grid["decay"].to_numpy(float), kind="stable")

    def fit(
        self, sample: Sample, candidates: Sequence[Candidate], streams: Sequence[Stream]
    ) -> Fit:
        return self.fit_classes(sample, float(candidates[0]["decay"]))

    def fit_classes(self, sample: Sample, decay: float, intercept: bool = True) -> MultinomFit:
        """Fit from zero, which draws nothing."""
        seen, width = _seen_classes(sample, self.name), len(sample.names)
        outputs, kind = (1, ENTROPY) if len(seen) == 2 else (len(seen), SOFTMAX)
        targets = class_targets(sample.y, seen, outputs)
        # R's intercept is an input column beside a bias that stays at zero. Here the bias is the
        # intercept, which gives the same sums, but R's count is the one that `MaxNWts` limits.
        self.check_size(Layout(width + intercept, 0, outputs, True, kind))
        layout = Layout(width, 0, outputs, True, kind)
        free = _is_wired(layout, sample).reshape(outputs, -1)
        free[:, 0] = intercept
        free[0] &= kind == ENTROPY
        start = Network(layout, np.zeros(free.size), np.full(free.size, decay))
        network = self.improve(start, sample.x, targets, row_weights(sample), free.ravel())
        return MultinomFit(network, sample.classes, seen)
