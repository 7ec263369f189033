"""`method="rf"` against caret. test_random_forest.py holds the trees themselves to R's."""

import numpy as np
import pytest

from pycaretfolds import (
    CaretWarning,
    InputError,
    RandomForestFit,
    Stream,
    randomForest,
    runif,
    set_seed,
    train,
    trainControl,
)
from pycaretfolds.models.forest.model import RandomForest
from pycaretfolds.models.protocol import Sample
from support.checks import assert_close
from support.datasets import dataset
from support.train_parity import train_both
from support.tree_cases import THREE_FOLDS, WITH_ROC, case, fit_once, lacking, x_and_y

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")

OUT_OF_BAG = {"method": "oob"}


@pytest.mark.parametrize(
    ("name", "control", "options"),
    [
        ("BostonHousing", THREE_FOLDS, {"importance": True, "nPerm": 2}),
        ("gasoline", THREE_FOLDS | {"search": "random"}, {}),
        ("Servo", {"method": "boot", "number": 2}, {"nodesize": 2}),
        ("PimaIndiansDiabetes", WITH_ROC, {"importance": True, "preProcess": ["center", "scale"]}),
        ("Glass", THREE_FOLDS | {"sampling": "up"}, {"importance": True}),
        ("tips", THREE_FOLDS, {"sampsize": np.r_[9, 20, 20, 20], "classwt": np.r_[4, 1, 1, 2]}),
        ("iris", {"method": "none"}, {"cutoff": np.r_[0.2, 0.5, 0.3], "replace": False}),
        ("quine", OUT_OF_BAG, {"preProcess": "range"}),
        ("Glass", OUT_OF_BAG | {"sampling": "down"}, {}),
        ("iris", OUT_OF_BAG, {"strata": np.arange(150) % 2, "sampsize": np.r_[20, 40]}),
    ],
)
@pytest.mark.parametrize("by_formula", [True, False])
def test_tuning_is_carets(r, name, control, options, by_formula):
    inputs = case(name) if by_formula else (x_and_y(name), None)
    arguments = {"control": control, "newdata": x_and_y(name)[0][::20], "importance": True}
    train_both(r, *inputs, "rf", **arguments, options={"ntree": 6, **options}).assert_same()


def test_out_of_bag_scores_and_their_printout(r):
    both = train_both(r, *case("iris"), "rf", control=OUT_OF_BAG, ntree=10)

    assert both.ours.results["Accuracy"].round(7).tolist() == [0.9391892, 0.96, 0.9589041]
    printout = [line.rstrip() for line in both.theirs["printout"]]
    assert [line.rstrip() for line in str(both.ours).splitlines()] == printout


def test_what_follows_a_forest_in_a_script_is_rs_too(r):
    iris = dataset("iris")
    theirs = r(
        """function(d) {
            set.seed(7)
            control <- trainControl("cv", 3)
            forest <- train(Species ~ ., d, "rf", ntree = 8, trControl = control)
            classes <- predict(forest, d)
            neighbours <- train(Species ~ ., d, "knn", trControl = control)
            list(forest$results$Kappa, classes, neighbours$results$Kappa, runif(1))
        }""",
        iris,
    )
    set_seed(7)
    control = trainControl("cv", 3)
    forest = train("Species ~ .", iris, "rf", ntree=8, trControl=control)
    classes = forest.predict(iris)
    neighbours = train("Species ~ .", iris, "knn", trControl=control)

    assert_close(forest.results["Kappa"], theirs[0])
    assert list(classes) == list(theirs[1])
    assert_close(neighbours.results["Kappa"], theirs[2])
    assert runif(1) == theirs[3]


@pytest.mark.parametrize("classes", [(), ("a", "b")], ids=len)
def test_the_default_grid_for_any_width(r, classes):
    sizes = [(width, length) for width in (1, 2, 3, 13, *range(499, 520)) for length in (1, 4)]
    theirs = r(
        """function(sizes, classes) lapply(sizes, function(size) {
            y <- if (classes) factor(1:2) else 1:2
            x <- matrix(0, 2, size[1])
            capture.output(grid <- getModelInfo("rf", FALSE)$rf$grid(x, y, size[2]))
            grid$mtry
        })""",
        sizes,
        bool(classes),
    )
    for (width, length), mtry in zip(sizes, theirs, strict=True):
        sample = Sample(np.zeros((2, width)), np.arange(2), ("x",) * width, classes)
        assert RandomForest().grid(sample, length, False, Stream(1))["mtry"].tolist() == list(mtry)


def test_a_resample_that_lacks_a_class_fails_as_in_r(r):
    both = train_both(r, *case("iris"), "rf", control=lacking("setosa"), ntree=5, tuneLength=1)

    both.assert_same_table("resample")
    assert "lack 'setosa'" in both.ours.failures.to_string()


def test_the_final_model_is_what_random_forest_returns():
    x, y = x_and_y("tips")
    control = trainControl("oob", seeds=[[1], 5])
    final = train(x, y, "rf", tuneGrid={"mtry": 2}, trControl=control, ntree=7).finalModel
    direct = randomForest(x, y, mtry=2, ntree=7, seed=5)

    assert isinstance(final, RandomForestFit)
    assert final.votes.equals(direct.votes)
    assert final.predict(x, "prob").equals(direct.predict(x, "prob"))


def test_strata_are_refused_where_caret_misaligns_them():
    x, y = x_and_y("iris")
    with pytest.raises(InputError, match="does not resample `strata`"):
        train(x, y, "rf", strata=y, sampsize=[9, 9, 9], ntree=2)


def test_mtry_is_brought_within_range_with_a_warning():
    with pytest.warns(CaretWarning, match="mtry = 9 is not from 1 to the 4 columns"):
        assert fit_once(*case("iris"), "rf", {"mtry": 9}, ntree=3).finalModel.mtry == 4
    with pytest.raises(InputError, match=r'tuneGrid\["mtry"\]'):
        fit_once(*case("iris"), "rf", {"mtry": -1})
