"""`train(method="glm")` against caret, from the seed alone."""

import numpy as np
import pytest

from pycaretfolds import CaretWarning, train, trainControl
from support.checks import assert_close
from support.datasets import dataset
from support.train_parity import train_both

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")

CV = {"method": "cv", "number": 3}
PROBABILITIES = {**CV, "classProbs": True}


@pytest.mark.parametrize("steps", [None, ["center", "scale", "pca"]], ids=["raw", "pca"])
@pytest.mark.parametrize(
    ("name", "formula", "control", "options"),
    [
        ("PimaIndiansDiabetes", "diabetes ~ .", PROBABILITIES, {}),
        ("tips", "smoker ~ . + log(tip)", {**PROBABILITIES, "savePredictions": True}, {}),
        ("BostonHousing", "medv ~ .", CV, {}),
        ("mtcars", "mpg ~ wt + hp + qsec", {"method": "LOOCV"}, {"family": "Gamma"}),
        ("quine", "Days ~ .", {"method": "boot", "number": 4}, {"family": "poisson"}),
        ("birthwt", "low ~ age + lwt + factor(race)", CV, {"family": "binomial"}),
    ],
)
def test_real_data(r, name, formula, control, options, steps):
    data = dataset(name)
    shared = {"control": control, "newdata": data[:20], "importance": True, "preProcess": steps}
    train_both(r, formula, data, "glm", **shared, **options).assert_same()


def test_factors_and_weights_by_x_and_y(r):
    data = dataset("tips")
    x, weights = data.drop(columns=["smoker", "size"]), data["size"].to_numpy(float)
    shared = {"control": PROBABILITIES, "newdata": x[:20], "importance": True}
    train_both(r, (x, data["smoker"]), method="glm", weights=weights, **shared).assert_same()


def test_a_constant_column(r):
    data = dataset("mtcars").assign(constant=2.0)
    train_both(r, "mpg ~ .", data, "glm", control=CV, importance=True).assert_same()


def test_more_columns_than_rows(r):
    data = dataset("Sonar")[::8].reset_index(drop=True)
    train_both(r, "Class ~ .", data, "glm", control=CV).assert_same()


def test_separated_resamples(r):
    data = dataset("Sonar")
    train_both(r, "Class ~ .", data, "glm", control=CV).assert_same()


def two_irises():
    data = dataset("iris")[:100]
    return data.assign(Species=data["Species"].cat.remove_unused_categories())


def test_a_resample_that_lacks_the_second_class(r):
    index = {"first": np.arange(40), "both": np.arange(20, 80)}
    control = {**PROBABILITIES, "index": index, "savePredictions": True}
    train_both(r, "Species ~ Sepal.Width", two_irises(), "glm", control=control).assert_same()


def test_one_that_lacks_the_first_fails_where_caret_predicts_the_class_it_never_saw(r):
    control = {**CV, "index": {"second": np.arange(50, 90), "both": np.arange(20, 80)}}
    with pytest.warns(CaretWarning, match="all have class 'versicolor'"):
        both = train_both(r, "Species ~ Sepal.Width", two_irises(), "glm", control=control)
    assert both.ours.failures["Resample"].tolist() == ["second"]
    assert_close(both.theirs["resample"].set_index("Resample").loc["second", "Accuracy"], 50 / 60)


def test_final_model_has_the_formulas_terms():
    control = trainControl("none")
    model = train("breaks ~ .", dataset("warpbreaks"), "glm", trControl=control, family="poisson")
    printed_by_r = {"(Intercept)": 3.692, "woolB": -0.206, "tensionM": -0.3213, "tensionH": -0.5185}
    assert model.finalModel.params.round(4).to_dict() == printed_by_r
