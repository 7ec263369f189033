"""A candidate that R would score with junk on some resample cannot win on the others."""

import numpy as np
import pytest

from pycaretfolds import CaretWarning, InputError, train, trainControl, twoClassSummary
from support.datasets import dataset

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")


def test_a_candidate_with_no_answer_on_one_resample_cannot_be_chosen():
    flowers = dataset("iris").iloc[50:].astype({"Species": str})
    # With no predictor left, the classes tie on the first. On the second, one is always predicted.
    index = {"balanced": np.r_[0:30, 50:80], "uneven": np.r_[0:40, 50:70]}
    control = trainControl(index=index, classProbs=True, summaryFunction=twoClassSummary)
    grid = {"alpha": 1, "lambda": [0.01, 10]}
    with pytest.warns(CaretWarning, match="1 of 2 candidates have no reliable predictions"):
        model = train(
            "Species ~ .", flowers, "glmnet", tuneGrid=grid, metric="Sens", trControl=control
        )

    assert model.results[["Sens", "SensSD"]].isna().to_numpy().tolist() == [[0, 0], [1, 1]]
    assert model.results["ROC"].iloc[1] == 0.5
    assert model.bestTune["lambda"].item() == 0.01


def test_the_error_names_the_cause_when_no_candidate_is_left():
    flowers = dataset("iris").iloc[50:].astype({"Species": str})
    control = trainControl(index={"balanced": np.r_[0:30, 50:80], "uneven": np.r_[0:40, 50:70]})
    grid = {"alpha": 1, "lambda": [10, 20]}
    with pytest.raises(InputError, match="Each has no reliable predictions on some resample"):
        train("Species ~ .", flowers, "glmnet", tuneGrid=grid, trControl=control)
