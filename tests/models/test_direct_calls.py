"""What all direct calls share: reading their data, reading new rows, and being verified."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest

import r_compat
from pycaretfolds import CaretWarning, InputError, gbm, predict, rpart, train, trainControl, varImp
from pycaretfolds.models.direct.data import read_data
from pycaretfolds.models.direct.schema import Schema
from r_compat.checking.direct import compare_in_use
from support.checks import assert_close
from support.datasets import dataset
from support.direct_parity import assert_same_as_r

AIR = dataset("airquality").set_axis([f"day {number}" for number in range(153)])
IRIS = dataset("iris")
TITANIC = pd.read_csv("examples/data/titanic.csv")
NONE = trainControl("none")


@pytest.mark.parametrize("intercept", [True, False])
def test_dummy_columns_are_those_of_rs_model_frame(r, intercept):
    code = """function(data, intercept) {
        frame <- model.frame(Ozone ~ poly(Wind, 2) + factor(Month) + Solar.R:I(Day > 3), data,
                             subset = Temp > 75 & Month != 6, weights = Day / 2)
        x <- model.matrix(`attr<-`(terms(frame), "intercept", as.integer(intercept)), frame)
        list(x = x[, colnames(x) != "(Intercept)"], y = frame$Ozone, w = model.weights(frame),
             omitted = length(attr(frame, "na.action")))
    }"""
    theirs = r(code, AIR, intercept)
    sample = read_data(
        "f",
        "Ozone ~ poly(Wind, 2) + factor(Month) + Solar.R:I(Day > 3)",
        AIR,
        subset="Temp > 75 & Month != 6",
        weights="Day / 2",
        factors="dummies" if intercept else "dummies without intercept",
    )

    assert list(sample.names) == list(theirs["x"].columns)
    assert list(sample.labels) == list(AIR.index[theirs["x"].index.astype(int) - 1])
    assert sample.source.omitted == theirs["omitted"]
    for name, ours in {"x": sample.x, "y": sample.y, "w": sample.weights}.items():
        assert_close(ours, theirs[name])


def test_transforms_a_subset_and_labelled_rows(r):
    formula = (
        "log(Ozone) ~ poly(Wind, 2) + factor(Month) + I(Solar.R > 200) + cut(Temp, c(0, 80, 99))"
    )
    fit = assert_same_as_r(r, rpart, formula, AIR, subset="Day > 2", weights="Day")
    assert fit.where.index.equals(AIR.query("Day > 2").dropna(subset="Ozone").index)


def test_text_booleans_and_odd_names(r):
    data = TITANIC[["Survived", "Sex", "Age", "Embarked"]][:150].rename(columns={"Age": "age (y)"})
    data = data.assign(Survived=data["Survived"].map({0: "no", 1: "yes"}), low=TITANIC["Fare"] < 9)
    assert_same_as_r(r, rpart, "Survived ~ .", data)


def test_classes_of_text_are_those_of_the_rows_that_are_used(r):
    flowers = IRIS.astype({"Species": str})
    fit = assert_same_as_r(r, rpart, "Species ~ .", flowers, subset="Species != 'setosa'")
    assert fit.yprob.columns.tolist() == ["versicolor", "virginica"]


def test_a_column_that_names_the_rows_gets_a_warning():
    with pytest.warns(CaretWarning, match="Name has a level for every row"):
        rpart("Temp ~ Name", AIR.assign(Name=AIR.index), xval=0)


@pytest.mark.parametrize("function", [rpart, gbm])
def test_new_rows_are_read_by_name_and_label(function):
    data = TITANIC[["Fare", "Sex", "Age", "Embarked"]]
    fit = pickle.loads(pickle.dumps(function("Fare ~ .", data=data, seed=1)))
    new = data[["Embarked", "Age", "Sex"]].iloc[[5, 1, 61]].assign(other=1)
    new["Sex"] = pd.Categorical(new["Sex"], ["male", "unused", "female"])
    expected = predict(fit, data).iloc[[5, 1, 61]]

    assert predict(fit, new).equals(expected)
    assert predict(fit, pl.from_pandas(new)).tolist() == expected.tolist()
    assert "<pre>" in fit._repr_html_()
    with pytest.raises(InputError, match="'Age'"):
        predict(fit, new.drop(columns="Age"))
    with pytest.raises(InputError, match="Embarked has new levels.*'X'"):
        predict(fit, new.assign(Embarked="X"))


def test_incomplete_new_rows_get_no_answer_or_are_left_out():
    schema, new = Schema.of(read_data("f", "Temp ~ Ozone", AIR)), AIR[3:6]
    rows = schema.read(new)
    assert rows.numbers(rows.x[:, 0]).equals(new["Ozone"].astype(float))
    none = schema.read(new[1:2])
    assert none.numbers(none.x[:, 0]).isna().tolist() == [True]
    with pytest.warns(CaretWarning, match="1 rows with missing predictors are left out"):
        assert schema.read(new, "na.omit").index.tolist() == ["day 3", "day 5"]
    with pytest.raises(InputError, match="`newdata` must have no missing values"):
        schema.read(new, "na.fail")


def test_na_exclude_leaves_rows_out_as_na_omit_does():
    excluded, omitted = (rpart("Temp ~ .", AIR, na_action=f"na.{r}") for r in ("exclude", "omit"))
    assert predict(excluded).index.equals(AIR.dropna().index)
    assert predict(excluded).equals(predict(omitted))


def test_an_array_without_names_is_read_by_position():
    x = IRIS.iloc[:, :4].to_numpy()
    schema = Schema.of(read_data("f", x, IRIS["Species"]))
    assert_close(schema.read(x[:2]).x, x[:2])
    with pytest.raises(InputError, match="must have 4 columns"):
        schema.read(x[:, :3])


def test_a_final_model_reads_the_table_or_its_own_columns_unless_preprocessed():
    model = train("Petal.Width ~ Species", IRIS, "rpart", trControl=NONE, tuneGrid={"cp": 0.01})
    dummies = pd.get_dummies(IRIS["Species"], "Species", "", dtype=float)
    scaled = train("Petal.Width ~ .", IRIS, "rpart", "scale", trControl=NONE)

    assert predict(model.finalModel, IRIS).equals(predict(model, IRIS))
    assert predict(model.finalModel, dummies).equals(predict(model, IRIS))
    assert varImp(model.finalModel).equals(varImp(model, scale=False).importance)
    with pytest.raises(InputError, match="fitted to preprocessed columns"):
        predict(scaled.finalModel, IRIS)


@pytest.mark.parametrize(
    ("args", "arguments", "message"),
    [
        (("Temp ~ .",), {}, "f needs a formula and data"),
        (("~ Wind", AIR), {}, "a response on its left"),
        (("Temp ~ 1", AIR), {}, "a predictor on its right"),
        (("Temp ~ Wind + offset(Day)", AIR), {}, "takes no offset"),
        (("Temp ~ .", AIR), {"na_action": "na.fail"}, "`data` must have no missing values"),
        (("Temp ~ .", AIR), {"na_action": "na.pass"}, "`data` must have no missing values"),
        (("Temp ~ .", AIR.assign(Day=np.nan)), {}, "Every row has a missing value.*'Day'"),
        (("Temp ~ Wind", AIR.assign(Wind=np.inf)), {"factors": "codes"}, "no infinite values"),
        (("Temp ~ Wind", AIR), {"weights": "Day - 5"}, "zero or more"),
        ((IRIS.iloc[:, 1:], IRIS["Sepal.Length"]), {}, "needs numbers in `x`, but 'Species'"),
        ((AIR[["Wind"]], AIR["Temp"][::-1]), {}, "in another order"),
        (("Species ~ .", IRIS[:100]), {"empty_classes": "refuse"}, "'virginica'.*has no rows"),
    ],
)
def test_bad_data_is_refused(args, arguments, message):
    with pytest.raises(InputError, match=message):
        read_data("f", *args, **arguments)


@pytest.mark.live
def test_verify_notices_a_wrong_part_and_wrong_predictions():
    report = r_compat.verify(rpart, "Species ~ .", IRIS, seed=1)
    ours, theirs = report.ours, report.theirs
    assert report
    assert not r_compat.compare(rpart("Species ~ .", IRIS, seed=2), theirs)

    shifted = ours.tree.nodes._replace(threshold=ours.tree.nodes.threshold + 0.3)
    wrong = replace(ours, tree=replace(ours.tree, nodes=shifted))
    failed = [check.quantity for check in compare_in_use(wrong, theirs, {}) if not check.passed]
    assert "predict(type='class')" in failed
    assert not r_compat.compare(wrong, theirs)  # by its printout
