"""Comparing models on the same resamples."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core import special
from pycaretfolds.core.arguments import argument_error, number, one_of, public
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.printable import Printable
from pycaretfolds.rbase.collation import text_order
from pycaretfolds.rbase.formatting import format_numbers, format_p_values, format_table
from pycaretfolds.rbase.printing import matrix_blocks
from pycaretfolds.rbase.vector_summary import STATISTICS, vector_summary
from pycaretfolds.resampling.folds import Folds
from pycaretfolds.training.kfold_lm.result import KFoldLM
from pycaretfolds.training.rfe.result import RFE
from pycaretfolds.training.train.result import Train


@dataclass(frozen=True, eq=False, repr=False)
class ResamplesSummary(Printable):
    """``statistics[metric]`` has one row per model: its quartiles, mean and count of NA."""

    statistics: dict[str, pd.DataFrame]
    n_resamples: int

    def __str__(self) -> str:
        models = next(iter(self.statistics.values())).index.tolist()
        parts = [f"Models: {', '.join(models)}\nNumber of resamples: {self.n_resamples}"]
        for metric, table in self.statistics.items():
            cells = {name: format_numbers(table[name]) for name in table.columns}
            parts.append(f"{metric}\n{format_table(cells, models)}")
        return "\n\n".join(parts)


@dataclass(frozen=True, eq=False, repr=False)
class Differences(Printable):
    """Paired t-tests between models.

    ``difs[metric]`` has each resample's difference, one column per pair. ``statistics`` has one
    row per metric and pair: ``model1`` less ``model2`` as ``estimate``, its interval from
    ``lower`` to ``upper``, ``t``, ``df``, ``p_value`` and ``p_adjusted``.
    """

    models: tuple[str, ...]
    difs: dict[str, pd.DataFrame]
    statistics: pd.DataFrame
    adjustment: str
    confLevel: float

    def summary(self) -> "Differences":
        """Return this object, which already prints as caret's summary of differences."""
        return self

    @property
    def table(self) -> dict[str, pd.DataFrame]:
        """Each metric's estimates above the diagonal, and adjusted p-values below it."""
        above = np.triu_indices(len(self.models), 1)
        tables = {}
        for metric, tests in self.statistics.groupby("metric", sort=False):
            cells = np.full((len(self.models),) * 2, np.nan)
            cells[above], cells.T[above] = tests["estimate"], tests["p_adjusted"]
            tables[str(metric)] = pd.DataFrame(cells, list(self.models), list(self.models))
        return tables

    def __str__(self) -> str:
        parts = [
            (f"p-value adjustment: {self.adjustment}\n" if self.adjustment != "none" else "")
            + "Upper diagonal: estimates of the difference\n"
            "Lower diagonal: p-value for H0: difference = 0"
        ]
        above = np.triu_indices(len(self.models), 1)
        for metric, table in self.table.items():
            cells, values = np.full(table.shape, "", object), table.to_numpy()
            estimates = format_numbers(values[above], 4)
            cells[above] = [text.rjust(max(map(len, estimates))) for text in estimates]
            cells.T[above] = format_p_values(values.T[above].tolist())
            columns = []
            for name, texts in zip(self.models, cells.T.tolist(), strict=True):
                width = max(map(len, [name, *texts]))  # R aligns text on the left
                columns.append((name.ljust(width), [text.ljust(width) for text in texts]))
            lines = "\n".join([metric, *matrix_blocks(self.models, columns)]).split("\n")
            parts.append("\n".join(map(str.rstrip, lines)))
        return "\n\n".join(parts)


@dataclass(frozen=True, eq=False, repr=False)
class Resamples(Printable):
    """Several models' scores. ``values`` has ``Resample`` and a column per ``model~metric``.

    ``unpaired`` lists the pairs of models whose resamples differ.
    """

    values: pd.DataFrame
    models: tuple[str, ...]
    metrics: tuple[str, ...]
    unpaired: tuple[tuple[str, str], ...] = field(default=(), kw_only=True)

    def scores(self, metric: str) -> pd.DataFrame:
        """Return one metric, with a row per resample and a column per model."""
        one_of("metric", metric, self.metrics)
        columns = {model: self.values[f"{model}~{metric}"].to_numpy() for model in self.models}
        return pd.DataFrame(columns, pd.Index(self.values["Resample"]))

    @public
    def summary(self, metric: str | Sequence[str] | None = None) -> ResamplesSummary:
        """Summarise each model's scores over the resamples."""
        statistics = {
            name: pd.DataFrame(
                [vector_summary(scores) for scores in self.scores(name).to_numpy().T],
                list(self.models),
                list(STATISTICS),
            )
            for name in self._chosen(metric)
        }
        return ResamplesSummary(statistics, len(self.values))

    @public
    def diff(
        self,
        models: Sequence[str] | None = None,
        metric: str | Sequence[str] | None = None,
        *,
        confLevel: float = 0.95,
        adjustment: str = "bonferroni",
    ) -> Differences:
        """Test each pair of ``models``, by default all, with a paired t-test, as caret does.

        Resamples share training rows, so these p-values are optimistic, in caret too.
        ``adjustment`` is "bonferroni", which also widens the intervals, or "none".
        """
        models, metric = self._compared(models, metric)
        pairs = list(itertools.combinations(models, 2))
        self.reject_unpaired(models)
        many = (
            len(pairs) if one_of("adjustment", adjustment, ("bonferroni", "none")) != "none" else 1
        )
        level = 1 - (1 - number("confLevel", confLevel, 0, 1)) / many
        difs, tests = {}, []
        for name in self._chosen(metric):
            scores = self.scores(name)
            difs[name] = pd.DataFrame({f"{a}.diff.{b}": scores[a] - scores[b] for a, b in pairs})
            tests += [
                {"metric": name, "model1": a, "model2": b, **_t_test(scores[a] - scores[b], level)}
                for a, b in pairs
            ]
        statistics = pd.DataFrame(tests)
        statistics["p_adjusted"] = (statistics["p_value"] * many).clip(upper=1)
        return Differences(models, difs, statistics, adjustment, level)

    @public
    def intervals(self, metric: str, conf_level: float = 0.95) -> pd.DataFrame:
        """Return each model's mean as ``estimate``, and its t interval, as caret's dotplot draws.

        Resamples share training rows, so the intervals are too narrow, in caret too.
        """
        level, scores = number("conf_level", conf_level, 0, 1), self.scores(metric)
        tests = [_t_test(scores[model], level) for model in self.models]
        return pd.DataFrame(tests, list(self.models))[["estimate", "lower", "upper"]]

    def reject_unpaired(self, models: Sequence[str]) -> None:
        """Refuse to pair the scores of these models, unless they share their resamples."""
        for a, b in itertools.combinations(models, 2):
            if (a, b) in self.unpaired:
                raise InputError(
                    f"{a!r} and {b!r} were fitted on different resamples, so they cannot be "
                    "paired. Use the same data, trControl and seed for each, or the same `index`."
                )

    def _compared(
        self, models: Sequence[str] | None, metric: str | Sequence[str] | None
    ) -> tuple[tuple[str, ...], str | Sequence[str] | None]:
        """Put `diff`'s models in this order. One name cannot be compared, so it is a metric."""
        if models is None or (isinstance(models, str) and metric is None):
            return self.models, models or metric
        if isinstance(models, str) or len(set(models)) < 2:
            raise argument_error("models", "two or more names", models)
        chosen = {one_of("models", name, self.models) for name in models}
        return tuple(name for name in self.models if name in chosen), metric

    def _chosen(self, metric: str | Sequence[str] | None) -> Sequence[str]:
        return self.metrics if metric is None else [metric] if isinstance(metric, str) else metric

    def __str__(self) -> str:
        return (
            f"Models: {', '.join(self.models)}\nNumber of resamples: {len(self.values)}\n"
            f"Performance metrics: {', '.join(self.metrics)}"
        )


def _t_test(differences: pd.Series, level: float) -> dict[str, float]:
    mean, df = np.float64(differences.mean()), differences.count() - 1
    error = np.float64(differences.std()) / np.sqrt(max(df + 1, 1))
    with np.errstate(all="ignore"):  # identical models differ by 0 / 0
        t, reach = mean / error, special.stdtrit(df, (1 + level) / 2) * error
    interval = {"lower": mean - reach, "upper": mean + reach}
    return {
        "estimate": mean,
        **interval,
        "t": t,
        "df": df,
        "p_value": 2 * special.stdtr(df, -abs(t)),
    }


@public
def resamples(
    x: Mapping[str, Train | KFoldLM | RFE] | Sequence[Train | KFoldLM | RFE],
    modelNames: Sequence[str] | None = None,
) -> Resamples:
    """Collect the scores of models with equally many resamples.

    For ``diff``, give each ``train`` call the same seed, or the same ``index``. Unlike caret's,
    ``diff`` refuses models whose resamples differ, since their scores are not paired.

    Parameters
    ----------
    x : dict or list
        Results of ``train``, ``kfoldLM`` or ``rfe``. A dict names them.
    modelNames : list of str, optional
        Their names.

    Examples
    --------
    >>> from pycaretfolds import kfoldLM
    >>> data = {"y": [1, 3, 2, 5, 4, 7, 6, 9], "x": range(8)}
    >>> fits = {form: kfoldLM(data, 2, form, seed=1) for form in ("y ~ x", "y ~ 1")}
    >>> resamples(fits).scores("RMSE").shape
    (2, 2)
    """
    if not isinstance(x, Mapping | list | tuple) or len(x) < 2:
        raise argument_error("x", "a dict or list of two or more models", x)
    fits = list(x.values() if isinstance(x, Mapping) else x)
    default = x if isinstance(x, Mapping) else (f"Model{n + 1}" for n in range(len(fits)))
    names = tuple(map(str, default if modelNames is None else modelNames))
    if len(set(names)) != len(fits) or len(names) != len(fits):
        raise argument_error("modelNames", f"{len(fits)} distinct names", modelNames)
    folds, tables = zip(*map(_scores_of, names, fits), strict=True)
    for name, other in zip(names[1:], folds[1:], strict=True):
        if len(other) != len(folds[0]):
            raise InputError(
                f"The models must have equally many resamples, but {names[0]!r} has "
                f"{len(folds[0])} and {name!r} has {len(other)}. Use one trControl for all."
            )
    pairs = itertools.combinations(zip(names, folds, strict=True), 2)
    unpaired = tuple((a, b) for (a, one), (b, other) in pairs if not other.has_splits_of(one))
    shared = [metric for metric in tables[0] if all(metric in table for table in tables)]
    if not shared:
        raise InputError("The models have no metric in common. Use one summaryFunction for all.")
    metrics = tuple(shared[position] for position in text_order(shared))
    columns = {
        f"{name}~{metric}": table[metric].to_numpy()
        for name, table in zip(names, tables, strict=True)
        for metric in metrics
    }
    values = pd.DataFrame({"Resample": folds[0].names, **columns})
    values = values.iloc[text_order(folds[0].names)].reset_index(drop=True)  # as caret lists them
    return Resamples(values, names, metrics, unpaired=unpaired)


@public
def modelCor(
    x: Resamples, metric: str | None = None, *, use: str = "everything", method: str = "pearson"
) -> pd.DataFrame:
    """Correlate the models' scores over the resamples, which they must share.

    Parameters
    ----------
    x : result of ``resamples``
    metric : str, optional
        By default the first in alphabetical order, as in caret: MAE rather than RMSE.
    use : {"everything", "complete.obs", "pairwise.complete.obs"}
        By default, a model with a missing score has no correlations.
    method : {"pearson", "spearman", "kendall"}

    Examples
    --------
    >>> from pycaretfolds import kfoldLM
    >>> data = {"y": [1, 3, 2, 5, 4, 7, 6, 9], "x": range(8)}
    >>> fits = {form: kfoldLM(data, 3, form, seed=1) for form in ("y ~ x", "y ~ I(x^2)")}
    >>> modelCor(resamples(fits)).shape
    (2, 2)
    """
    if not isinstance(x, Resamples):
        raise argument_error("x", "a result of resamples", x)
    x.reject_unpaired(x.models)
    scores = x.scores(x.metrics[0] if metric is None else metric)
    one_of("use", use, ("everything", "complete.obs", "pairwise.complete.obs"))
    measure: Any = one_of("method", method, ("pearson", "spearman", "kendall"))
    if use == "complete.obs":
        scores = scores.dropna()
    cells = scores.corr(measure, len(scores) if use == "everything" else 2).to_numpy(copy=True)
    is_defined = scores.nunique() > 1 if use == "pairwise.complete.obs" else len(scores) > 1
    np.fill_diagonal(cells, np.where(is_defined, 1, np.nan))
    return pd.DataFrame(cells, scores.columns, scores.columns)


def _scores_of(name: str, fit: object) -> tuple[Folds, pd.DataFrame]:
    if isinstance(fit, KFoldLM):
        return fit.folds, fit.resample[list(fit.HELD_OUT)]
    if not isinstance(fit, Train | RFE):
        raise argument_error(f"x[{name!r}]", "a result of train, kfoldLM or rfe", fit)
    if fit.resample is None:
        raise InputError(
            f'{name!r} has no scores per resample: LOOCV, method="none" and returnResamp="none" '
            "keep none. Train it with another scheme."
        )
    return fit.control.index, fit.chosen_rows(fit.resample)[list(fit.perfNames)]
