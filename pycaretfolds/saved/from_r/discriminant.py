"""A saved lda or qda."""

import numpy as np

from pycaretfolds.models.discriminant.lda import LdaFit
from pycaretfolds.models.discriminant.qda import QdaFit
from pycaretfolds.models.protocol import Sample
from pycaretfolds.saved.from_r.converted import Converted
from pycaretfolds.saved.from_r.parts import Part


def convert(model: Part, sample: Sample) -> Converted:
    """Convert the fit. R lists only the classes that had rows."""
    seen, width = [sample.classes.index(name) for name in model["prior"].names], len(sample.names)
    counts, priors = np.zeros(len(sample.classes), np.intp), np.zeros(len(sample.classes))
    counts[seen], priors[seen] = model["counts"].integers(), model["prior"].numbers()
    means = model["means"].numbers(len(seen), width)
    if "qda" in model.classes:
        scalings = model["scaling"].numbers(width, width, len(seen)).transpose(2, 0, 1)
        return Converted(QdaFit(counts, priors, means, scalings, model["ldet"].numbers(len(seen))))
    # R drops the sphering, which only leave-one-out needs. The discriminants are part of it.
    scaling = model["scaling"].numbers(width, -1)
    return Converted(LdaFit(counts, priors, means, scaling, scaling, model["svd"].numbers()))
