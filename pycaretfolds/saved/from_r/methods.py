"""caret's methods whose saved models predict here."""

from collections.abc import Callable
from typing import NamedTuple

from pycaretfolds.core.errors import InputError
from pycaretfolds.models.protocol import Sample
from pycaretfolds.saved.from_r import (
    components,
    discriminant,
    forest,
    gbm,
    glmnet,
    knn,
    linear,
    nnet,
    ranger,
    rpart,
    svm,
)
from pycaretfolds.saved.from_r.converted import Converted
from pycaretfolds.saved.from_r.parts import Part, checksum


class Method(NamedTuple):
    """`checksums` identify the code with which caret's releases predict from the `finalModel`."""

    ours: str
    convert: Callable[[Part, Sample], Converted]
    checksums: tuple[int, ...]


METHODS = {
    "lm": Method("lm", linear.convert, (470846591,)),
    "glm": Method("glm", linear.convert, (38758551,)),
    "glmnet": Method("glmnet", glmnet.convert, (3134538584, 3083393971)),
    "rpart": Method("rpart", rpart.convert, (544963810,)),
    "rpart2": Method("rpart2", rpart.convert, (96822206,)),
    "rpart1SE": Method("rpart", rpart.convert, (1170808473,)),
    "rf": Method("rf", forest.convert, (1258401674,)),
    "ranger": Method("ranger", ranger.convert, (2293225428,)),
    "gbm": Method("gbm", gbm.convert, (2625958315,)),
    "knn": Method("knn", knn.convert, (2508582739,)),
    "pls": Method("pls", components.convert, (62556682,)),
    "pcr": Method("pcr", components.convert, (3881659081,)),
    "lda": Method("lda", discriminant.convert, (3458665073,)),
    "qda": Method("qda", discriminant.convert, (3458665073,)),
    "svmLinear": Method("svmLinear", svm.convert_kernlab, (648943302,)),
    "svmRadial": Method("svmRadial", svm.convert_kernlab, (1240457628, 648943302)),
    "svmRadialCost": Method("svmRadial", svm.convert_kernlab, (648943302,)),
    "svmRadialSigma": Method("svmRadial", svm.convert_kernlab, (648943302,)),
    "svmPoly": Method("svmPoly", svm.convert_kernlab, (648943302,)),
    "svmLinear2": Method("svmLinear2", svm.convert_libsvm, (2615641724,)),
    "nnet": Method("nnet", nnet.convert, (405426139,)),
    "multinom": Method("multinom", nnet.convert, (1693535578,)),
}


def method_of(saved: Part) -> Method:
    """Find the method of a `train` object, unless R would predict in some other way."""
    name, info = saved["method"].one, saved["modelInfo"]
    if "train.recipe" in saved.classes:
        raise InputError("It was trained with a recipe, whose steps only R can apply.")
    if name not in METHODS:
        raise InputError(
            f"Its method is {name!r}, but models are read only for {', '.join(METHODS)}."
        )
    if checksum(info["predict"], info["prob"]) not in METHODS[name].checksums:
        raise InputError(
            f"Its `modelInfo` does not predict with the code that caret 6.0-86 to 7.0-1 have for "
            f"{name}. It was changed, or comes from another caret."
        )
    return METHODS[name]
