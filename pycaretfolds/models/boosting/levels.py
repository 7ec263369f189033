"""gbm's view of a factor: it has only the levels of the training rows, and others are missing."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.models.protocol import Sample
from pycaretfolds.preprocess.columns import known


@dataclass(frozen=True, eq=False)
class LevelCoding:
    """`seen` has the codes that training rows have, for each factor that lacks some of its own."""

    seen: Mapping[int, FloatArray]

    @classmethod
    def learn(cls, sample: Sample) -> "LevelCoding":
        levels = {**(sample.factors or {}), **(sample.ordered or {})}
        seen = {column: np.unique(known(sample.x[:, column])) for column in levels}
        return cls({at: codes for at, codes in seen.items() if len(codes) < len(levels[at])})

    def apply(self, x: FloatArray) -> FloatArray:
        """Number the seen levels from 0, and turn the others into gaps."""
        x = x.copy() if self.seen else x
        for column, codes in self.seen.items():
            values = x[:, column]
            x[:, column] = np.where(np.isin(values, codes), codes.searchsorted(values), np.nan)
        return x

    def apply_to(self, sample: Sample) -> Sample:
        factors = dict(sample.factors or {})
        for column in factors.keys() & self.seen.keys():
            factors[column] = tuple(factors[column][int(code)] for code in self.seen[column])
        return replace(sample, x=self.apply(sample.x), factors=factors)
