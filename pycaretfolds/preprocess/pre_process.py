"""`preProcess`: the steps of `pipeline`, for tables with named columns of any type."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import flag, public
from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.errors import InputError, listing, warn
from pycaretfolds.core.printable import Printable
from pycaretfolds.core.tables import as_frame, snapshot
from pycaretfolds.preprocess.columns import as_matrix, numeric_names
from pycaretfolds.preprocess.impute import MedianImpute, NeighbourImpute
from pycaretfolds.preprocess.linear import Rescale, Rotate, Standardise
from pycaretfolds.preprocess.pipeline import FittedSteps, steps_from
from pycaretfolds.preprocess.power import BoxCox, YeoJohnson
from pycaretfolds.rbase.bins import quantile
from pycaretfolds.rbase.spelling import as_character, format_numbers

_MOST_LAMBDAS_LISTED = 10


@public
def preProcess(
    x: Any,
    method: str | Sequence[str] = ("center", "scale"),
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
    method : str or list of str, default ("center", "scale")
        Steps, which always run in this order: "zv", "nzv", "corr", "BoxCox", "YeoJohnson",
        "center" and "scale" or "range", "knnImpute" or "medianImpute", "pca". Without "range",
        "knnImpute" and "pca" also centre and scale.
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
    steps = steps_from(
        method,
        thresh=thresh,
        pcaComp=pcaComp,
        na_remove=na_remove,
        k=k,
        knnSummary=knnSummary,
        fudge=fudge,
        numUnique=numUnique,
        freqCut=freqCut,
        uniqueCut=uniqueCut,
        cutoff=cutoff,
        rangeBounds=rangeBounds,
    )
    narrate = flag("verbose", verbose)
    frame = as_frame(x, "x")
    names = numeric_names(frame)
    numeric = set(names)
    ignored = tuple(name for name in frame.columns.tolist() if name not in numeric)
    if outcome is not None:
        warn("`outcome` is ignored, since none of the steps uses it.")
    if not names:
        warn("`x` has no numeric columns, so preProcess has nothing to do.")
    complete = frame[list(ignored)].notna().to_numpy().all(axis=1) if ignored else None
    if complete is not None and complete.all():
        complete = None
    result = PreProcess(steps.fit(as_matrix(frame, names), names, complete), ignored)
    if narrate:
        for step, acted_on in result.method.items():
            print(f"{step}: {listing(acted_on) or 'none'}")
    return result


@dataclass(frozen=True, eq=False, repr=False)
class PreProcess(Printable):
    """What `preProcess` learnt. A field is None when its step was not asked for."""

    fitted: FittedSteps
    ignored: tuple[str, ...] = ()

    @classmethod
    def from_fitted(cls, fitted: FittedSteps, ignored: Sequence[str] = ()) -> "PreProcess":
        """Wrap steps that were fitted on an array, beside any `ignored` non-numeric columns."""
        return cls(fitted, tuple(ignored))

    def predict(self, newdata: Any) -> pd.DataFrame:
        """Transform a table. Columns match by name, and those never seen pass through.

        Filtered columns are dropped. Principal components replace their inputs, at the end.
        """
        frame = as_frame(newdata, "newdata")
        method, labels = self.fitted.method, frame.columns.tolist()
        touched = {name for step, names in method.items() if step != "remove" for name in names}
        gone = {*method.get("remove", ()), *method.get("pca", ())}
        order = [name for name in labels if name not in gone]
        if not order and "pca" not in method:
            raise InputError("The filters removed every column of `newdata`. Loosen or drop them.")
        if not touched:
            return snapshot(frame[order])
        values = self.fitted.transform(self._inputs(frame, touched))
        result = pd.DataFrame(values, frame.index, pd.Index(self.fitted.names), copy=False)
        if "pca" in method:
            if taken := set(order).intersection(self.fitted.names):
                raise InputError(
                    f"`newdata` must not have columns named as the components, but it has "
                    f"{listing(sorted(taken))}. Rename them."
                )
            order, touched = [*order, *self.fitted.names], set(self.fitted.names)
        if len(touched) == len(order) and tuple(order) == self.fitted.names:
            return result
        parts = {
            name: result[name].array if name in touched else frame[name].array.copy()
            for name in order
        }
        return pd.DataFrame(parts, frame.index, copy=False)

    def _inputs(self, frame: pd.DataFrame, touched: set[str]) -> FloatArray:
        """Return the columns that pass the filters. Those no step touches need not be there."""
        names, numeric = self._selected, set(numeric_names(frame))
        if unusable := [name for name in names if name in touched and name not in numeric]:
            absent = [name for name in unusable if name not in frame.columns]
            blank = [] if absent else [name for name in unusable if frame[name].isna().all()]
            if blank != unusable:
                fault = (
                    f"lacks {listing(absent)}" if absent else f"has others in {listing(unusable)}"
                )
                raise InputError(
                    f"`newdata` must have numbers in the columns that preProcess transforms, but "
                    f"it {fault}. Its columns are {listing(frame.columns)}."
                )
        if not numeric.issuperset(names):
            frame = frame[[name for name in names if name in numeric]].reindex(columns=names)
        return as_matrix(frame, names)

    @property
    def _selected(self) -> list[str]:
        return [self.fitted.inputs[position] for position in self.fitted.selected]

    def _by_column(self, kind: type[Any], field: str) -> pd.Series | None:
        values = getattr(self.fitted.stage(kind), field, None)
        return None if values is None else pd.Series(values, self._selected, copy=True)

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
        if stage := self.fitted.stage(Rescale):
            table = pd.DataFrame(stage.ranges, ["min", "max"], self._selected, copy=True)
            return table.loc[:, ~stage.constant]
        return None

    @property
    def rotation(self) -> pd.DataFrame | None:
        """The loadings, with one column per principal component."""
        if stage := self.fitted.stage(Rotate):
            return pd.DataFrame(stage.rotation, self._selected, list(self.fitted.names), copy=True)
        return None

    @property
    def numComp(self) -> int | None:
        """The number of principal components."""
        return len(self.fitted.names) if "pca" in self.fitted.method else None

    @property
    def data(self) -> pd.DataFrame | None:
        """The complete, transformed training rows among which "knnImpute" finds neighbours."""
        stage = self.fitted.stage(NeighbourImpute)
        return pd.DataFrame(stage.donors, columns=self._selected, copy=True) if stage else None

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
            count = f"{self.numComp} component{'s' * (self.numComp > 1)}"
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
    width = max(map(len, cells + headers))
    return [*(" ".join(cell.rjust(width) for cell in row) for row in (headers, cells)), ""]
