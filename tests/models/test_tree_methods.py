"""`train`'s "rpart2" and "treebag", against caret's."""

import numpy as np
import pandas as pd
import pytest

from pycaretfolds import Stream, predict, train, trainControl, varImp
from support import live
from support.checks import assert_close
from support.datasets import dataset
from support.train_parity import train_both
from support.tree_cases import THREE_FOLDS, WITH_PROBABILITIES, case, table_with_gaps

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")


def assert_random_call(r, method, seed):
    x, y, weights = table_with_gaps(seed, rows=90)
    random = np.random.RandomState(seed)
    if method == "treebag":  # R misplaces a row that has no predictor
        x = x.assign(whole=random.randint(5, size=90))
    if random.rand() < 0.4:
        x = x.ffill().bfill()
    control = {"method": random.choice(["cv", "boot"]), "number": 2, "savePredictions": True}
    control["classProbs"] = bool(seed % 4 and random.rand() < 0.5)
    if method == "treebag":
        arguments = {"nbagg": random.randint(1, 7)}
        if seed % 5 == 0:
            control, arguments = {"method": "oob"}, {"nbagg": 4, "keepX": True}
    else:
        control["search"] = random.choice(["grid", "grid", "random"])
        arguments = {"tuneLength": random.randint(1, 5), "weights": weights}
    arguments = {name: value for name, value in arguments.items() if value is not None}
    common = {"control": control, "seed": seed, "newdata": x[:30], "importance": True}
    train_both(r, (x, y), None, method, **common, **arguments).assert_same()


@pytest.mark.live
@pytest.mark.parametrize("method", ["rpart2", "treebag"])
@pytest.mark.parametrize("first", [0, 50])
def test_random_calls_equal_live_r(method, first):
    for seed in range(first, first + 50):
        assert_random_call(live.run_r, method, seed)


@pytest.mark.parametrize("method", ["rpart2", "treebag"])
@pytest.mark.parametrize("seed", [0, 2, 5])
def test_a_slice_of_those_calls(r, method, seed):
    assert_random_call(r, method, seed)


@pytest.mark.parametrize("method", ["rpart2", "treebag"])
@pytest.mark.parametrize("name", ["Glass", "Servo"])
def test_the_defaults_on_real_tables(r, method, name):
    formula, data = case(name)
    arguments = {"control": THREE_FOLDS, "newdata": data[::9], "importance": True}
    train_both(r, formula, data, method, **arguments).assert_same()


@pytest.mark.parametrize("method", ["rpart2", "treebag"])
def test_a_control_replaces_the_defaults(r, method):
    code = """function(method) {
        set.seed(1)
        fit <- train(Species ~ ., iris, method = method, trControl = trainControl("cv", 2),
                     control = rpart::rpart.control(minbucket = 20, cp = 0.1))
        c(fit$results$Accuracy, runif(1))
    }"""
    stream, control = Stream(1), {"minbucket": 20, "cp": 0.1}
    fit = train(
        *case("iris"), method, trControl=trainControl("cv", 2), control=control, seed=stream
    )
    assert_close([*fit.results["Accuracy"], *stream.uniforms(1)], r(code, method))


@pytest.mark.parametrize("method", ["rpart2", "treebag"])
def test_gaps_in_new_rows_alone_follow_the_surrogates(r, method):
    x = dataset("iris")
    y, new = x.pop("Species"), x[::5].assign(**{"Petal.Length": np.nan, "Petal.Width": np.nan})
    both = train_both(r, (x, y), None, method, control=WITH_PROBABILITIES, newdata=new)

    both.assert_same()
    assert_close(predict(both.ours.finalModel, new, type="prob"), both.theirs["prob"])
    assert_close(varImp(both.ours.finalModel), varImp(both.ours, scale=False).importance)


def test_a_row_with_no_predictor_costs_treebag_its_resample(r):
    """R drops that row, and hands its neighbours' predictions to the rest."""
    code = """function(x, y) {
        set.seed(1)
        fit <- ipred::ipredbagg(y, x)
        predict(fit, rbind(x[1, ] * NA, x[c(1, 150), ])) - predict(fit, x[c(1, 1, 150), ])
    }"""
    x = dataset("iris").drop(columns="Species")
    y = x.pop("Petal.Length")
    assert abs(r(code, x, y)[1]) > 1

    x.iloc[0] = np.nan
    fit = train(x, y, "treebag", trControl=trainControl("cv", 3), nbagg=3, seed=1)
    assert fit.resample["RMSE"].isna().sum() == 1


def test_the_bag_prints_as_rs(r):
    code = "function() capture.output(ipred::ipredbagg(iris$Species, iris[1:4], nbagg = 3))"
    fit = train(*case("iris"), "treebag", trControl=trainControl("none"), nbagg=3)
    assert str(fit.finalModel).strip() == "\n".join(r(code)).strip()


def test_treebag_keeps_the_meaning_of_text_where_r_renumbers_it(r):
    labels = ["a"] * 2 + ["b", "c", "d"] * 20
    x = pd.DataFrame({"label": labels})
    y = x["label"].map({"a": 0.0, "b": 10.0, "c": 50.0, "d": 90.0})
    code = """function(x, y) sapply(list(x, data.frame(label = factor(x$label))), function(x) {
        set.seed(1)
        fit <- train(x, y, "treebag", trControl = trainControl("none"))
        predict(fit, x[3, , drop = FALSE])
    })"""
    as_text, as_factor = r(code, x, y)
    fit = train(x, y, "treebag", trControl=trainControl("none"), seed=1)

    assert_close(fit.predict(x[2:3]), [as_factor])
    assert as_factor <= 10 < as_text
