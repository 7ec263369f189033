"""The bases of what direct calls return."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import pandas as pd

from pycaretfolds.core.errors import InputError
from pycaretfolds.core.printable import Printable
from pycaretfolds.core.tolerances import EXACT
from pycaretfolds.models.direct.schema import Schema


class DirectResult(Printable):
    """A result that prints as R's does, and says which of its parts `verify` is to compare."""

    #: How far its numbers may be from R's.
    tolerance: ClassVar[float] = EXACT

    @abstractmethod
    def verified_parts(self) -> Mapping[str, object]:
        """Return tables, vectors and numbers, under the names that the twin gives R's."""


@dataclass(frozen=True, eq=False, repr=False)
class DirectFit(DirectResult):
    """A model that was called directly, or the `finalModel` of that method in `train`.

    A subclass is a dataclass of plain data, with a `predict` that has R's arguments.
    """

    #: Whether it has answers for rows with missing predictors.
    predicts_gaps: ClassVar[bool] = False

    schema: Schema

    def verified_predictions(self) -> Sequence[Mapping[str, object]]:
        """List the options of `predict` under which `verify` compares its answers."""
        return [{}]

    def verified_importance(self) -> Mapping[str, object]:
        """Give the options of `varImp` under which `verify` compares it."""
        return {}

    def varImp(self, scale: bool = True) -> pd.DataFrame:
        """Return caret's importance of each predictor, for a model that has a measure."""
        raise InputError(
            f"varImp has no measure for a {type(self).__name__}, as in caret. Given a result of "
            "train, it ranks each predictor on its own."
        )

    def summary(self) -> "Self | DirectResult | pd.DataFrame":
        """Return R's summary. A model that has none is its own."""
        return self
