"""A saved support vector machine, of kernlab or of e1071."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.models.protocol import Sample
from pycaretfolds.models.svm.e1071 import LibsvmFit
from pycaretfolds.models.svm.kernel_functions import KernelFunction
from pycaretfolds.models.svm.kernlab import KernlabFit, check_probabilities
from pycaretfolds.models.svm.machines import Machine, Machines
from pycaretfolds.models.svm.scaling import Scaling
from pycaretfolds.saved.from_r.converted import Converted
from pycaretfolds.saved.from_r.parts import Part, check_same, check_supported

_KERNELS = {"vanillakernel": "linear", "rbfkernel": "radial", "polykernel": "polynomial"}
_LIBSVM_TYPES = ("C-classification", "nu-classification", "one-classification", "eps-regression")


def convert_kernlab(model: Part, sample: Sample) -> Converted:
    """Convert a `ksvm`, which has a list of each part for classes, and just one for numbers."""
    slot, classes, width = model.attribute, sample.classes, len(sample.names)
    check_supported("type", slot("type").one, ["C-svc" if classes else "eps-svr"])
    rows, weights, vectors = (
        list(slot(name)) if classes else [slot(name)] for name in ("alphaindex", "coef", "xmatrix")
    )
    if classes:
        check_same("classes", classes, slot("lev").values)
    if len(rows) != (math.comb(len(classes), 2) or 1):
        raise InputError("Its training rows lacked a class, so R mislabels the others.")
    described = zip(rows, weights, slot("b").values, slot("obj").values, strict=True)
    members = tuple(
        Machine(own.integers(-1) - 1, weight.numbers(len(own.values)), threshold, objective, 0)
        for own, weight, threshold, objective in described
    )
    support, first = np.unique(np.concatenate([one.rows for one in members]), return_index=True)
    points = np.vstack(
        [x.numbers(len(one.rows), width) for x, one in zip(vectors, members, strict=True)]
    )[first]
    lines = [(one["A"].one, one["B"].one) for one in slot("prob.model") if one["A"]]
    if lines:
        check_probabilities(classes)
    fit = KernlabFit(
        Machines(_kernel(slot("kernelf")), support, points, members),
        *_scalings(slot("scaling"), width),
        slot("param")["C"].numbers(1),
        slot("param")["epsilon"].one or 0.1,
        len(classes),
        np.arange(len(classes)),
        _sigmoids(lines, len(members)),
    )
    return Converted(fit)


def _kernel(saved: Part) -> KernelFunction:
    check_supported("kernel", saved.classes[0], list(_KERNELS))
    given = {name: part.one for name, part in saved.attribute("kpar").items().items()}
    if (degree := given.get("degree", 1)) % 1 or degree < 1:
        raise InputError(f"Its kernel has the degree {degree:g}, which is not a whole number.")
    scale = given.get("sigma", given.get("scale", 1.0))
    return KernelFunction(_KERNELS[saved.classes[0]], scale, given.get("offset", 0.0), int(degree))


def convert_libsvm(model: Part, sample: Sample) -> Converted:
    """Convert e1071's `svm`, whose support vectors are grouped by class."""
    classes, width = sample.classes, len(sample.names)
    kind = dict(enumerate(_LIBSVM_TYPES)).get(model["type"].one, "nu-regression")
    check_supported("type", kind, ["C-classification" if classes else "eps-regression"])
    check_same("classes", classes, model["levels"].values if classes else ())
    rows = model["index"].integers() - 1
    coefs, thresholds = model["coefs"].numbers(len(rows), -1), model["rho"].values
    members = [Machine(rows, coefs[:, 0], thresholds[0], math.nan, 0)]
    order: IntArray = np.arange(0)
    lines = []
    if classes:
        order = model["labels"].integers() - 1
        groups = np.split(np.arange(len(rows)), model["nSV"].integers(len(order)).cumsum()[:-1])
        pairs = itertools.combinations(range(len(order)), 2)
        members = [
            Machine(
                np.r_[rows[groups[i]], rows[groups[j]]],
                np.r_[coefs[groups[i], j - 1], coefs[groups[j], i]],
                threshold,
                math.nan,
                0,
            )
            for (i, j), threshold in zip(pairs, thresholds, strict=True)
        ]
        lines = list(zip(model["probA"].values, model["probB"].values, strict=True))
    points = model["SV"].numbers(len(rows), width)[np.argsort(rows)]
    function = KernelFunction("linear", model["gamma"].one)
    fit = LibsvmFit(
        Machines(function, np.sort(rows), points, tuple(members)),
        *_scalings(model, width),
        model["cost"].numbers(1),
        model["epsilon"].one,
        len(classes),
        order,
        _sigmoids(lines, len(members)),
    )
    return Converted(fit)


def _sigmoids(lines: Sequence[tuple[float, float]], pairs: int) -> FloatArray | None:
    return np.array(lines, float).reshape(1, pairs, 2) if lines else None


def _scalings(saved: Part, width: int) -> tuple[Scaling, Scaling]:
    """Return those of the columns and of the outcome."""
    of_x = of_y = Scaling()
    if moments := saved["x.scale"]:
        centre, spread, chosen = np.zeros(width), np.ones(width), saved["scaled"].numbers(width) > 0
        centre[chosen], spread[chosen] = (part.numbers() for part in _moments(moments))
        of_x = Scaling(centre, spread)
    if moments := saved["y.scale"]:
        of_y = Scaling(*(part.one for part in _moments(moments)))
    return of_x, of_y


def _moments(saved: Part) -> tuple[Part, Part]:
    return saved["scaled:center"], saved["scaled:scale"]
