"""caret's preprocessing on bare arrays, as `train` fits it on each training fold."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pycaretfolds.core.arguments import one_of, reject_unknown
from pycaretfolds.core.arrays import FloatArray, IntArray


@dataclass(frozen=True, eq=False)
class FittedSteps:
    """What the steps learnt."""

    names: tuple[str, ...]
    kept: IntArray | None
    mean: FloatArray | None
    std: FloatArray | None

    def apply(self, x: FloatArray) -> FloatArray:
        """Transform rows laid out as the training rows were."""
        x = x if self.mean is None else x - self.mean
        return x if self.std is None else x / self.std

    def describe(self) -> str:
        """Return the line that a trained model prints."""
        done = {"centered": self.mean, "scaled": self.std}
        return ", ".join(f"{word} ({len(v)})" for word, v in done.items() if v is not None)


@dataclass(frozen=True)
class Steps:
    """The steps asked for."""

    methods: tuple[str, ...]

    @property
    def imputes(self) -> bool:
        """Say whether missing values are filled in."""
        return False

    def fit(self, x: FloatArray, names: tuple[str, ...]) -> FittedSteps:
        """Learn the steps from training rows."""
        mean = np.nanmean(x, axis=0) if "center" in self.methods else None
        std = np.nanstd(x, axis=0, ddof=1) if "scale" in self.methods else None
        std = None if std is None else np.where(std > 0, std, 1.0)
        return FittedSteps(names, np.arange(len(names)), mean, std)


def steps_from(method: Any, **options: Any) -> Steps:
    """Check a step's name, or a list of names, and their options."""
    reject_unknown("preProcess", options, ())
    names = [method] if isinstance(method, str) else method
    return Steps(tuple(one_of("method", name, ("center", "scale")) for name in names))
