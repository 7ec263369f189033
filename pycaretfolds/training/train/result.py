"""What `train` returns."""

import functools
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, Literal, Protocol, TypeVar, overload

import pandas as pd

from pycaretfolds.core.arguments import one_of, public
from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.printable import Printable
from pycaretfolds.rbase.formatting import as_character, format_numbers, format_table
from pycaretfolds.rbase.printing import padded
from pycaretfolds.rbase.provenance import Provenance
from pycaretfolds.rbase.stream import Seed
from pycaretfolds.stats.accessors import HasFittedValues, fitted, residuals
from pycaretfolds.stats.dispatch import r_method
from pycaretfolds.stats.fitted import FittedModel, GeneralizedLinearModel, LinearModel
from pycaretfolds.stats.summaries import GeneralizedSummary, LinearSummary
from pycaretfolds.training.train.control import TrainControl
from pycaretfolds.training.train.final_fit import FinalFit

_SIZES_SHOWN = 6
_RULES = {"oneSE": "the one SE rule", "tolerance": "a tolerance rule"}


class FinalModel(Protocol):
    """A method's own fitted model. Its attributes depend on the method."""

    def __getattr__(self, name: str) -> Any: ...


if TYPE_CHECKING:  # with a default, a bare `Train` is a whole annotation
    from typing_extensions import TypeVar as TypeVarWithDefault

    M = TypeVarWithDefault("M", covariant=True, default=FinalModel)
else:
    M = TypeVar("M", covariant=True)


class Predictor(Protocol):
    """The final model, fitted here or in R."""

    def predict(self, newdata: object, type: str, na_action: str | None, seed: Seed) -> Any: ...

    @property
    def coefficients(self) -> pd.Series | None:
        """Those that `verify` compares, if the model declares any."""

    def final_model(self) -> Any: ...

    def pre_process(self) -> Any: ...

    def importance(self, use_model: bool, nonpara: bool) -> tuple[pd.DataFrame, str]: ...


@dataclass(frozen=True)
class Heading:
    """The facts with which the printout opens."""

    label: str
    n_rows: int
    n_predictors: int
    preprocessing: str | None
    resampling: str
    #: The steps that `preprocessing` describes, by their names in `preProcess`.
    steps: tuple[str, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Train(Printable, Generic[M]):
    """A tuned model.

    Attributes
    ----------
    results : DataFrame
        One row per candidate: its parameters, its mean scores, and their sd over resamples.
    bestTune : DataFrame
        The chosen candidate, labelled as in ``results``.
    resample : DataFrame or None
        The chosen candidate's scores on each resample.
    pred : DataFrame or None
        Held-out predictions, with ``savePredictions`` or LOOCV. ``rowIndex`` counts from 0.
    failures : DataFrame
        The resample, candidate and error of each failed fit.
    control : TrainControl
        With the ``index``, ``indexOut`` and ``seeds`` that were used.
    levels : tuple
        The classes; empty for regression.
    """

    method: str
    results: pd.DataFrame
    bestTune: pd.DataFrame
    resample: pd.DataFrame | None
    pred: pd.DataFrame | None
    failures: pd.DataFrame
    metric: str
    maximize: bool
    perfNames: tuple[str, ...]
    control: TrainControl
    levels: tuple[Any, ...]
    provenance: Provenance
    heading: Heading
    predictor: Predictor
    confusion_counts: FloatArray | None = None

    @property
    def modelType(self) -> str:
        """ "Regression" or "Classification"."""
        return "Classification" if self.levels else "Regression"

    @functools.cached_property
    def finalModel(self) -> M:
        """The chosen candidate, fitted on all rows."""
        model: M = self.predictor.final_model()
        return model

    @overload
    def summary(self: "Train[LinearModel]") -> LinearSummary: ...
    @overload
    def summary(
        self: "Train[GeneralizedLinearModel]", dispersion: float | None = None
    ) -> GeneralizedSummary: ...
    @overload
    def summary(self) -> M: ...
    def summary(self, *args: Any, **options: Any) -> Any:
        """Summarise ``finalModel``, as R's ``summary`` does."""
        return r_method("summary", self.finalModel)(*args, **options)

    @functools.cached_property
    def preProcess(self) -> Any:
        """The preprocessing learnt from all rows, or None."""
        return self.predictor.pre_process()

    @overload
    def predict(
        self,
        newdata: object = None,
        type: Literal["raw"] = "raw",
        na_action: str | None = None,
        *,
        seed: Seed = None,
    ) -> "pd.Series[Any]": ...
    @overload
    def predict(
        self,
        newdata: object = None,
        type: Literal["prob"] = ...,
        na_action: str | None = None,
        *,
        seed: Seed = None,
    ) -> pd.DataFrame: ...
    @overload
    def predict(
        self, newdata: object, type: str, na_action: str | None = None, *, seed: Seed = None
    ) -> "pd.Series[Any] | pd.DataFrame": ...
    @public
    def predict(
        self,
        newdata: object = None,
        type: str = "raw",
        na_action: str | None = None,
        *,
        seed: Seed = None,
    ) -> Any:
        """Predict for ``newdata``, by default the training rows, matching columns by name.

        Parameters
        ----------
        type : {"raw", "prob"}
            A Series of values or classes, or a DataFrame with one column per class. Either has
            the index of ``newdata``.
        na_action : {"na.omit", "na.pass", "na.fail"}, optional
            As in caret, a formula's model leaves out rows with missing predictors (here with a
            warning). "na.pass" keeps them, for imputation or as missing predictions.
        seed : int or Stream, optional
            For the methods that break ties at random, as ``knn`` does.
        """
        if one_of("type", type, ("raw", "prob")) == "prob" and not self.levels:
            raise InputError('type="prob" is for classes, but this is a regression model.')
        return self.predictor.predict(newdata, type, na_action, seed)

    def fitted(self) -> "pd.Series[Any] | pd.DataFrame":
        """Return ``finalModel``'s fitted values if it keeps any, or else ``predict()``."""
        model: Any = self.finalModel
        # ksvm keeps numbers on another scale. Any other model's are its predictions.
        if isinstance(model, FittedModel) or (self.levels and isinstance(model, HasFittedValues)):
            return fitted(model)
        return self.predict()

    def residuals(self) -> "pd.Series[float]":
        """Return a linear ``finalModel``'s residuals, or else the outcome less ``predict()``."""
        if self.levels:
            raise InputError(
                "As in caret, train has residuals only for a numeric outcome. For a glm's, use "
                "residuals(fit.finalModel)."
            )
        if isinstance(self.finalModel, FittedModel):
            return residuals(self.finalModel)
        if not isinstance(self.predictor, FinalFit):
            raise InputError("This model keeps no outcome. Subtract predict(fit, data) from yours.")
        return self.predictor.residuals()

    def chosen_rows(self, table: pd.DataFrame) -> pd.DataFrame:
        """Return the chosen candidate's rows of ``pred`` or ``resample``."""
        kept = self.control.savePredictions if table is self.pred else self.control.returnResamp
        if kept == "final":
            return table
        size = len(table) // len(self.results)
        return table.iloc[self.bestTune.index[0] * size :].iloc[:size]

    def resampled_confusion(self) -> tuple[FloatArray, tuple[Any, ...], str]:
        """Return what ``confusionMatrix(model)`` averages: counts per resample."""
        if self.confusion_counts is None:
            raise InputError(
                "A model's confusion matrix needs 2 to 50 classes and a scheme other than LOOCV, "
                '"oob" or "none". Use confusionMatrix(predictions, observed) instead.'
            )
        return self.confusion_counts, self.levels, self.heading.resampling

    def __str__(self) -> str:
        failed = [f"{len(self.failures)} fits failed: see .failures."] if len(self.failures) else []
        return "\n".join([*self._data_lines(), *self._result_lines(), *failed]).rstrip()

    def _data_lines(self) -> list[str]:
        heading, control = self.heading, self.control
        counts = {"samples": heading.n_rows, "predictor": heading.n_predictors}
        if self.levels:
            quoted = ", ".join(f"'{as_character(level)}'" for level in self.levels)
            counts[f"classes: {quoted}"] = len(self.levels)
        width = len(str(max(counts.values())))
        steps = heading.preprocessing
        lines = [
            heading.label,
            "",
            *(f"{count:>{width}} {what}" for what, count in counts.items()),
            "",
            "No pre-processing" if steps is None else f"Pre-processing: {steps}",
        ]
        if not control.scheme.is_out_of_bag:
            lines.append(f"Resampling: {heading.resampling}")
        if control.scheme.evaluates and not control.scheme.is_out_of_bag:
            sets = control.index.train_sets
            sizes = [str(len(sets[i])) for i in range(min(len(sets), _SIZES_SHOWN))]
            more = ["..."] if len(sets) >= _SIZES_SHOWN else []
            lines.append(f"Summary of sample sizes: {', '.join(sizes + more)}")
        if control.sampling is not None:
            when = "" if steps is None else " prior to pre-processing"
            lines.append(f"Additional sampling using {control.sampling}-sampling{when}")
        return lines

    def _result_lines(self) -> list[str]:
        if self.results.empty:
            return []
        names = (*self.bestTune.columns, *self.perfNames)
        shown = {name: _spelt(self.results[name]) for name in names}
        varying = [name for name in self.bestTune.columns if len(set(shown[name])) > 1]
        table = format_table(
            {name: shown[name] for name in (*varying, *self.perfNames)}, gap=2, left=True
        )
        chosen = {name: _spelt(self.bestTune[name])[0] for name in self.bestTune}
        pooled = ", pooled" if self.control.pooled else ""
        lines = [
            f"Resampling results{' across tuning parameters' if varying else ''}{pooled}:",
            "",
            *(f"  {line}" for line in table.split("\n")),
            "",
            *(
                f"Tuning parameter '{name}' was held constant at a value of {value}"
                for name, value in chosen.items()
                if name not in varying
            ),
        ]
        if varying:
            rule, extreme = (
                self.control.selectionFunction,
                "largest" if self.maximize else "smallest",
            )
            how = (
                "a custom selection rule"
                if callable(rule)
                else _RULES.get(rule, f"the {extreme} value")
            )
            *others, last = [f"{name} = {value}" for name, value in chosen.items()]
            values = f"{', '.join(others)} and {last}" if others else last
            noun, verb = ("values", "were") if others else ("value", "was")
            lines.append(f"{self.metric} was used to select the optimal model using {how}.")
            lines.append(f"The final {noun} used for the model {verb} {values}.")
        return lines


def _spelt(column: pd.Series) -> list[str]:
    cells = format_numbers(column) if column.dtype.kind == "f" else list(map(as_character, column))
    return padded(cells)
