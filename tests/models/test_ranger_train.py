"""`train(method="ranger")` against caret."""

import numpy as np
import pandas as pd
import pytest

import r_compat
from pycaretfolds import InputError, expand_grid, train, trainControl, varImp
from support.datasets import dataset
from support.train_parity import train_both

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")

CARS, IRIS, SERVO = dataset("mtcars"), dataset("iris")[::2], dataset("Servo")[::2]
THREE_FOLDS = {"method": "cv", "number": 3}


def plain(name):
    return name.replace(".", "_")


@pytest.mark.parametrize("search", ["grid", "random"])
@pytest.mark.parametrize(
    ("formula", "data", "control"),
    [
        ("mpg ~ .", CARS, THREE_FOLDS),
        ("Species ~ .", IRIS, THREE_FOLDS),
        ("Species ~ .", IRIS, THREE_FOLDS | {"classProbs": True, "summaryFunction": "mnLogLoss"}),
        ("mpg ~ .", CARS, {"method": "oob"}),
        ("Species ~ .", IRIS, {"method": "oob"}),
    ],
    ids=["numbers", "votes", "probabilities", "numbers out of bag", "votes out of bag"],
)
def test_carets_grids(r, formula, data, control, search):
    control, new = control | {"search": search}, data[::7]
    train_both(r, formula, data, "ranger", control=control, newdata=new, num_trees=8).assert_same()


@pytest.mark.parametrize("scheme", ["cv", "boot632", "oob"])
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("seed", range(2))
def test_ties_go_by_the_grid_as_it_was_given(r, scheme, order, seed):
    control = {"method": scheme, "number": 2, "selectionFunction": ["best", "tolerance"][seed % 2]}
    axes = {"splitrule": ["gini", "extratrees"], "mtry": [3, 1], "min_node_size": [20, 2]}
    grid = expand_grid(dict(list(axes.items())[::order]), stringsAsFactors=True)
    arguments = {"control": control, "num_trees": 15, "seed": seed}
    both = train_both(r, "Species ~ .", IRIS, "ranger", tuneGrid=grid, **arguments)
    both.assert_same_table("bestTune")
    listed = both.ours.results[list(grid)].to_numpy().tolist()
    assert listed == both.theirs["results"].rename(columns=plain)[list(grid)].to_numpy().tolist()

    as_text = grid.astype({"splitrule": str})
    ours = train(
        "Species ~ .",
        IRIS,
        "ranger",
        trControl=trainControl(**control),
        tuneGrid=as_text,
        num_trees=15,
        seed=seed,
    )
    assert ours.bestTune.to_dict("list") == both.ours.bestTune.to_dict("list")


@pytest.mark.parametrize("factors", [None, "ignore", "order"])
def test_weights_factors_and_text_that_a_resample_lacks(r, factors):
    x = SERVO.drop(columns="Class").reset_index(drop=True)
    x["note"] = np.array(["a", "c", "e"])[np.arange(len(x)) % 3]
    x.loc[[4, 40], "note"] = ["b", "d"]
    options = {"respect_unordered_factors": factors} if factors else {}
    train_both(
        r,
        (x, SERVO["Class"].astype(float).to_numpy()),
        method="ranger",
        control=THREE_FOLDS,
        weights=np.arange(len(x)) % 4 + 1.0,
        tuneLength=2,
        num_trees=8,
        newdata=x[:6],
        **options,
    ).assert_same()


@pytest.mark.parametrize("measure", ["impurity", "permutation"])
def test_importance_and_the_final_model(r, measure):
    code = """function(d, measure) {
        set.seed(1)
        fit <- train(mpg ~ ., d, "ranger", trControl = trainControl("cv", 2), tuneLength = 2,
                     num.trees = 20, importance = measure)
        forest <- fit$finalModel
        list(varImp(fit)$importance, capture.output(forest), predict(forest, d)$predictions)
    }"""
    importances, printout, predictions = r(code, CARS, measure)
    options = {"tuneLength": 2, "num_trees": 20, "importance": measure}
    model = train("mpg ~ .", CARS, "ranger", trControl=trainControl("cv", 2), seed=1, **options)

    pd.testing.assert_frame_equal(varImp(model).importance.loc[importances.index], importances)
    assert str(model.finalModel).splitlines()[-9:] == [line.rstrip() for line in printout[-9:]]
    np.testing.assert_array_equal(model.finalModel.predict(CARS).predictions, predictions)


def test_gaps_fail_only_the_rule_that_cannot_place_them(r):
    air = dataset("airquality")[:70]
    arguments = {"na_action": "na.pass", "tuneLength": 2, "num_trees": 8, "control": THREE_FOLDS}
    both = train_both(r, "Temp ~ .", air, "ranger", **arguments)
    both.assert_same_table("results")
    assert set(both.ours.failures["splitrule"]) == {"extratrees"}


@pytest.mark.live
@pytest.mark.parametrize("search", ["grid", "random"])
def test_verify_hands_r_the_same_options_and_ties(search):
    grid = {"splitrule": ["gini", "extratrees"], "mtry": [1, 2], "min_node_size": 1}
    arguments = {"num_trees": 9, "max_depth": 3, "class_weights": [1, 2, 1], "seed": 1}
    arguments |= {"importance": "impurity", "tuneGrid": grid if search == "grid" else None}
    control = trainControl("cv", 3, search=search)
    report = r_compat.verify(train, "Species ~ .", IRIS, "ranger", trControl=control, **arguments)
    report.raise_for_mismatch()


def test_what_needs_another_forest_says_so():
    model = train("Species ~ .", IRIS, "ranger", trControl=trainControl("none"), num_trees=3)
    with pytest.raises(InputError, match="classProbs=True"):
        model.predict(IRIS, "prob")
    with pytest.raises(InputError, match='importance="impurity"'):
        varImp(model)
    grid = {"mtry": 2, "splitrule": "variance", "min_node_size": 1}
    with pytest.raises(InputError, match="one of 'gini', 'extratrees'"):
        train("Species ~ .", IRIS, "ranger", tuneGrid=grid)
