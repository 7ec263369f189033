"""A saved pls or pcr fit."""

import math

import numpy as np

from pycaretfolds.models.compact import column_norms
from pycaretfolds.models.components.extraction import Components
from pycaretfolds.models.components.fitted import ComponentFit
from pycaretfolds.models.protocol import Sample
from pycaretfolds.saved.from_r.converted import Converted
from pycaretfolds.saved.from_r.parts import Part, check_supported


def convert(model: Part, sample: Sample) -> Converted:
    """Convert the components."""
    if sample.classes:
        check_supported("`probMethod`", model["probMethod"].one, ["softmax"])
    count, width, outcomes = int(model["ncomp"].one), len(sample.names), len(sample.classes) or 1
    components = Components(
        model["projection"].numbers(width, count).T,
        model["loadings"].numbers(width, count).T,
        model["Yloadings"].numbers(outcomes, count).T,
        column_norms(model["scores"].numbers(-1, count)),
    )
    scale = model["scale"].numbers(width) if model["scale"] else np.ones(width)
    y_means = model["Ymeans"].numbers(outcomes)
    gains = (components.y_loadings * components.sizes[:, None]) ** 2
    # Without centring, the first component is not credited with the outcome's mean.
    y = (model["fitted.values"].numbers() + model["residuals"].numbers())[:, :, 0]
    gains[0] -= len(y) * (y.mean(axis=0) - y_means) ** 2
    fit = ComponentFit(
        "pcr" if model["method"].one == "svdpc" else "pls",
        np.array([count]),
        model["Xmeans"].numbers(width) * scale,
        y_means,
        scale,
        components,
        gains,
        math.sqrt(model["Xtotvar"].one),
    )
    return Converted(fit, final_model=fit.final_model(sample))
