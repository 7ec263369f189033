"""The limit on the size of values that a model multiplies together."""

import numpy as np

from pycaretfolds.core.arrays import Array
from pycaretfolds.core.errors import InputError

_LARGEST_VALUE = 1e60  # partial least squares sums fourth powers


def reject_huge(values: Array) -> None:
    """Refuse values whose products would overflow. Missing ones pass."""
    high, low = (end.reduce(values, axis=None, initial=0) for end in (np.fmax, np.fmin))
    if (largest := max(high, -low)) > _LARGEST_VALUE:
        raise InputError(
            f"This method needs values under {_LARGEST_VALUE:g} in size, or their products "
            f"overflow, but one reaches {largest:g}. Rescale that column."
        )
