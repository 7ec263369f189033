"""`preProcess`: the steps of `pipeline`, for tables with named columns of any type."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import flag, public
from pycaretfolds.core.arrays import BoolArray, FloatArray
from pycaretfolds.core.errors import InputError, quote_list, warn
from pycaretfolds.core.printable import Printable
from pycaretfolds.core.snapshots import snapshot
from pycaretfolds.core.tables import as_frame
from pycaretfolds.core.unnamed import as_new_frame, stand_in_names
from pycaretfolds.preprocess.columns import as_matrix, may_tie, numeric_names
from pycaretfolds.preprocess.impute import MedianImpute, NeighbourImpute
from pycaretfolds.preprocess.linear import Rescale, Rotate, Standardise
from pycaretfolds.preprocess.listed_columns import listed_steps, warn_of_unlisted
from pycaretfolds.preprocess.pipeline import OPTION_CHECKS, FittedSteps, steps_from
from pycaretfolds.preprocess.power import BoxCox, YeoJohnson
from pycaretfolds.rbase.bins import quantile
from pycaretfolds.rbase.formatting import as_character, format_numbers
from pycaretfolds.rbase.printing import named_vector

_MOST_LAMBDAS_LISTED = 10


@public
def preProcess(
    x: Any,
    method: str | Sequence[str] | Mapping[str, Sequence[str]] = ("center", "scale"),
    thresh: float = 0.95,
    pcaComp: int | None = None,
    na_remove: bool = True,
    k: int = 5,
    knnSummary: Callable[[FloatArray], Any] = np.mean,
    outcome: Any = None,
    fudge: float = 0.2,
    numUnique: int = 3,
    verbose: bool = False,
    freqCut: float = 95 / 5,
    uniqueCut: float = 10,
    cutoff: float = 0.9,
    rangeBounds: Sequence[float] = (0, 1),
) -> "PreProcess":
    """Learn filters and transformations of the numeric columns, to apply with ``predict``.

    Every numeric column counts, so leave the outcome out. To keep held-out rows from leaking into
    resampled scores, give the steps to ``train(preProcess=...)`` instead.

    Parameters
    ----------
    x : DataFrame or array-like
        Training predictors. Text, booleans, factors and dates are ignored.
    method : str, list of str or dict, default ("center", "scale")
        Steps, which always run in this order: "zv", "nzv", "corr", "BoxCox", "YeoJohnson",
        "center" and "scale" or "range", "knnImpute" or "medianImpute", "pca". Without "range",
        "knnImpute" and "pca" also centre and scale. A dict, such as ``{"range": ["age"]}``, gives
        each step its columns, and may list some under "remove". As in caret, the filters still
        look at all but those under "ignore", and "knnImpute" rescales all.
    thresh : float, default 0.95
        The share of variance that the principal components must explain.
    pcaComp : int, optional
        The number of components, which overrules ``thresh``.
    na_remove : bool, default True
        Skip missing values. If False they are an error.
    k : int, default 5
        The number of neighbours to impute from.
    knnSummary : callable, default np.mean
        Turns the neighbours' values into one.
    outcome : optional
        Holds its place among caret's arguments; none of these steps uses it.
    fudge : float, default 0.2
        Box-Cox takes logs when lambda is this near 0, and does nothing when it is this near 1.
    numUnique : int, default 3
        The fewest distinct values a column needs for a power transformation.
    verbose : bool, default False
        Print the columns that each step acts on.
    freqCut, uniqueCut : float, default 19 and 10
        For "nzv"; see `nearZeroVar`.
    cutoff : float, default 0.9
        For "corr"; see `findCorrelation`.
    rangeBounds : pair of float, default (0, 1)
        The interval that "range" maps the training values onto.

    Examples
    --------
    >>> training = pd.DataFrame({"size": [1, 2, 3], "kind": ["a", "b", "a"]})
    >>> preProcess(training).predict({"kind": ["b"], "size": [5]})
      kind  size
    0    b   3.0
    """
    options = {name: value for name, value in locals().items() if name in OPTION_CHECKS}
    narrate = flag("verbose", verbose)
    frame = as_frame(x, "x")
    names = numeric_names(frame)
    ignored = _other_columns(frame, names)
    if isinstance(method, Mapping):
        steps = listed_steps(method, "method", frame, names, options)
        assert steps.step_columns is not None
        assert steps.listed is not None
        names = tuple(filter(set().union(*steps.step_columns.values()).__contains__, names))
        ignored += steps.listed.get("ignore", ())
    else:
        steps = steps_from(method, **options)
    if outcome is not None:
        warn("`outcome` is ignored, since none of the steps uses it.")
    if not names:
        warn("`x` has no numeric columns to act on, so preProcess has nothing to do.")
    values = as_matrix(frame, names)
    # The result may go on to a neighbour search, whose ties the last bit decides.
    if {"center", "scale"} & {*steps.methods} and "pca" not in steps.methods and may_tie(values):
        steps = replace(steps, last_bit=True)
    fitted = steps.fit(values, names, _otherwise_complete(frame, names))
    warn_of_unlisted(fitted)
    result = PreProcess(fitted, ignored, stand_in_names(x, frame))
    if narrate:
        for step, acted_on in result.method.items():
            print(f"{step}: {quote_list(acted_on) or 'none'}")
    return result


def _other_columns(frame: pd.DataFrame, names: tuple[str, ...]) -> tuple[str, ...]:
    if len(names) == frame.shape[1]:
        return ()
    taken = set(names)
    return tuple(name for name in frame.columns.tolist() if name not in taken)


def _otherwise_complete(frame: pd.DataFrame, names: tuple[str, ...]) -> BoolArray | None:
    """Flag the rows with nothing missing outside these columns, unless that is every row."""
    if not (others := list(_other_columns(frame, names))):
        return None
    complete = np.asarray(frame[others].notna().to_numpy().all(axis=1))
    return None if complete.all() else complete


@dataclass(frozen=True, eq=False, repr=False)
class PreProcess(Printable):
    """What `preProcess` learnt. A field is None when its step was not asked for."""

    fitted: FittedSteps
    ignored: tuple[str, ...] = ()
    _stand_ins: tuple[str, ...] | None = None

    def predict(self, newdata: Any) -> pd.DataFrame:
        """Transform a table. Columns match by name, and those never seen pass through.

        Filtered columns are dropped. Principal components replace their inputs, at the end.
        If neither table has column names, they must be equally wide.
        """
        frame = as_new_frame(newdata, "newdata", self._stand_ins)
        method, labels = self.fitted.method, frame.columns.tolist()
        touched = {name for step, names in method.items() if step != "remove" for name in names}
        order = self.fitted.remaining(labels)
        if not order and "pca" not in method:
            raise InputError("The filters removed every column of `newdata`. Loosen or drop them.")
        if not touched:
            return snapshot(frame[order])
        values = self.fitted.transform(self._inputs(frame, touched))
        result = pd.DataFrame(values, frame.index, pd.Index(self.fitted.names), copy=False)
        if components := self.fitted.components:
            if taken := {*order, *self.fitted.names[: -len(components)]}.intersection(components):
                raise InputError(
                    f"`newdata` must not have columns named as the components, but it has "
                    f"{quote_list(sorted(taken))}. Rename them."
                )
            order, touched = [*order, *components], touched.intersection(order).union(components)
        if len(touched) == len(order) and tuple(order) == self.fitted.names:
            return result
        parts = {
            name: result[name].array if name in touched else frame[name].array.copy()
            for name in order
        }
        return pd.DataFrame(parts, frame.index, copy=False)

    def _inputs(self, frame: pd.DataFrame, touched: set[str]) -> FloatArray:
        """Return the columns that pass the filters. Those no step touches need not be there."""
        names = [self.fitted.inputs[position] for position in self.fitted.selected]
        numeric = set(numeric_names(frame))
        if unusable := [name for name in names if name in touched and name not in numeric]:
            absent = [name for name in unusable if name not in frame.columns]
            blank = [] if absent else [name for name in unusable if frame[name].isna().all()]
            if blank != unusable:
                fault = (
                    f"lacks {quote_list(absent)}"
                    if absent
                    else f"has others in {quote_list(unusable)}"
                )
                raise InputError(
                    f"`newdata` must have numbers in the columns that preProcess transforms, but "
                    f"it {fault}. Its columns are {quote_list(frame.columns)}."
                )
        if not numeric.issuperset(names):
            frame = frame[[name for name in names if name in numeric]].reindex(columns=names)
        return as_matrix(frame, names)

    def _learnt(self, kind: type[Any], field: str) -> tuple[Any, list[str]] | None:
        """Return a field of the stage of this kind that has it, and that stage's columns."""
        for placed in self.fitted.stages:
            if isinstance(placed.stage, kind) and getattr(placed.stage, field) is not None:
                return getattr(placed.stage, field), list(placed.names)
        return None

    def _by_column(self, kind: type[Any], field: str) -> pd.Series | None:
        found = self._learnt(kind, field)
        return None if found is None else pd.Series(*found, copy=True)

    @property
    def method(self) -> dict[str, list[str]]:
        """The columns that each step acts on, and those under "ignore" and "remove"."""
        method = {step: list(names) for step, names in self.fitted.method.items()}
        return method | {"ignore": list(self.ignored)}

    @property
    def dim(self) -> tuple[int, int]:
        """The numbers of complete training rows and of columns that `method` mentions."""
        return self.fitted.n_complete, len(set().union(*self.method.values()))

    @property
    def mean(self) -> pd.Series | None:
        """What "center" subtracts."""
        return self._by_column(Standardise, "mean")

    @property
    def std(self) -> pd.Series | None:
        """What "scale" divides by."""
        return self._by_column(Standardise, "std")

    @property
    def median(self) -> pd.Series | None:
        """What "medianImpute" fills in, on the scale of the steps before it."""
        return self._by_column(MedianImpute, "median")

    @property
    def lambdas(self) -> pd.DataFrame | None:
        """The powers, in a column "BoxCox" or "YeoJohnson" or both; NaN where there is none."""
        found = {kind.__name__: self._by_column(kind, "lambdas") for kind in (BoxCox, YeoJohnson)}
        powers = {step: values for step, values in found.items() if values is not None}
        return pd.DataFrame(powers).dropna(how="all") if powers else None

    @property
    def ranges(self) -> pd.DataFrame | None:
        """The "min" and "max" of each column that "range" rescales."""
        if found := self._learnt(Rescale, "ranges"):
            table = pd.DataFrame(found[0], ["min", "max"], found[1], copy=True)
            return table[self.method.get("range", [])]
        return None

    @property
    def rotation(self) -> pd.DataFrame | None:
        """The loadings, with one column per principal component."""
        if found := self._learnt(Rotate, "rotation"):
            return pd.DataFrame(*found, list(self.fitted.components), copy=True)
        return None

    @property
    def numComp(self) -> int | None:
        """The number of principal components."""
        return len(self.fitted.components) or None

    @property
    def data(self) -> pd.DataFrame | None:
        """The complete, transformed training rows among which "knnImpute" finds neighbours."""
        found = self._learnt(NeighbourImpute, "donors")
        return pd.DataFrame(found[0], columns=found[1], copy=True) if found else None

    def __str__(self) -> str:
        steps, method = self.fitted.steps, self.method
        labels = {step: steps.label(step) for step in method}
        labels |= {"ignore": "ignored", "remove": "removed"}
        labels["knnImpute"] = f"{steps.k} {steps.label('knnImpute')}"
        lines = [
            "Created from {} samples and {} variables".format(*self.dim),
            "",
            "Pre-processing:",
        ]
        lines += [f"  - {labels[s]} ({len(method[s])})" for s in sorted(method, key=str.lower)]
        lines.append("")
        if (lambdas := self.lambdas) is not None:
            for step in filter(method.__contains__, lambdas.columns):
                lines.append(f"Lambda estimates for {labels[step]}:")
                lines += _lambda_lines(lambdas[step].dropna().to_numpy())
        if self.numComp:
            count = f"{self.numComp} component{'s' if self.numComp > 1 else ''}"
            share = f"to capture {100 * steps.thresh:.7g} percent of the variance"
            lines.append(
                f"PCA used {count} as specified" if steps.pcaComp else f"PCA needed {count} {share}"
            )
        return "\n".join(lines).rstrip()


def _lambda_lines(lambdas: FloatArray) -> list[str]:
    """List a few lambdas, or give R's `summary` of many."""
    if len(lambdas) <= _MOST_LAMBDAS_LISTED:
        return [", ".join(as_character(round(power, 2)) for power in lambdas.tolist())]
    summary = np.insert(quantile(lambdas, [0, 0.25, 0.5, 0.75, 1]), 3, lambdas.mean())
    cells = format_numbers(summary.round(7), digits=4)
    headers = ["Min.", "1st Qu.", "Median", "Mean", "3rd Qu.", "Max."]
    return [*map(str.rstrip, named_vector(headers, cells).split("\n")), ""]
