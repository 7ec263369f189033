"""An Arrow dictionary column is a factor, with its levels in their order."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import pycaretfolds as pcf
from pycaretfolds.rbase.factor import as_factor
from support.checks import assert_close

RANDOM = np.random.default_rng(0)
FACTORS = pd.DataFrame(
    {
        "sick": pd.Categorical(RANDOM.choice(["yes", "no"], 60), ["yes", "no"]),
        "guess": pd.Categorical(RANDOM.choice(["yes", "no"], 60), ["yes", "no"]),
        "dose": pd.Categorical.from_codes(np.arange(60) % 3, ["low", "mid", "high"], ordered=True),
        "x": RANDOM.normal(size=60),
    }
)


@pytest.fixture
def table(tmp_path):
    FACTORS.to_parquet(tmp_path / "table.parquet")
    read = pd.read_parquet(tmp_path / "table.parquet", dtype_backend="pyarrow")
    assert str(read["dose"].dtype).startswith("dictionary")
    return read


def column_of(*chunks):
    return pd.Series(pd.arrays.ArrowExtensionArray(pa.chunked_array(chunks)))


def coded(codes, levels, kind="int8"):
    return pa.DictionaryArray.from_arrays(pa.array(codes, kind), pa.array(levels))


def test_the_first_level_is_the_positive_class(r, table):
    theirs = r("function(d) confusionMatrix(d$guess, d$sick)[c('positive', 'byClass')]", FACTORS)
    ours = pcf.confusionMatrix(table["guess"], table["sick"])

    assert ours.positive == theirs["positive"][0] == "yes"
    assert_close(ours.byClass, theirs["byClass"])


def test_an_ordered_one_gets_polynomial_contrasts(r, table):
    theirs = r("function(d) model.matrix(x ~ dose + sick, d)", FACTORS)
    ours = pcf.model_matrix("x ~ dose + sick", table)

    assert ours.columns.tolist() == theirs.columns.tolist()
    assert_close(ours, theirs)


def test_classes_are_sampled_in_level_order(r, table):
    code = """function(d) {
        set.seed(1)
        list(createDataPartition(d$dose)[[1]], groupKFold(d$dose)[[1]], upSample(d[4], d$sick)$x)
    }"""
    partition, group, balanced = r(code, FACTORS)
    pcf.set_seed(1)

    assert pcf.createDataPartition(table["dose"])[0].to_r().tolist() == partition.tolist()
    assert pcf.groupKFold(table["dose"])[0].to_r().tolist() == group.tolist()
    assert_close(pcf.upSample(table[["x"]], table["sick"])["x"], balanced)


def test_a_model_trains_and_predicts_as_in_r(r, table):
    code = """function(d) {
        set.seed(1)
        control <- trainControl("cv", 3, classProbs = TRUE, summaryFunction = twoClassSummary)
        fit <- train(sick ~ dose + x, d, method = "glm", metric = "ROC", trControl = control)
        list(fit$results[c("ROC", "Sens", "Spec")], predict(fit, d[5:1, ], "prob"))
    }"""
    scores, probabilities = r(code, FACTORS)
    control = pcf.trainControl("cv", 3, classProbs=True, summaryFunction=pcf.twoClassSummary)
    fit = pcf.train("sick ~ dose + x", table, "glm", metric="ROC", trControl=control, seed=1)

    assert_close(fit.results[["ROC", "Sens", "Spec"]], scores)
    assert_close(fit.predict(table[4::-1], "prob"), probabilities)


@pytest.mark.parametrize(
    ("column", "levels", "codes"),
    [
        (column_of(coded([2, None, 0], ["z", "unused", "a"])), ("z", "unused", "a"), [2, -1, 0]),
        (column_of(coded([1], ["z", "a"]), coded([0, 1], ["m", "z"])), ("z", "a", "m"), [1, 2, 0]),
        (column_of(coded([1, 0], ["z", "a"], "uint32")), ("z", "a"), [1, 0]),
        (column_of(coded([1, 0], [10, 2])), ("10", "2"), [1, 0]),
        (column_of(coded([1, 0, 2], ["z", None, "a"])), ("z", "a"), [-1, 0, 1]),
    ],
    ids=["gaps and unused levels", "chunks", "unsigned codes", "numbers", "a missing level"],
)
def test_every_layout_keeps_its_levels(column, levels, codes):
    factor = as_factor(column, "y")

    assert (factor.levels, factor.codes.tolist()) == (levels, codes)


@pytest.mark.live
def test_verify_gives_r_the_same_factor(table):
    import r_compat

    assert r_compat.confusionMatrix(table["guess"], table["sick"]).positive == "yes"
    assert r_compat.verify(pcf.createDataPartition, table["dose"], seed=1)
    assert r_compat.verify(pcf.model_matrix, "x ~ dose + sick", table)
