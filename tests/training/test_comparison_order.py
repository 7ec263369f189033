"""What caret lists, and in which order, where only its own objects show it."""

from pycaretfolds import predictors, resamples, train, trainControl
from support import datasets

FITTED = """function(data, method) {
    set.seed(7)
    fit <- train(diabetes ~ ., data, method, trControl = trainControl("repeatedcv", 3, 2))
    list(values = resamples(list(a = fit, b = fit))$values, predictors = predictors(fit))
}"""


def test_repeated_folds_are_sorted_and_a_lone_surrogate_is_no_predictor(r):
    data = datasets.dataset("PimaIndiansDiabetes").iloc[:200]
    expected = r(FITTED, data, "rpart")
    fit = train("diabetes ~ .", data, "rpart", trControl=trainControl("repeatedcv", 3, 2), seed=7)
    values = resamples({"a": fit, "b": fit}).values

    assert values["Resample"].tolist() == expected["values"]["Resample"].tolist()
    assert (values["a~Kappa"] - expected["values"]["a~Kappa"].to_numpy()).abs().max() < 1e-12
    assert predictors(fit) == expected["predictors"].tolist()
