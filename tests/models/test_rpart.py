import numpy as np
import pytest

from pycaretfolds import InputError
from support.datasets import dataset
from support.train_parity import train_both
from support.tree_cases import (
    THREE_FOLDS,
    WITH_PROBABILITIES,
    WITH_ROC,
    case,
    fit_once,
    lacking,
    one_class_of_two,
    x_and_y,
)

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")


def assert_same(r, formula, data=None, control=THREE_FOLDS, **arguments):
    rows = (formula[0] if data is None else data).iloc[::9]
    both = train_both(r, formula, data, "rpart", control=control, newdata=rows, **arguments)
    both.assert_same()


@pytest.mark.parametrize("name", ["BostonHousing", "mtcars", "quine", "gasoline", "Glass"])
def test_the_default_grid(r, name):
    assert_same(r, *case(name), importance=name != "mtcars")


@pytest.mark.parametrize("name", ["iris", "Sonar", "Vehicle", "tips"])
def test_probabilities_on_a_long_grid(r, name):
    assert_same(r, *case(name), WITH_PROBABILITIES, tuneLength=10, importance=True)


@pytest.mark.parametrize("name", ["BostonHousing", "Servo", "PimaIndiansDiabetes"])
@pytest.mark.parametrize("steps", [["center", "scale"], ["pca"]])
def test_preprocessing(r, name, steps):
    assert_same(r, *case(name), preProcess=steps, tuneLength=6)


def test_bootstrap_samples_which_tie_every_column(r):
    assert_same(r, *case("BostonHousing"), {"method": "boot", "number": 5}, tuneLength=25)


def test_roc_and_a_random_search(r):
    control = WITH_ROC | {"search": "random"}
    assert_same(r, *case("PimaIndiansDiabetes"), control, metric="ROC", tuneLength=6)


@pytest.mark.parametrize("name", ["BostonHousing", "Vehicle"])
@pytest.mark.parametrize("kind", ["fractions", "counts with zeros"])
def test_weights(r, name, kind):
    formula, data = case(name)
    weights = 4 * np.random.RandomState(0).rand(len(data))
    weights = weights if kind == "fractions" else np.floor(weights)
    assert_same(r, formula, data, weights=weights, tuneLength=8, importance=True)


def test_the_information_index(r):
    assert_same(r, *case("Glass"), parms={"split": "information"}, importance=True)


def test_a_constant_column(r):
    formula, data = case("iris")
    assert_same(r, formula, data.assign(one=1.0), importance=True)


@pytest.mark.parametrize("start", [0, 50])
def test_a_resample_with_one_class(r, start):
    assert_same(r, *one_class_of_two(start))


@pytest.mark.parametrize("species", ["setosa", "virginica"])
def test_a_resample_that_lacks_a_class(r, species):
    assert_same(r, *case("iris"), lacking(species))


@pytest.mark.parametrize(
    ("name", "outcome"),
    [("Servo", "Class"), ("Servo", "Motor"), ("quine", "Eth"), ("Sacramento", "price")],
)
def test_factors_are_split_as_they_are(r, name, outcome):
    assert_same(r, x_and_y(name, outcome), tuneLength=12, importance=True)


def test_ordered_factors_are_cut_in_order(r):
    assert_same(r, x_and_y("esoph"), tuneLength=5, importance=True)


def test_a_level_whose_rows_all_have_zero_weight(r):
    x, y = x_and_y("Sacramento")
    weights = np.random.RandomState(0).randint(0, 2, len(y))
    assert_same(r, (x, y), weights=weights, tuneGrid={"cp": [0, 0.001]})


def test_a_bare_limit_is_refused_as_caret_ignores_it(r):
    theirs = r(
        """function(data) train(mpg ~ ., data, method = "rpart", tuneGrid = data.frame(cp = 0),
            trControl = trainControl("none"), minsplit = 4)$finalModel$control$minsplit""",
        dataset("mtcars"),
    )
    with pytest.raises(InputError, match=r"pass control=\{'minsplit': 4\}"):
        fit_once(*case("mtcars"), "rpart", {"cp": 0}, minsplit=4)

    assert theirs == 20


@pytest.mark.parametrize(
    ("cp", "options", "message"),
    [
        (-0.1, {}, r'tuneGrid\["cp"\]` must be a number of at least 0'),
        (0, {"control": {"maxdepth": 31}}, "`maxdepth` must be at most 30"),
        (0, {"control": {"minbucket": -1}}, "`minbucket` must be a whole number"),
        (0, {"control": {"minspilt": 3}}, "Did you mean 'minsplit'"),
        (0, {"control": 5}, "`control` must be a dict"),
        (0, {"parms": {"shrink": 1}}, "must be one of 'split'"),
        (0, {"parms": {"split": "entropy"}}, "'gini', 'information'"),
    ],
)
def test_bad_settings_are_refused(cp, options, message):
    with pytest.raises(InputError, match=message):
        fit_once(*case("iris"), "rpart", {"cp": cp}, **options)


def test_too_many_levels_to_group_for_three_classes_are_refused():
    with pytest.raises(InputError, match="at most 24 levels, but 'zip' has 68"):
        fit_once(*x_and_y("Sacramento", "type"), "rpart", {"cp": 0})


def test_a_constant_outcome_has_no_default_grid():
    with pytest.raises(InputError, match="constant outcome"):
        fit_once({"x": range(30)}, [5.0] * 30, "rpart", None)
