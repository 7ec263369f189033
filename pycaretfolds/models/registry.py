"""The methods that `train` knows by name. Each is imported on first use."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # the names alone should not load numpy
    from pycaretfolds.models.protocol import Model

METHODS = {
    "lm": "linear.LinearRegression",
    "glm": "glm.GeneralizedLinear",
    "glmnet": "glmnet.ElasticNet",
    "knn": "knn.NearestNeighbours",
    "pls": "components.PartialLeastSquares",
    "pcr": "components.PrincipalComponents",
    "lda": "discriminant.LinearDiscriminant",
    "qda": "discriminant.QuadraticDiscriminant",
    "rpart": "rpart.Tree",
    "svmLinear": "svm.LinearSupportVectors",
    "svmRadial": "svm.RadialSupportVectors",
    "rf": "forest.RandomForest",
    "gbm": "boosting.GradientBoosting",
}


def model_class(method: str) -> "type[Model]":
    """Return the class behind one of `METHODS`."""
    module, name = METHODS[method].split(".")
    found: type[Model] = getattr(importlib.import_module(f"pycaretfolds.models.{module}"), name)
    return found
