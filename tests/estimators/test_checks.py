"""scikit-learn's own checks of an estimator."""

import pytest
from sklearn.utils import estimator_checks

from pycaretfolds import (
    CaretClassifier,
    CaretPreProcess,
    CaretRegressor,
    trainControl,
    twoClassSummary,
)

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")

ONE_FIT, TWO_FOLDS = trainControl("none"), trainControl("cv", 2)


def exemptions(estimator):
    if estimator.method == "lm" or isinstance(estimator, CaretPreProcess):
        return {}
    return {
        "check_sample_weight_equivalence_on_dense_data": "As in R, knn ignores weights, with a "
        "warning, and rpart's `minsplit` counts rows, whatever they weigh."
    }


@estimator_checks.parametrize_with_checks(
    [
        CaretRegressor("lm", trControl=ONE_FIT),
        CaretRegressor("knn", trControl=TWO_FOLDS),
        CaretClassifier("rpart", trControl=ONE_FIT, tuneGrid={"cp": 0.01}),
        CaretPreProcess(),
        CaretPreProcess(("medianImpute", "pca"), thresh=0.99),
    ],
    expected_failed_checks=exemptions,
)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_transformer_get_feature_names_out,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_get_feature_names_out_error,
        estimator_checks.check_set_output_transform,
    ],
)
@pytest.mark.parametrize("steps", ["scale", "pca"])
def test_checks_of_names_and_output(check, steps):
    check("CaretPreProcess", CaretPreProcess(steps))


def test_an_estimator_shows_just_the_settings_that_were_changed():
    control = trainControl("cv", 5, classProbs=True, summaryFunction=twoClassSummary)
    shown = "trainControl(method='cv', number=5, classProbs=True, summaryFunction=twoClassSummary)"
    assert shown in repr(CaretClassifier("lda", trControl=control))
