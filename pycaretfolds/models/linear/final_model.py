"""What `train`'s lm and glm share: the origin of their `finalModel`, and their importance."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.models.data.readers import reader_of
from pycaretfolds.models.protocol import Sample, Source
from pycaretfolds.stats.estimates import Estimate
from pycaretfolds.stats.observations import with_intercept
from pycaretfolds.stats.origin import ModelCall, Origin, TermColumns


@dataclass(frozen=True, eq=False)
class _SourceReader:
    source: Source
    intercept: bool

    @property
    def variables(self) -> Sequence[str]:
        return () if self.source.reader is None else self.source.variables

    def read(self, table: pd.DataFrame) -> tuple[FloatArray, None]:
        return with_intercept(reader_of(self.source).read(table)[0], self.intercept), None


def origin_of(
    sample: Sample, function: str, intercept: bool, options: Mapping[str, object]
) -> Origin:
    """As in caret, each column is a term of its own, except the dummies of a factor in `x`."""
    source = sample.source
    assert source is not None
    terms, first = [], int(intercept)
    for label, names in itertools.groupby(
        sample.names, lambda name: source.factor_of.get(name, name)
    ):
        terms.append(TermColumns((label,), range(first, first + len(list(names)))))
        first = terms[-1].columns.stop
    formula = (
        source.formula if intercept or source.formula.endswith("- 1") else f"{source.formula} - 1"
    )
    weighted = {} if sample.weights is None else {"weights": "weights"}
    call = ModelCall(function, formula, {**options, "data": None, **weighted})
    assert sample.labels is not None
    return Origin(call, source.response, terms, _SourceReader(source, intercept), sample.labels)


@np.errstate(all="ignore")
def statistic_sizes(estimate: Estimate) -> pd.DataFrame:
    """caret's importance: the size of each predictor's t or z statistic."""
    sizes = np.abs(estimate.kept_coefficients / estimate.standard_errors)
    return pd.DataFrame({"Overall": sizes}, estimate.kept_names).iloc[
        int(estimate.rows.intercept) :
    ]
