"""Levels that held-out rows have and training rows lack."""

from collections.abc import Mapping

import numpy as np

from pycaretfolds.core.arrays import IntArray
from pycaretfolds.core.errors import quote_list
from pycaretfolds.rbase.factor import Factor

AS_OTHER_LEVEL = "Its rows are predicted as those of another level, as caret's are."


def unseen_levels(factors: Mapping[str, Factor], train: IntArray, test: IntArray) -> list[str]:
    """Return a sentence for each factor that has such levels."""
    found = []
    for name, factor in factors.items():
        unseen = np.zeros(len(factor.levels) + 1, bool)
        unseen[factor.codes[test]] = True
        unseen[factor.codes[train]] = False
        if unseen[:-1].any():
            levels = quote_list(factor.levels[code] for code in np.flatnonzero(unseen[:-1]))
            found.append(f"The training rows lack level {levels} of {name!r}.")
    return found
