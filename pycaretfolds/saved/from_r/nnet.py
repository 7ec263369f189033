"""A saved `nnet` or `multinom`."""

from dataclasses import replace

import numpy as np

from pycaretfolds.core.errors import InputError
from pycaretfolds.models.nnet.fitted import MultinomFit, NetworkFit
from pycaretfolds.models.nnet.kernel import ENTROPY, LINEAR, LOGISTIC, SOFTMAX
from pycaretfolds.models.nnet.network import Layout, Network
from pycaretfolds.models.protocol import Sample
from pycaretfolds.saved.from_r.converted import Converted
from pycaretfolds.saved.from_r.parts import Part, check_same


def convert(model: Part, sample: Sample) -> Converted:
    """Convert the weights."""
    classes, width = sample.classes, len(sample.names)
    _, hidden, outputs = map(int, model["n"].values)
    weights, is_multinom = model["wts"].numbers(), "multinom" in model.classes
    check_same("columns", sample.names, model["coefnames"].values[is_multinom:])
    check_same("classes", classes, model["lev"].values)
    if outputs != (len(classes) if len(classes) > 2 else 1):
        raise InputError("Its training rows lacked a class, so R mislabels the others.")
    if is_multinom:  # R's intercept is an input, beside a bias that stays at zero
        weights = weights.reshape(outputs, width + 2)[:, 1:].ravel()
    layout = Layout(width, hidden, outputs, False, _output_kind(model))
    layout = replace(layout, skip=len(weights) != layout.weight_count)
    weights = weights.reshape(layout.weight_count)
    decay = np.resize(model["decay"].numbers(), len(weights))
    network = Network(layout, weights, decay, model["value"].one, not model["convergence"].one)
    kind = MultinomFit if is_multinom else NetworkFit
    return Converted(kind(network, classes, np.arange(len(classes))))


def _output_kind(model: Part) -> int:
    if model["softmax"].one:
        return SOFTMAX
    if model["entropy"].one:
        return ENTROPY
    return LINEAR if model["nsunits"].one < model["nunits"].one else LOGISTIC
