import numpy as np
import pytest

from pycaretfolds import InputError, train, trainControl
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

SMALL = {"n_trees": [10, 30], "interaction_depth": 4, "shrinkage": 0.2, "n_minobsinnode": 3}
ONE = SMALL | {"n_trees": 10}


def assert_same(r, formula, data=None, control=THREE_FOLDS, **arguments):
    r("function() invisible(library(gbm))")  # caret's varImp needs it attached
    rows = (formula[0] if data is None else data).iloc[::9]
    arguments |= {"control": control, "newdata": rows, "importance": True, "verbose": False}
    train_both(r, formula, data, "gbm", **arguments).assert_same()


@pytest.mark.parametrize("name", ["BostonHousing", "quine", "PimaIndiansDiabetes", "iris"])
def test_the_default_grid(r, name):
    assert_same(r, *case(name))


@pytest.mark.parametrize("name", ["mtcars", "gasoline", "Glass"])
def test_small_wide_and_many_classed_data(r, name):
    assert_same(r, *case(name), tuneGrid=SMALL)


def test_roc_after_preprocessing(r):
    assert_same(r, *case("Sonar"), WITH_ROC, metric="ROC", preProcess="range", tuneLength=2)


def test_whole_numbers_after_centring_and_scaling(r):
    steps = ["center", "scale"]
    assert_same(r, *case("PimaIndiansDiabetes"), WITH_ROC, preProcess=steps, tuneLength=2)


def test_each_fit_of_a_full_grid_gets_carets_seed(r):
    grid = SMALL | {"interaction_depth": [2, 1], "shrinkage": [0.3, 0.1], "n_minobsinnode": [9, 4]}
    assert_same(r, *case("Servo"), {"method": "boot", "number": 3}, tuneGrid=grid)


def test_a_random_search(r):
    assert_same(r, *case("Servo"), THREE_FOLDS | {"search": "random"}, tuneLength=2)


@pytest.mark.parametrize("name", ["BostonHousing", "Sonar", "tips"])
def test_weights_and_a_larger_bag(r, name):
    formula, data = case(name)
    weights = np.random.RandomState(0).randint(0, 20, len(data)) / 7
    assert_same(r, formula, data, weights=weights, bag_fraction=0.8, tuneGrid=SMALL)


def test_multinomial_probabilities(r):
    assert_same(r, *case("Vehicle"), WITH_PROBABILITIES, distribution="multinomial", tuneGrid=SMALL)


@pytest.mark.parametrize(
    ("name", "outcome"), [("Sacramento", "price"), ("quine", "Eth"), ("Servo", "Motor")]
)
def test_factors_are_split_as_they_are(r, name, outcome):
    assert_same(r, x_and_y(name, outcome), tuneGrid=SMALL)


def test_ordered_factors_are_cut_in_order(r):
    assert_same(r, x_and_y("esoph"), tuneGrid=SMALL)


def test_a_constant_column(r):
    formula, data = case("mtcars")
    assert_same(r, formula, data.assign(one=1.0), tuneGrid=SMALL)


@pytest.mark.parametrize("start", [0, 50])
def test_a_resample_with_one_class(r, start):
    assert_same(r, *one_class_of_two(start), tuneGrid=ONE)


@pytest.mark.parametrize("species", ["setosa", "virginica"])
def test_a_resample_that_lacks_a_class(r, species):
    assert_same(r, *case("iris"), lacking(species), tuneGrid=ONE)


@pytest.mark.parametrize("scheme", ["cv", "none"])
def test_weights_with_sampling_are_refused_as_caret_misaligns_them(r, scheme):
    code = """function(x, y, weights) {
        grid <- data.frame(n.trees = 1, interaction.depth = 1, shrinkage = 1, n.minobsinnode = 3)
        fit <- train(x, y, "gbm", weights = weights, tuneGrid = grid, verbose = FALSE,
                     trControl = trainControl("none", sampling = "down"))
        lengths(fit$finalModel$data[c("y", "w")], FALSE)
    }"""
    x, y = x_and_y("PimaIndiansDiabetes")
    weights, control = np.linspace(1, 2, len(y)), trainControl(scheme, sampling="down")

    assert list(r(code, x, y, weights)) == [2 * (y == "pos").sum(), len(y)]
    with pytest.raises(InputError, match=r"^caret's `sampling` leaves `weights` behind"):
        train(x, y, "gbm", weights=weights, trControl=control)


def test_the_printout_is_rs(r):
    theirs = r(
        """function(x, y) {
            grid <- data.frame(n.trees = 10, interaction.depth = 4, shrinkage = 0.2,
                               n.minobsinnode = 3)
            set.seed(1)
            fit <- train(x, y, "gbm", tuneGrid = grid, trControl = trainControl("none"),
                         verbose = FALSE)
            capture.output(print(fit$finalModel))
        }""",
        *x_and_y("Sonar"),
    )

    assert str(fit_once(*x_and_y("Sonar"), "gbm", ONE).finalModel).split("\n") == list(theirs)


@pytest.mark.parametrize(
    ("grid", "options", "message"),
    [
        ({"n_minobsinnode": 10}, {}, "32 rows give 16 and n_minobsinnode is 10"),
        ({"n_trees": 0}, {}, r'tuneGrid\["n_trees"\]'),
        ({"n_trees": 10**9}, {}, "from 1 to 1000000"),
        ({"interaction_depth": 50}, {}, "from 1 to 49"),
        ({"shrinkage": -1}, {}, "at least 0"),
        ({}, {"bag_fraction": 0}, "`bag_fraction` must be above 0"),
        ({}, {"distribution": "bernoulli"}, "must be 'gaussian' for a numeric outcome"),
        ({}, {"distribution": "laplace"}, "must be one of 'gaussian'"),
    ],
)
def test_bad_settings_are_refused(grid, options, message):
    with pytest.raises(InputError, match=message):
        fit_once(*case("mtcars"), "gbm", ONE | grid, **options)
