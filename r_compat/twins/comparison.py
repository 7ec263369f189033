"""caret's `resamples`, with its summary and differences, run in R."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

import pycaretfolds
from pycaretfolds.core.arguments import argument_error, one_of, public
from pycaretfolds.core.errors import InputError
from pycaretfolds.training.comparison import Differences, Resamples, ResamplesSummary
from pycaretfolds.training.kfold_lm.result import KFoldLM
from pycaretfolds.training.rfe.result import RFE
from pycaretfolds.training.train.result import Train
from r_compat.objects import RObject
from r_compat.twins.inputs import matrix_table
from r_compat.twins.settings import run
from r_compat.twins.signatures import signed_like

Metrics = str | Sequence[str] | None


@dataclass(frozen=True, eq=False, repr=False)
class RResamples(Resamples):
    """``Resamples`` whose ``summary`` and ``diff`` are R's."""

    _object: RObject

    @public
    def summary(self, metric: Metrics = None) -> ResamplesSummary:
        """Run caret's ``summary``."""
        numbers = self._numbers(metric)
        found = run("score_summaries", found=self._object, metrics=list(numbers.values()))
        tables = [matrix_table(cells, list(self.models)) for cells in found]
        return ResamplesSummary(dict(zip(numbers, tables, strict=True)), len(self.values))

    @signed_like(Resamples.diff)
    def diff(self, models: Sequence[str] | None, metric: Metrics, **given: Any) -> Differences:
        """Run caret's ``diff``, with any adjustment that R's ``p.adjust`` has."""
        models, metric = self._compared(models, metric)
        numbers, pairs = self._numbers(metric), list(itertools.combinations(models, 2))
        found = run(
            "paired_tests",
            found=self._object,
            metrics=list(numbers.values()),
            models=[self.models.index(name) + 1 for name in models],
            **given,
        )
        rows, columns = pd.Index(self.values["Resample"]), [".diff.".join(pair) for pair in pairs]
        difs = [pd.DataFrame(cells, rows, columns) for cells in found["difs"]]
        keys = [(name, *pair) for name in numbers for pair in pairs]
        tested = pd.DataFrame(keys, columns=["metric", "model1", "model2"])
        return Differences(
            models,
            dict(zip(numbers, difs, strict=True)),
            tested.join(pd.concat(found["tests"], ignore_index=True)),
            given["adjustment"],
            float(found["confLevel"][0]),
        )

    def _numbers(self, metric: Metrics) -> dict[str, int]:
        names = [metric] if isinstance(metric, str) else metric or self.metrics
        return {
            name: self.metrics.index(one_of("metric", name, self.metrics)) + 1 for name in names
        }


@public
def resamples(
    x: Mapping[str, Train | KFoldLM | RFE] | Sequence[Train | KFoldLM | RFE],
    modelNames: Sequence[str] | None = None,
) -> Resamples:
    """Run caret's ``resamples`` on the scores of models fitted in either language.

    Like caret's, it does not check that the models were fitted on the same rows.
    """
    if not isinstance(x, Mapping | list | tuple) or len(x) < 2:
        raise argument_error("x", "two or more models, in a dict or list", x)
    named = x if isinstance(x, Mapping) else {f"Model{n}": fit for n, fit in enumerate(x, 1)}
    names = tuple(map(str, modelNames or named))
    if not len(names) == len(set(names)) == len(named):
        raise argument_error("modelNames", "one distinct name per model", modelNames)
    tables = [_chosen_scores(name, fit) for name, fit in zip(names, named.values(), strict=True)]
    if len(set(map(len, tables))) > 1:
        raise InputError("The models must have the same number of resamples, but they do not.")
    found = run("collected", tables=tables, labels=list(tables[0].index))
    metrics = tuple(found["metrics"])
    values = pd.DataFrame(found["values"], columns=[f"{a}~{b}" for a in names for b in metrics])
    values.insert(0, "Resample", list(found["resamples"]))
    return RResamples(values, names, metrics, found["object"])


@signed_like(pycaretfolds.modelCor)
def modelCor(x: Resamples, metric: str | None, use: str, method: str) -> pd.DataFrame:
    """Run caret's ``modelCor``."""
    if not isinstance(x, RResamples):
        raise argument_error("x", "a result of r_compat.resamples", type(x).__name__)
    number = next(iter(x._numbers(metric).values()))
    cells = run("score_correlations", found=x._object, metric=number, use=use, method=method)
    return pd.DataFrame(cells, list(x.models), list(x.models))


def _chosen_scores(name: str, fit: object) -> pd.DataFrame:
    if isinstance(fit, KFoldLM):
        return fit.resample.set_index("Resample")[list(fit.HELD_OUT)]
    if not isinstance(fit, Train | RFE) or fit.resample is None:
        raise InputError(
            f"{name!r} must be a result of train, kfoldLM or rfe with scores per resample."
        )
    chosen = fit.bestTune if isinstance(fit, Train) else pd.DataFrame({"Variables": [fit.optsize]})
    shared = chosen.columns.intersection(fit.resample.columns)
    table = fit.resample.merge(chosen[shared]) if len(shared) else fit.resample
    return table.set_index("Resample")[list(fit.perfNames)]
