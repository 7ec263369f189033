import pickle

import numpy as np
import pytest

from pycaretfolds import CaretWarning, InputError, train, trainControl
from support.checks import assert_close
from support.datasets import dataset
from support.train_parity import train_both

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")

CV = {"method": "cv", "number": 3}
CASES = {
    "BostonHousing": "medv ~ .",
    "quine": "Days ~ .",
    "gasoline": "octane ~ .",
    "Sacramento": "price ~ type + beds + baths",
    "iris": "Species ~ .",
    "Vehicle": "Class ~ .",
    "tips": "time ~ sex + smoker + size + tip",
}


@pytest.mark.parametrize("steps", [None, ["center", "scale"]], ids=["raw", "scaled"])
@pytest.mark.parametrize("name", CASES)
def test_default_grid(r, name, steps):
    data = dataset(name)
    control = CV | {"classProbs": name in ("iris", "Vehicle", "tips")}
    extras = {"newdata": data[::9], "importance": name != "Vehicle"}

    train_both(
        r, CASES[name], data, "knn", control=control, preProcess=steps, **extras
    ).assert_same()


@pytest.mark.parametrize("name", ["quine", "iris"])
def test_random_search_on_bootstrap_samples(r, name):
    control = {"method": "boot", "number": 3, "search": "random"}

    train_both(r, CASES[name], dataset(name), "knn", control=control, tuneLength=8).assert_same()


def test_every_held_out_vote_with_a_constant_column(r):
    data = dataset("Glass").assign(constant=1.0)
    control = CV | {"savePredictions": "all"}

    train_both(r, "Type ~ .", data, "knn", control=control, tuneGrid={"k": [4, 1, 2]}).assert_same()


def test_leave_one_out(r):
    data = dataset("iris")[::5]

    train_both(r, "Species ~ Sepal.Width", data, "knn", control={"method": "LOOCV"}).assert_same()


@pytest.mark.parametrize("lacking", ["setosa", "virginica"])
def test_a_resample_that_lacks_a_class_fails_unless_it_is_the_last(r, lacking):
    data, odd = dataset("iris"), np.arange(1, 150, 2)
    control = CV | {"index": {"a": odd[data["Species"][odd] != lacking], "b": odd}}

    both = train_both(r, "Species ~ .", data, "knn", control=control)

    both.assert_same()
    assert both.ours.resample["Accuracy"].isna().tolist() == [lacking == "setosa", False]


@pytest.mark.parametrize(("k", "warning"), [(2.7, "round down"), (140, "exceeds")])
def test_an_odd_k_is_taken_as_in_r(r, k, warning):
    with pytest.warns(CaretWarning, match=warning):
        both = train_both(r, "Species ~ .", dataset("iris"), "knn", tuneGrid={"k": [3, k]})

    both.assert_same()


def test_regression_on_every_training_row_has_no_rsquared(r):
    both = train_both(r, "mpg ~ .", dataset("mtcars"), "knn", tuneGrid={"k": [3, 40]})
    ours, theirs = both.tables("results")

    assert_close(ours["RMSE"], theirs["RMSE"])
    assert_close(ours["Rsquared"], [theirs["Rsquared"][0], np.nan])


def test_a_k_of_500_fails_alone(r):
    data = dataset("Vehicle")

    with pytest.warns(CaretWarning, match="too many ties"):
        both = train_both(r, "Class ~ .", data, "knn", control=CV, tuneGrid={"k": [499, 500]})

    both.assert_same()


@pytest.mark.parametrize("k", [0, -1, 0.5, np.nan, np.inf, "5", None])
def test_a_bad_k_is_refused(k):
    with pytest.raises(InputError, match=r'tuneGrid\["k"\]'):
        train("mpg ~ .", dataset("mtcars"), "knn", tuneGrid={"k": [k]})


def test_the_final_model_prints_and_pickles():
    data = dataset("iris")
    model = train("Species ~ .", data, "knn", trControl=trainControl("none"), tuneGrid={"k": [4]})

    restored = pickle.loads(pickle.dumps(model))

    assert restored.predict(data, seed=1).equals(model.predict(data, seed=1))
    assert str(restored.finalModel).splitlines()[0] == "4-nearest neighbor model"
    assert str(restored.finalModel).split()[-3:] == ["50", "50", "50"]
