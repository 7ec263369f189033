"""What `train` asks of a model: a `Model` that proposes and fits candidates, and its `Fit`."""

import enum
import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, ClassVar, Literal, Protocol, cast

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import Array, BoolArray, FloatArray, IntArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.tables import Kind
from pycaretfolds.rbase.factor import Factor
from pycaretfolds.rbase.stream import Stream
from pycaretfolds.resampling.folds import Folds

Candidate = Mapping[str, Any]
Task = Literal["regression", "classification"]


class Parity(enum.Enum):
    """Whether a model's numbers are caret's. The resamples are R's either way."""

    EXACT = "exact"
    NONE = "no R counterpart"


class Reader(Protocol):
    """Makes a model's columns from a table, and flags the complete rows unless all are."""

    def read(
        self, table: pd.DataFrame, keep_incomplete: bool = False
    ) -> tuple[Any, BoolArray | None]: ...


@dataclass(frozen=True, eq=False)
class Source:
    """How a sample's columns came from a table's `variables`.

    `reader` makes them again, and is None if they were preprocessed. `factor_of` names, for
    `train(x, y)` and direct calls, the term behind each dummy column. `classes` has the outcome's
    labels as Python had them, and `stand_ins` the names made up for an `x` that had none.
    `omitted` counts the rows that a direct call left out for their gaps.
    """

    formula: str
    response: str
    variables: tuple[str, ...]
    reader: Reader | None
    factor_of: Mapping[str, str]
    classes: Factor | None = None
    by_formula: bool = True
    stand_ins: tuple[str, ...] | None = None
    intercept: bool = True
    omitted: int = 0


@dataclass(frozen=True, eq=False)
class Sample:
    """Training rows.

    `x` is a finite float64 matrix with no intercept column; never write to it. Only `grid`,
    `prepared` and a model that `fits_gaps` may meet NaN. `y` holds floats for regression, or codes
    into `classes`, of which a resample may lack some. `factors` gives the levels of any column
    that holds the codes of an unordered factor, and `ordered` likewise (see `input_kind`).
    Only the final fit's sample has its rows' `labels` and its `source`.
    """

    x: Any
    y: Array
    names: tuple[str, ...]
    classes: tuple[str, ...] = ()
    weights: FloatArray | None = None
    factors: Mapping[int, tuple[str, ...]] | None = None
    ordered: Mapping[int, tuple[str, ...]] | None = None
    #: In `train(x, y)`, what R would call each column of `x`, as `names` or `factor_of` spell it.
    kinds: Mapping[str, Kind] | None = None
    labels: pd.Index | None = None
    source: Source | None = None
    #: For `train(x, y)`, the factor behind each dummy column.
    factor_of: Mapping[str, str] = field(default_factory=dict)

    def take(self, rows: IntArray) -> "Sample":
        """Return these rows, which may repeat."""
        weights = None if self.weights is None else self.weights[rows]
        labels = None if self.labels is None else self.labels[rows]
        x = self.x.take(rows, axis=0)
        return replace(self, x=x, y=self.y[rows], weights=weights, labels=labels)


@dataclass(frozen=True, eq=False)
class Shortcut:
    """Held-out predictions for all resamples, end to end, found without refitting each.

    `pred` is (candidates, rows). `refit` flags the resamples that must be fitted after all.
    `warnings` holds, by resample, those that a fit would give. A resample whose training rows lack
    a level must be in one or the other. `common_warnings` are those that every fit would give.
    """

    pred: FloatArray
    refit: BoolArray
    warnings: dict[int, list[str]]
    common_warnings: list[str]


class CandidateError(InputError):
    """A fit failed for the candidates with this `value` on the shared axis, not for the rest."""

    def __init__(self, message: str, value: float | None = None) -> None:
        super().__init__(message)
        self.value = value


class Fit(ABC):
    """One fit, which serves all the candidates it was fitted for.

    Make it a dataclass of arrays, numbers and names, with no reference to its `Model`.
    `streams[i]` is the random stream as R has it when it predicts for candidate `i`.
    """

    #: Whether caret still scores its probabilities on a resample that `fails_on_gaps`.
    probabilities_survive_gaps: ClassVar[bool] = False
    #: Whether R makes the draws of `predict` even when asked for probabilities alone.
    draws_for_probabilities: ClassVar[bool] = False
    #: Whether caret asks it for its `predictors`, rather than list all of a formula's variables.
    caret_lists_predictors: ClassVar[bool] = True

    @abstractmethod
    def predict(self, x: Any, streams: Sequence[Stream]) -> Array:
        """Return values or class codes, shaped (candidates, rows): NaN or -1 for no answer."""

    def can_predict(self, x: FloatArray) -> BoolArray:
        """Flag the rows that `predict` may be given, when some values are missing or infinite."""
        return ~np.isnan(x).any(axis=1)

    @property
    def fails_on_gaps(self) -> bool:
        """Whether one held-out row that it cannot predict costs the whole resample, as in R."""
        return False

    def probabilities(self, x: Any) -> FloatArray:
        """Return probabilities shaped (candidates, rows, classes), 0 for a class never seen."""
        raise NotImplementedError

    def predict_with_probabilities(
        self, x: Any, streams: Sequence[Stream]
    ) -> tuple[Array, FloatArray]:
        """Return both; override it where they share their work."""
        return self.predict(x, streams), self.probabilities(x)

    def importance(self, sample: Sample) -> pd.DataFrame | None:
        """Return caret's unscaled `varImp` table, or None to rank each predictor on its own."""
        return None

    def predictors(self, sample: Sample) -> Sequence[str]:
        """Name the columns that it uses, in the order of caret's `predictors`."""
        return sample.names

    def verified_coefficients(self, sample: Sample) -> pd.Series | None:
        """Return any coefficients that `verify` is to compare with R's, besides predictions."""
        return None

    def final_model(self, sample: Sample) -> Any:
        """Return what users see as `finalModel`."""
        return self


Fitter = Callable[[Sequence[Candidate], Sequence[Stream]], Fit]


class FiniteFit(Fit):
    """A fit that has no prediction for a row with an infinite value either."""

    def can_predict(self, x: FloatArray) -> BoolArray:
        return finite_rows(x)


def finite_rows(x: FloatArray) -> BoolArray:
    """Flag the rows with nothing missing or infinite."""
    return np.asarray(np.isfinite(x).all(axis=1))


class Model(ABC):
    """A method for `train`. As a dataclass, its fields are the extra arguments `train` accepts."""

    name: str
    label: str
    parameters: tuple[str, ...] = ()
    tasks: tuple[Task, ...] = ("regression", "classification")
    has_probabilities: bool = True
    uses_weights: bool = False
    parity: ClassVar[Parity] = Parity.NONE
    #: What R needs, besides caret, to run it.
    r_packages: ClassVar[tuple[str, ...]] = ()
    #: Arguments besides `verbose` and `trace` that only steer R's printing or memory.
    ignored_options: ClassVar[tuple[str, ...]] = ()
    #: Whether caret, after `sampling`, silently hands it the weights of other rows.
    misaligns_weights: ClassVar[bool] = False
    #: Whether its fits have probabilities only under `trainControl(classProbs=True)`.
    needs_class_probs: ClassVar[bool] = False
    #: Whether `fit` takes rows with missing predictors.
    fits_gaps: ClassVar[bool] = False
    #: Whether a fit may leave a factor out, and so judges for itself a level that it has not seen.
    selects_terms: ClassVar[bool] = False
    #: Whether R too has no answer wherever a fit has none, so that caret averages the rest.
    unanswered_in_r: ClassVar[bool] = False
    #: Whether its coefficients wander, in R too, once a class is all but ruled out for some row.
    can_separate: ClassVar[bool] = False
    #: Whether predictions turn on exact ties, so that preprocessing must round as R's does.
    breaks_ties: ClassVar[bool] = False
    #: Whether R numbers the labels of text in `x`, and so treats it as an ordered factor.
    cuts_text: ClassVar[bool] = False
    #: Whether it has `out_of_bag_scores`, and so takes `trainControl("oob")`.
    has_out_of_bag: ClassVar[bool] = False
    #: Whether a fit's time goes to kernels that release the GIL, so that long runs gain by
    #: fitting on several threads. Its fits must then change nothing that they share.
    fits_on_threads: ClassVar[bool] = False
    #: Whether caret ranks its candidates by the grid's columns as given, not `simplest_first`.
    keeps_grid_order: ClassVar[bool] = False
    #: The parameter along which one fit serves every value.
    shared_axis: ClassVar[str | None] = None
    #: What factor columns in `train(x, y)` become: an error, a formula's dummy columns, codes
    #: listed in `Sample.factors`, or nothing new (`Sample.x` is then the caller's DataFrame).
    input_kind: ClassVar[Literal["numbers", "dummies", "codes", "frame"]] = "numbers"
    #: Whether "dummies" has columns for a factor's unused levels too, which R's lm drops.
    keeps_unused_levels: ClassVar[bool] = False

    @classmethod
    def options(cls) -> list[str]:
        """List the arguments that it takes from `train`: its fields, except private ones."""
        return [one.name for one in fields(cast(Any, cls)) if not one.name.startswith("_")]

    @abstractmethod
    def fit(
        self, sample: Sample, candidates: Sequence[Candidate], streams: Sequence[Stream]
    ) -> Fit:
        """Fit candidates that differ only along `shared_axis`. Raise to report a failed fit."""

    def fitter(self, sample: Sample) -> Fitter:
        """Return `fit` for these rows. Override it to share work among all the fits to them."""
        return functools.partial(self.fit, sample)

    def fit_final(self, sample: Sample, candidate: Candidate, stream: Stream) -> Fit:
        """Fit the chosen candidate on all rows."""
        return self.fit(sample, [candidate], [stream])

    def out_of_bag_scores(
        self, sample: Sample, candidate: Candidate, stream: Stream
    ) -> Mapping[str, float]:
        """Fit all rows, and return caret's scores from the trees that did not see each row."""
        raise NotImplementedError

    def grid(self, sample: Sample, length: int, random: bool, stream: Stream) -> pd.DataFrame:
        """Return the default candidates for `tuneLength`, drawing from `stream` as caret does."""
        return pd.DataFrame(index=range(1))

    def prepared(self, sample: Sample, grid: pd.DataFrame, probabilities: bool) -> "Model":
        """Check the whole data and grid once, raising InputError, and return the model to fit."""
        return self

    def shortcut(
        self, sample: Sample, candidates: Sequence[Candidate], folds: Folds
    ) -> Shortcut | None:
        """Predict for all resamples at once, where algebra allows it.

        `sample.x` may have gaps. Such a row is not fitted, and its prediction is NaN.
        """
        return None

    def rescaled_shortcut(
        self, sample: Sample, candidates: Sequence[Candidate], folds: Folds, overshoot: float
    ) -> Shortcut | None:
        """Like `shortcut`, where each resample first shifts and scales the columns for itself.

        A column's new zero is at most `overshoot` times its range outside that range. A resample
        with a gap or a constant column must be left to a refit.
        """
        return None

    def simplest_first(self, grid: pd.DataFrame) -> IntArray:
        """Order the grid's rows from simplest to most complex. Ties in score go to the first."""
        return np.arange(len(grid))

    def seed_numbers(self, grid: pd.DataFrame) -> IntArray:
        """Say, for each row, which of caret's fits on a resample serves it, counting from 0.

        caret draws one seed per fit, so this decides the random stream.
        """
        return np.arange(len(grid))

    def scoring_order(self, grid: pd.DataFrame) -> IntArray:
        """Order the rows as caret scores them, which a summary function that draws can tell."""
        return np.arange(len(grid))

    def omits_intercept(self, grid: pd.DataFrame | None) -> bool:
        """Say whether no candidate has an intercept, so that a formula may say `- 1`."""
        return False


class SharedWorkModel(Model):
    """A model whose fits to one sample share work. It defines `fitter`, and `fit` follows."""

    @abstractmethod
    def fitter(self, sample: Sample) -> Fitter:
        """Do the shared work, and return `fit` for these rows."""

    def fit(
        self, sample: Sample, candidates: Sequence[Candidate], streams: Sequence[Stream]
    ) -> Fit:
        return self.fitter(sample)(candidates, streams)
