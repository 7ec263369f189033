"""rpart's surrogate splits and gbm's missing branch, against R."""

import numpy as np
import pandas as pd
import pytest

from pycaretfolds import InputError, train, trainControl
from support.checks import assert_close
from support.datasets import dataset
from support.train_parity import train_both
from support.tree_cases import THREE_FOLDS, fit_once, table_with_gaps

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")

SCHEMES = [THREE_FOLDS, {"method": "boot", "number": 2}]


def assert_same_on_a_random_table(r, seed, method, **arguments):
    x, y, weights = table_with_gaps(seed, rows=160)
    control = SCHEMES[seed % 5 == 0] | {"classProbs": seed % 4 > 0}
    if weights is not None:
        arguments["weights"] = weights[:120]
    arguments |= {"control": control, "seed": seed, "newdata": x[100:], "importance": True}
    train_both(r, (x[:120], y[:120]), None, method, **arguments).assert_same()


@pytest.mark.parametrize("seed", range(24))
def test_rpart_on_random_tables(r, seed):
    tuning = {"tuneLength": 4} if seed % 7 < 3 else {"tuneGrid": {"cp": [0, 0.003]}}
    assert_same_on_a_random_table(r, seed, "rpart", **tuning)


@pytest.mark.parametrize("seed", range(4, 28))
def test_gbm_on_random_tables(r, seed):
    r("function() invisible(library(gbm))")  # caret's varImp needs it attached
    grid = {"n_trees": [5, 12], "interaction_depth": 1 + seed % 7, "shrinkage": 0.1}
    grid["n_minobsinnode"] = [2, 3, 5, 10, 16][seed % 5]
    assert_same_on_a_random_table(r, seed, "gbm", tuneGrid=grid, verbose=False)


AIR = dataset("airquality")
STUMPS = {"n_trees": 20, "interaction_depth": 1, "shrinkage": 0.1, "n_minobsinnode": 5}
SETTINGS = {"rpart": {"tuneLength": 5}, "gbm": {"tuneLength": 2, "verbose": False}}
both_methods = pytest.mark.parametrize("method", SETTINGS)


@both_methods
@pytest.mark.parametrize("steps", [None, ["center", "scale"], "pca"], ids=str)
def test_a_formula_with_gaps_in_numbers_and_factors(r, method, steps):
    data = AIR.assign(Month=AIR["Month"].where(AIR["Day"] % 7 > 0).map("m{}".format, "ignore"))
    arguments = SETTINGS[method] | {"control": THREE_FOLDS, "na_action": "na.pass"}
    if steps is not None:
        arguments["preProcess"] = steps

    train_both(r, "Temp ~ .", data, method, newdata=data.dropna(), **arguments).assert_same()


@both_methods
def test_imputing_leaves_a_factors_gaps_to_the_trees(r, method):
    x, y, _ = table_with_gaps(12)
    arguments = SETTINGS[method] | {"control": THREE_FOLDS, "preProcess": "medianImpute"}

    assert x.select_dtypes("category").isna().any(axis=None)
    train_both(r, (x, y), None, method, newdata=x, **arguments).assert_same()


def test_the_printout_counts_the_rows_left_out_and_lists_ordered_levels(r):
    x, y, _ = table_with_gaps(12)
    x = x[["rank", "many", "n0"]]
    code = """function(x, y) capture.output(train(x, y, "rpart", tuneGrid = data.frame(cp = 0),
        trControl = trainControl("none"))$finalModel)"""
    ours = str(fit_once(x, y, "rpart", {"cp": 0}).finalModel)

    assert ours.split("\n") == [line.rstrip() for line in r(code, x, y)]
    assert "deleted due to missingness" in ours
    assert "rank=" in ours


def test_the_printout_rounds_halves_as_r_does(r):
    x, y = pd.DataFrame({"x": [1.0, 2]}), np.array([1.4997615] * 2)
    code = """function(x, y) capture.output(train(x, y, "rpart", tuneGrid = data.frame(cp = 0),
        trControl = trainControl("none"))$finalModel)"""
    ours = str(fit_once(x, y, "rpart", {"cp": 0}).finalModel)

    assert ours.split("\n") == [line.rstrip() for line in r(code, x, y)]


@both_methods
def test_an_ordered_level_that_training_skipped(r, method):
    rank = pd.Categorical.from_codes([0, 2] * 30, ["low", "mid", "high"], ordered=True)
    x, y = pd.DataFrame({"rank": rank}), pd.Series(np.arange(60) % 2 + np.arange(60) / 600)
    new = pd.DataFrame({"rank": pd.Categorical.from_codes([0, 1, 2, -1], dtype=rank.dtype)})
    options = {"tuneGrid": STUMPS, "verbose": False} if method == "gbm" else {"tuneGrid": {"cp": 0}}

    once = {"method": "none"}
    train_both(r, (x, y), None, method, control=once, newdata=new, **options).assert_same()


@pytest.mark.parametrize("gaps", [0, 0.4])
def test_a_multinomial_tree_with_no_split(r, gaps):
    random = np.random.RandomState(3)
    y = pd.Series(pd.Categorical.from_codes(random.randint(3, size=80), [*"pqr"]))
    x = pd.DataFrame({"flag": np.arange(80) % 2.0}).mask(random.rand(80, 1) < gaps).assign(one=1.0)
    grid = STUMPS | {"n_minobsinnode": 10 if gaps else 18}
    once = {"method": "none", "classProbs": True}
    both = train_both(r, (x, y), None, "gbm", control=once, tuneGrid=grid, newdata=x, verbose=False)
    trees = both.ours.finalModel.trees
    has_split = trees.nodes.child[trees.roots] > 0

    # Were the first tree to have none, R would go by memory that it never set.
    assert has_split[0]
    assert not has_split.all()
    both.assert_same()


def test_gaps_that_have_no_weight_take_no_step_where_r_gives_nan(r):
    x, y = AIR[["Ozone"]], AIR["Temp"]
    arguments = {"weights": x["Ozone"].notna().to_numpy(float), "tuneGrid": STUMPS}
    once = {"method": "none"}
    both = train_both(r, (x, y), None, "gbm", control=once, newdata=x, verbose=False, **arguments)
    ours, is_gap = both.ours.predict(x), x["Ozone"].isna()

    assert np.isnan(both.theirs["raw"]).all()
    assert ours[~is_gap].corr(y) > 0.7
    assert_close(ours[is_gap].unique(), [y[~is_gap].mean()])


def test_trees_past_a_divergence_get_no_score(r):
    code = """function(x, y, weights) {
        set.seed(1)
        gbm::gbm.fit(x, y, w = weights, distribution = "multinomial", n.trees = 40, shrinkage = 0.5,
                     interaction.depth = 2, n.minobsinnode = 1, verbose = FALSE)$train.error[40]
    }"""
    x, y, weights = table_with_gaps(50, rows=160)
    grid = {"n_trees": 2, "interaction_depth": 2, "shrinkage": 0.5, "n_minobsinnode": 1}
    control = {"method": "cv", "index": {"Half": np.arange(80)}}
    arguments = {"weights": weights, "verbose": False, "seed": 1}
    short = train_both(r, (x, y), None, "gbm", control=control, tuneGrid=grid, **arguments)
    grid["n_trees"] = [2, 40]
    ours = train(x, y, "gbm", trControl=trainControl(**control), tuneGrid=grid, **arguments)

    assert np.isnan(r(code, x[:80], y[:80], weights[:80])).all()
    assert_close(ours.results["Accuracy"], [*short.theirs["results"]["Accuracy"], np.nan])
    assert "diverged within 40 trees" in ours.failures["error"].item()


@pytest.mark.parametrize("seed", [1, 2])
def test_two_classes_stay_with_r_once_the_odds_overflow(r, seed):
    random = np.random.RandomState(seed)
    x = pd.DataFrame(random.normal(size=(120, 3)), columns=list("uvw"))
    y = pd.Series(pd.Categorical(random.choice(["a", "b"], 120)))
    grid = {"n_trees": 300, "interaction_depth": 4, "shrinkage": 1, "n_minobsinnode": 1}
    both = train_both(r, (x, y), None, "gbm", control=THREE_FOLDS, tuneGrid=grid, verbose=False)
    assert_close(both.ours.results["Accuracy"], both.theirs["results"]["Accuracy"])


def test_an_empty_column_stops_rs_gbm_and_is_ignored_here(r):
    x, y = AIR[["Ozone", "Wind"]], AIR["Temp"]
    code = (
        "function(x, y) tryCatch(gbm::gbm.fit(x, y, distribution = 'gaussian'), error = toString)"
    )
    with_it, without = (fit_once(one, y, "gbm", STUMPS) for one in (x.assign(empty=np.nan), x))

    assert "only missing values" in r(code, x.assign(empty=np.nan), y)[0]
    assert with_it.predict().equals(without.predict())


def test_rpart_with_nothing_but_gaps_is_refused():
    with pytest.raises(InputError, match="every predictor is missing in every row"):
        fit_once({"x": [np.nan] * 30}, range(30), "rpart", {"cp": 0})


def test_rpart_refuses_a_class_for_nearly_every_row():
    x, y = {"x": range(20_000)}, [f"id{row}" for row in range(20_000)]
    with pytest.raises(InputError, match="at most 5,000 classes, but the outcome has 20,000"):
        train(x, y, "rpart", trControl=trainControl("cv", 3))
