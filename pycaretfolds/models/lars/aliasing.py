"""What can be trusted of R's path when some predictors determine others.

Once the path reaches least squares, elasticnet goes on to try the predictors that are left, and
rounding decides whether it notices that they add nothing. If it does not, it moves the slopes
along the dependency. That lengthens the path, and so shifts every fraction of it, but the end
still gives the same predictions for rows that keep the dependency. A copy of a predictor is
tried as soon as its original, and then spoils the end too.
"""

from dataclasses import dataclass

import numpy as np

from pycaretfolds.core.arrays import BoolArray, FloatArray

#: Singular values under this share of the largest come from a dependency, exact or nearly so.
_DEPENDENT = 1e-6
#: Under this share it is exact, so that moving along it changes no prediction.
_EXACT = 1e-10

CAUSE = (
    "Some predictors determine others on these rows, as with a copy, a sum, or fewer distinct rows "
    "than columns. Without a ridge penalty, rounding then decides where R's path goes. Drop the "
    'columns that findLinearCombos names, or use "enet" or "ridge" with `lambda` above 0, or '
    '"glmnet".'
)


@dataclass(frozen=True, eq=False)
class Aliasing:
    """The orthonormal rows of `span` cover the rows for which the path's end can be trusted.

    They apply to centred predictors over their `lengths`. There are none if the end is spoilt.
    """

    span: FloatArray
    lengths: FloatArray

    def spoils(self, fractions: FloatArray) -> BoolArray:
        """Flag the fractions at which no prediction can be trusted."""
        return (fractions > 0) & ((fractions < 1) | (len(self.span) == 0))

    def covers(self, centred: FloatArray) -> BoolArray:
        """Flag the rows that keep every dependency of the training rows."""
        rows = centred / self.lengths
        outside = np.linalg.norm(rows - rows @ self.span.T @ self.span, axis=1)
        return np.asarray(outside <= _EXACT * (1 + np.linalg.norm(rows, axis=1)))


def aliasing_of(columns: FloatArray, has_copies: bool) -> Aliasing | None:
    """Describe the dependencies among `columns`, a centred predictor in each row, if any."""
    lengths = np.linalg.norm(columns, axis=1)
    lengths[lengths == 0] = 1
    _, values, directions = np.linalg.svd(columns.T / lengths, full_matrices=False)
    rank = int(np.count_nonzero(values > _DEPENDENT * values[0]))
    if rank == len(columns):
        return None
    is_spoilt = has_copies or bool((values[rank:] > _EXACT * values[0]).any())
    return Aliasing(directions[: 0 if is_spoilt else rank], lengths)
