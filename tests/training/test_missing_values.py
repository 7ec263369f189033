"""Gaps in `train`: which rows give the levels, which get a prediction, and what is said."""

import io

import numpy as np
import pandas as pd
import pytest

from pycaretfolds import CaretGroupKFold, CaretWarning, InputError, kfoldLM, train, trainControl
from pycaretfolds.core.tolerances import EXACT
from pycaretfolds.training.data.rows import formula_data
from support.checks import assert_close
from support.datasets import dataset
from support.train_parity import train_both
from support.tree_cases import THREE_FOLDS, fit_once, in_classes

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")


def table(rows):
    return pd.read_csv(io.StringIO("\n".join(rows.split())))


# Both tables are made up. In the first, level c occurs only beside a gap.
LEVEL_BESIDE_GAPS = table("""
    y,x,g 0.3,2.4,a 2.7,6.0,b 10.0,NA,c 2.6,8.4,a 1.9,2.6,b 11.1,NA,c 1.8,8.4,a 1.6,1.5,b
    10.3,NA,c 1.8,7.4,a 3.8,6.7,b 10.1,NA,c 1.9,3.0,a 2.6,4.7,b 10.7,NA,c 2.2,9.2,a 2.3,3.9,b
    10.3,NA,c 2.9,8.8,a 1.8,2.2,b 10.3,NA,c 1.2,3.0,a 2.2,5.1,b 10.1,NA,c 2.4,5.8,a 3.4,9.3,b
    11.3,NA,c 0.4,1.6,a 4.6,8.6,b 9.5,NA,c 2.4,7.1,a 3.6,5.7,b 9.7,NA,c 3.4,9.9,a 1.4,0.9,b
    8.0,NA,c""")
COMPLETE = table("""
    y,x,z,u -2.0,2.9,3.1,0.04 5.4,6.1,7.6,0.33 4.9,8.8,10.0,1.0 0.6,3.1,4.3,0.03
    0.8,2.0,0.9,0.16 -0.6,0.4,1.0,0.96 5.8,9.0,8.2,0.52 4.3,6.4,5.3,0.62 5.0,9.4,8.3,0.72
    2.6,2.4,1.5,0.52 5.1,5.5,6.5,0.58 -0.9,0.2,-0.9,0.06 5.3,6.3,4.8,0.35 4.8,7.1,7.1,0.06
    4.8,6.8,7.5,0.46 5.9,5.9,5.5,0.31 -0.5,3.7,3.0,0.38 5.2,7.7,9.0,0.74 1.8,3.1,3.4,0.24
    0.6,1.9,0.5,0.1 1.6,3.2,2.2,0.44 5.8,8.6,9.0,0.65 5.2,8.8,8.1,0.12 6.7,5.3,6.0,0.84
    1.8,1.8,1.5,0.64 5.4,8.1,7.8,0.29 5.9,7.9,7.8,0.42 1.2,4.2,2.3,0.16 -0.7,0.0,1.9,0.99
    -0.7,4.3,6.5,0.22 3.7,7.5,8.3,0.52 0.6,2.9,2.5,0.07 6.8,5.9,5.5,0.05 2.9,9.0,8.2,0.9
    4.9,9.0,8.9,0.75 1.4,1.7,1.2,0.52 -0.5,4.1,5.4,0.34 -0.9,2.5,3.2,0.78 1.2,3.5,3.9,0.82
    -2.2,1.7,2.3,0.81 5.1,8.2,9.6,0.86 0.8,0.5,0.4,0.53 0.3,4.2,2.5,0.0 0.4,0.5,0.9,0.07
    4.7,9.7,10.0,0.5 0.9,3.2,2.8,0.65 5.5,5.9,5.5,0.33 -0.5,1.2,-0.3,0.38 0.9,0.8,1.2,0.6
    6.2,7.8,6.5,0.62 0.8,4.3,3.5,0.7 -1.0,4.2,3.8,0.25 4.6,5.4,5.3,0.42 -1.6,4.3,6.0,0.37
    4.2,9.0,9.2,0.46 -1.4,1.2,1.8,0.89 3.6,7.9,7.1,0.56 -0.1,1.0,0.9,0.14 5.1,7.7,8.1,0.1
    5.2,8.8,8.9,0.84""")


@pytest.mark.parametrize("interface", ["formula", "x and y"])
@pytest.mark.parametrize("dtype", [object, "category"])
def test_imputed_rows_give_their_levels(r, interface, dtype):
    data = LEVEL_BESIDE_GAPS.astype({"g": dtype})
    inputs = ("y ~ .", data) if interface == "formula" else ((data[["x", "g"]], data["y"]), None)
    passing = {"na_action": "na.pass"} if interface == "formula" else {}
    control = THREE_FOLDS | {"savePredictions": True}
    new = data.fillna({"x": 1})
    both = train_both(
        r, *inputs, "lm", control=control, preProcess="medianImpute", newdata=new, **passing
    )

    both.assert_same()
    assert both.ours.results["RMSE"].round(6).item() == 0.697837


def test_text_has_levels_though_no_row_is_complete(r):
    data = LEVEL_BESIDE_GAPS.assign(z=COMPLETE["z"].where(LEVEL_BESIDE_GAPS["x"].isna()))
    arguments = {"preProcess": "medianImpute", "na_action": "na.pass", "control": THREE_FOLDS}

    train_both(r, "y ~ .", data, "lm", **arguments).assert_same()


def test_imputing_beside_booleans_leaves_the_callers_table_alone(r):
    x = LEVEL_BESIDE_GAPS[["x", "g"]].assign(high=COMPLETE["u"] > 0.5).rename(columns={"x": "self"})
    before, arguments = x.copy(), {"preProcess": "medianImpute", "control": THREE_FOLDS}

    train_both(r, (x, LEVEL_BESIDE_GAPS["y"]), None, "lm", **arguments).assert_same()
    pd.testing.assert_frame_equal(x, before)


@pytest.mark.parametrize(("method", "gaps"), [("rpart", 0.2), ("knn", 0)])
def test_preprocessing_passes_over_booleans(r, method, gaps):
    high = (COMPLETE["x"] > 5).astype("boolean").mask(COMPLETE["u"] < gaps)
    x = COMPLETE[["z", "u"]].assign(high=high)
    arguments = {"preProcess": ["medianImpute", "center", "scale"], "control": THREE_FOLDS}

    train_both(r, (x, COMPLETE["y"]), None, method, newdata=x, **arguments).assert_same()


def test_gaps_that_imputing_leaves_are_refused_with_another_way_out():
    x = LEVEL_BESIDE_GAPS[["x", "g"]].mask(LEVEL_BESIDE_GAPS["y"] < 1)
    with pytest.raises(InputError, match=r"some in 'g'\. .* train with a formula"):
        train(x, LEVEL_BESIDE_GAPS["y"], "rf", "medianImpute")


def test_omitted_rows_give_no_levels(r):
    arguments = {"na_action": "na.omit", "control": THREE_FOLDS, "importance": True}
    train_both(r, "y ~ .", LEVEL_BESIDE_GAPS, "lm", **arguments).assert_same()


STUMPS = {"n_trees": 50, "interaction_depth": 1, "shrinkage": 0.1, "n_minobsinnode": 5}


@pytest.mark.parametrize(
    ("method", "grid", "from_r"),
    [
        ("rpart", {"cp": 0.1}, [5.103448, 5.103448]),
        ("gbm", STUMPS, [2.661799, 5.061684]),
        ("glmnet", {"alpha": 1, "lambda": 0.5}, [np.nan, 4.291747]),
    ],
)
def test_new_rows_with_gaps_after_training_on_complete_ones(method, grid, from_r):
    model = fit_once(COMPLETE[["x", "z", "u"]], COMPLETE["y"], method, grid)
    new = {"x": [np.nan, 8], "z": [9, 8], "u": [0.5, np.nan]}

    assert_close(model.predict(new).round(6), from_r)


@pytest.mark.parametrize("formula", ["mpg ~ .", "factor(am) ~ .", "factor(gear) ~ ."])
@pytest.mark.parametrize("strength", [0.02, 0.1, 0.2])
def test_glmnet_needs_only_the_predictors_it_uses(r, formula, strength):
    code = """function(formula, data, new, lambda) {
        fit <- train(as.formula(formula), data, method = "glmnet", trControl = trainControl("none"),
                     tuneGrid = data.frame(alpha = 1, lambda))
        as.numeric(predict(fit, new, na.action = na.pass))
    }"""
    data = dataset("mtcars").astype(float)
    new = data.mask(np.eye(*data.shape, dtype=bool) | np.eye(*data.shape, -15, dtype=bool))
    model = fit_once(formula, data, "glmnet", {"alpha": 1, "lambda": strength})
    ours = model.predict(new, na_action="na.pass")
    numbers = (ours.cat.codes + 1).replace(0, np.nan) if model.levels else ours

    assert_close(numbers, r(code, formula, data, new, strength))
    assert 0 < ours.isna().sum() < 22


def box_cox_with_a_held_out(r, value, method, classes, **arguments):
    """Box-Cox takes the log of `a` in the one resample that holds out its odd `value`."""
    random = np.random.RandomState(1)
    x = pd.DataFrame({"a": np.exp(np.linspace(-2, 2, 90)), "b": random.randn(90)})
    x["c"] = random.randn(90)
    x, y = x.round(4), (np.log(x["a"]) + x["b"] + random.randn(90)).round(4)
    y = in_classes(y, classes) if classes else y
    x.loc[0, "a"] = value
    index = {f"Part{part}": np.flatnonzero(np.arange(90) % 3 != part) for part in range(3)}
    control = {"method": "cv", "index": index, "returnResamp": "all"}
    quiet = {"verbose": False} if method == "gbm" else {}
    arguments |= {"control": control, "preProcess": "BoxCox", "tuneLength": 2, **quiet}
    return train_both(r, (x, y), None, method, **arguments)


@pytest.mark.parametrize("value", [0, -1])
@pytest.mark.parametrize(
    ("method", "classes"),
    [
        *((method, 0) for method in ("lm", "glm", "pcr")),
        *((method, 2) for method in ("glm", "lda", "qda")),
        *(
            (method, classes)
            for method in ("glmnet", "knn", "pls", "rpart", "svmLinear", "svmRadial")
            for classes in (0, 2)
        ),
    ],
)
def test_a_held_out_value_that_box_cox_cannot_take(r, value, method, classes):
    both = box_cox_with_a_held_out(r, value, method, classes)

    for name in ("resample", "bestTune"):
        both.assert_same_table(name, EXACT)


def test_infinite_scores_and_unscored_rows_are_pointed_out(r):
    with pytest.warns(CaretWarning, match="In 'Part0': Some scores are infinite"):
        both = box_cox_with_a_held_out(r, 0, "pls", 0)
    with pytest.warns(CaretWarning, match="In 'Part0': Some held-out rows get no prediction"):
        box_cox_with_a_held_out(r, -1, "pls", 0)

    assert np.isinf(both.ours.results["RMSE"]).all()
    both.assert_same_table("results")


def test_a_forest_loses_that_resample_as_in_r(r):
    ours, theirs = box_cox_with_a_held_out(r, 0, "rf", 0, ntree=5).tables("resample")

    assert ours["RMSE"].isna().tolist() == theirs["RMSE"].isna().tolist()
    assert ours["RMSE"].isna().any()


def test_gbm_takes_an_undefined_value_as_missing_where_r_takes_it_as_the_largest(r):
    code = """function(x, y) {
        set.seed(1)
        grid <- data.frame(n.trees = 50, interaction.depth = 1, shrinkage = 0.1, n.minobsinnode = 5)
        fit <- train(x, y, "gbm", tuneGrid = grid, trControl = trainControl("none"),
                     verbose = FALSE)
        predict(fit, data.frame(x = c(NaN, Inf, NA)))
    }"""
    undefined, largest, missing = r(code, COMPLETE[["x"]], COMPLETE["y"])
    ours = fit_once(COMPLETE[["x"]], COMPLETE["y"], "gbm", STUMPS).predict({"x": [np.nan]})

    assert undefined == largest
    assert_close(ours, [missing])


def test_held_out_rows_that_lm_cannot_predict_are_pointed_out(r):
    x, y = dataset("airquality")[["Ozone", "Wind"]], dataset("airquality")["Temp"]
    with pytest.warns(CaretWarning, match="Some held-out rows get no prediction"):
        both = train_both(r, (x, y), None, "lm", control=THREE_FOLDS)

    both.assert_same()


NONE_COMPLETE = LEVEL_BESIDE_GAPS.assign(pool=[np.nan] * 2 + [1.0] + [np.nan] * 33)


@pytest.mark.parametrize(
    ("inputs", "na_action"),
    [
        (("y ~ .", NONE_COMPLETE), "na.omit"),
        (("y ~ .", NONE_COMPLETE), "na.pass"),
        ((NONE_COMPLETE[["x", "g", "pool"]], NONE_COMPLETE["y"]), "na.omit"),
        ((NONE_COMPLETE[["x", "g", "pool"]], NONE_COMPLETE["y"]), None),
    ],
)
def test_with_no_complete_row_the_emptiest_columns_are_named(inputs, na_action):
    message = r"Every row has a missing value.* 36 rows are in 'pool' \(35\), 'x' \(12\)\."
    with pytest.raises(InputError, match=message):
        train(*inputs, "lm", na_action=na_action)


def test_no_other_message_blames_a_factor_for_the_gaps_of_other_columns():
    with pytest.raises(InputError, match="missing"):
        train("y ~ .", NONE_COMPLETE, "lm")
    with pytest.raises(InputError, match="Every row.*'pool'"):
        kfoldLM(NONE_COMPLETE, 3, "y ~ .")


def test_text_that_a_formula_computes_has_the_levels_of_all_rows():
    formula = 'y ~ x + ifelse(g == "a", "first", g)'
    control = trainControl("cv", 3)
    model = train(
        formula,
        LEVEL_BESIDE_GAPS,
        "lm",
        "medianImpute",
        na_action="na.pass",
        trControl=control,
        seed=1,
    )

    assert model.results["RMSE"].round(6).item() == 0.697837


def test_groups_may_be_a_vector_when_rows_are_omitted():
    data = dataset("airquality")
    arguments = {"na_action": "na.omit", "folds": CaretGroupKFold(3), "seed": 1}
    by_name, by_vector = (
        train("Ozone ~ Wind", data, "lm", groups=groups, **arguments)
        for groups in ("Month", data["Month"].to_numpy())
    )

    assert by_vector.results.equals(by_name.results)


def test_groups_follow_the_rows_that_are_kept():
    problem = formula_data("y ~ x", LEVEL_BESIDE_GAPS, None, "na.omit")
    kept = LEVEL_BESIDE_GAPS.dropna()["g"].tolist()

    assert list(problem.kept_groups(LEVEL_BESIDE_GAPS["g"].to_numpy())) == kept
    assert problem.kept_groups(kept) == kept
    assert problem.kept_groups("g") == "g"
    with pytest.raises(InputError, match="`groups` must have one value per row"):
        problem.kept_groups([1, 2])
