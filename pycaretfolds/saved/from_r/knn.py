"""A saved `knn3` or `knnreg`."""

import numpy as np

from pycaretfolds.core.errors import InputError, quote_list
from pycaretfolds.models.knn.model import NeighbourFit
from pycaretfolds.models.protocol import Sample
from pycaretfolds.saved.from_r.converted import Converted
from pycaretfolds.saved.from_r.parts import Part, check_below, check_same


def convert(model: Part, sample: Sample) -> Converted:
    """Take the rows that R kept."""
    if options := model["theDots"].names:
        raise InputError(f"It has the option {quote_list(options)}, which is not supported.")
    outcome, k = model["learn"]["y"], model["k"].integers(1)
    check_same("classes", sample.classes, outcome.attribute("levels").values)
    y = outcome.integers(-1) - 1 if sample.classes else outcome.numbers(-1)
    if sample.classes:
        check_below(y, len(sample.classes))
    check_below(k - 1, np.inf)
    x = np.ascontiguousarray(model["learn"]["X"].numbers(len(y), len(sample.names)))
    if not np.isfinite(x).all():
        raise InputError("Its training rows have missing values, so R cannot predict either.")
    return Converted(NeighbourFit(x, y, sample.classes, k))
