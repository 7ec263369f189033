"""The methods that `train` knows by name. Each is imported on first use."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # the names alone should not load numpy
    from pycaretfolds.models.protocol import Model

METHODS = {
    "lm": "linear.lm.LinearRegression",
    "glm": "linear.glm.GeneralizedLinear",
    "glmnet": "glmnet.model.ElasticNet",
    "ridge": "lars.model.Ridge",
    "lasso": "lars.model.Lasso",
    "enet": "lars.model.LeastAngleNet",
    "lmStepAIC": "subsets.stepwise.LinearStepwise",
    "glmStepAIC": "subsets.stepwise.GeneralizedStepwise",
    "leapForward": "subsets.leaps.ForwardSelection",
    "leapBackward": "subsets.leaps.BackwardSelection",
    "knn": "knn.model.NearestNeighbours",
    "pls": "components.model.PartialLeastSquares",
    "pcr": "components.model.PrincipalComponents",
    "lda": "discriminant.lda.LinearDiscriminant",
    "qda": "discriminant.qda.QuadraticDiscriminant",
    "multinom": "nnet.model.Multinomial",
    "nnet": "nnet.model.NeuralNetwork",
    "naive_bayes": "naive_bayes.model.NaiveBayes",
    "nb": "naive_bayes.model.KlarNaiveBayes",
    "rpart": "rpart.model.Tree",
    "rpart2": "rpart.model.TreeByDepth",
    "treebag": "rpart.bagging.BaggedTrees",
    "svmLinear": "svm.model.LinearSupportVectors",
    "svmLinear2": "svm.model.LibsvmLinear",
    "svmRadial": "svm.model.RadialSupportVectors",
    "svmPoly": "svm.model.PolynomialSupportVectors",
    "rf": "forest.model.RandomForest",
    "ranger": "ranger.model.Ranger",
    "gbm": "boosting.model.GradientBoosting",
    "xgbTree": "xgb.model.ExtremeBoosting",
}


def model_class(method: str) -> "type[Model]":
    """Return the class behind one of `METHODS`."""
    module, name = METHODS[method].rsplit(".", 1)
    found: type[Model] = getattr(importlib.import_module(f"pycaretfolds.models.{module}"), name)
    return found
