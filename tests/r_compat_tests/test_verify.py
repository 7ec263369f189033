"""verify on every mirrored function, and what it does with seeds and collations."""

import copy

import numpy as np
import pandas as pd
import polars as pl
import pytest
from r_compat_tests.test_linear import GENERICS

import pycaretfolds
import r_compat
from pycaretfolds import Folds, InputError, Stream, createFolds, get_stream, set_collation
from r_compat import RError, verify
from r_compat.checking.mirrored import MIRRORED
from r_compat.twins.direct import RFit
from r_compat.twins.settings import r_stream
from support.datasets import dataset

pytestmark = [pytest.mark.live, pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")]

CARS, IRIS, AIR = dataset("mtcars"), dataset("iris"), dataset("airquality")
HELD_OUT = {"obs": list("aabb"), "pred": list("abbb"), "a": [0.9, 0.3, 0.4, 0.1]}
HELD_OUT["b"] = [1 - share for share in HELD_OUT["a"]]
FLAGS = {"obs": [True, False] * 2, "pred": [True] * 3 + [False], False: HELD_OUT["b"]}
SCORES = pd.DataFrame({"RMSE": [3, 2.02, 2], "RMSESD": [1.0, 1, 1]})
CURVES = pycaretfolds.roc("am ~ wt + hp", CARS, quiet=True)
MIXED_CASE = list("aaaaBB") * 3


def call(name, *args, **kwargs):
    return pytest.param(name, args, kwargs, id=name)


CALLS = [
    call("set_seed", 3, "Rounding"),
    call("set_seed", Stream(4)),
    call("runif", 5, -1, 3),
    call("runif", 0),
    call("rnorm", 5, 2, 3),
    call("sample", 10, 3.7),
    call("sample", list("abc"), 5, True),
    call("sample", CARS["mpg"]),
    call("sample", list("abc"), 2, prob=[1, 1, 3]),
    call("rbinom", 6, [1, 200], [0.3, 0.6, None]),
    call("na_roughfix", AIR),
    call("na_roughfix", AIR["Ozone"]),
    call("sample_split", IRIS["Species"], 0.7),
    call("sample_n", CARS, 2, weight="wt", group_by=["am", "cyl"]),
    call("sample_frac", pl.from_pandas(CARS), 0.7),
    call("slice_sample", IRIS, prop=0.1, by="Species", weight_by=IRIS["Petal.Width"]),
    call("initial_split", AIR, 0.8, "Ozone"),
    call("vfold_cv", IRIS, 3, 2, "Species"),
    call("bootstraps", CARS, 3),
    call("cv_glm", CARS, pycaretfolds.glm("mpg ~ poly(hp, 2)", data=CARS)),
    call("createFolds", CARS["mpg"], 5),
    call("createFolds", pl.Series(MIXED_CASE), 3, list=False),
    call("createFolds", IRIS[["Species"]], 3, returnTrain=True),
    call("createFolds", pd.Categorical([10, 2, 100000] * 7), 3),
    call("createFolds", pd.date_range("2024-01-01", periods=3).date.repeat(7), 3),
    call("createMultiFolds", IRIS["Species"], 3, 2),
    call("createDataPartition", CARS["mpg"], p=0.8, list=False),
    call("createDataPartition", CARS["mpg"], 3, list=False, groups=3),
    call("createDataPartition", IRIS["Species"], 2, 0.2),
    call("createResample", CARS["mpg"], 3),
    call("createResample", CARS["mpg"], 1, False),
    call("createTimeSlices", range(20), 5, 2, False, 1),
    call("createTimeSlices", range(20), 15),
    call("groupKFold", CARS["carb"]),
    call("ksvm", "mpg ~ .", CARS, cross=3),
    call("svm", IRIS.iloc[:, :4], IRIS["Species"], probability=True),
    call("multinom", "Species ~ .", IRIS, decay=0.1),
    call("glmnet", CARS.iloc[:, 1:], CARS["mpg"], alpha=0.5),
    call("cv_glmnet", CARS[["wt", "hp"]], CARS["vs"], family="binomial", nfolds=3),
    call("naiveBayes", "Species ~ .", IRIS),
    call("nnet", "Species ~ .", IRIS, size=2, decay=0.1, maxit=20),
    call("read_csv", "examples/data/titanic.csv", stringsAsFactors=True),
    call("upSample", CARS, CARS["cyl"].astype("category")),
    call("downSample", CARS["mpg"], CARS["hp"] > 100, yname="strong"),
    call("randomForest", "Species ~ .", IRIS, ntree=4, importance=True),
    *(call(name, "Species ~ .", IRIS) for name in ("lda", "qda", "knn3")),
    call("knn", CARS[::2], CARS[1::2], CARS["gear"][::2], 4),
    call("kfoldLM", CARS, 3, "mpg ~ wt"),
    call("ranger", "Species ~ .", IRIS, 5, importance="permutation", probability=True),
    call("train", "mpg ~ wt", CARS, "lm", trControl=pycaretfolds.trainControl("cv", 3)),
    call("resamples", [pycaretfolds.kfoldLM(CARS, 4, f, seed=1) for f in ("mpg~wt", "mpg~hp")]),
    call("expand_grid", {"a": [1, 2], "b": ["x", "y"], "c": 0.5}),
    call("rpart_control", minbucket=3, cp=0),
    call("best", SCORES, "RMSE", False),
    call("oneSE", SCORES, "RMSE", 5, False),
    call("tolerance", SCORES, "RMSE", maximize=False),
    call("postResample", CARS["wt"], CARS["mpg"]),
    call("postResample", list("aabc"), list("abbb")),
    call("RMSE", [1, None, 4], [1, 2, 2], True),
    call("RMSE", [1, None], [1, 2]),
    call("MAE", [1, 2], [3, 5]),
    call("R2", CARS["wt"], CARS["mpg"], "traditional"),
    call("defaultSummary", HELD_OUT),
    call("twoClassSummary", HELD_OUT, ["b", "a"]),
    call("twoClassSummary", FLAGS),
    call("mnLogLoss", HELD_OUT),
    call("confusionMatrix", CARS["hp"] > 100, CARS["wt"] > 3, True),
    call(
        "confusionMatrix", CARS["gear"], CARS["cyl"] // 2 + 1, prevalence={3: 0.2, 4: 0.3, 5: 0.5}
    ),
    call("confusionMatrix", [[3, 1], [2, 5]], "B"),
    call("confusionMatrix", pd.crosstab(CARS["am"], CARS["vs"]), prevalence=0.3),
    call("prSummary", HELD_OUT),
    call("multiClassSummary", HELD_OUT),
    *(
        call(name, CARS["hp"] > 100, CARS["wt"] > 3, True)
        for name in ("sensitivity", "specificity")
    ),
    *(call(name, [[3, 1], [2, 5]], prevalence=0.3) for name in ("posPredValue", "negPredValue")),
    *(call(name, pd.crosstab(CARS["am"], CARS["vs"]), 1) for name in ("precision", "recall")),
    call("F_meas", HELD_OUT["pred"], HELD_OUT["obs"], beta=2),
    call("findLinearCombos", CARS.assign(total=CARS["wt"] + CARS["hp"])),
    call("BoxCoxTrans", CARS["hp"], CARS["wt"]),
    call("filterVarImp", IRIS.iloc[:, :4], IRIS["Species"]),
    call(
        "rfe", "mpg ~ .", CARS, rfeControl=pycaretfolds.rfeControl(pycaretfolds.lmFuncs, number=3)
    ),
    call("pickSizeBest", SCORES.assign(Variables=[1, 2, 3]), "RMSE", False),
    call("pickSizeTolerance", SCORES.assign(Variables=[1, 2, 3]), "RMSE", maximize=False),
    call("pickVars", {"var": list("abab"), "Overall": [1, 2, 5, 3]}, 1),
    call("predictors", pycaretfolds.lm("mpg ~ log(wt) + hp", CARS)),
    call("roc", "am ~ wt", CARS, ci=True),
    call("roc", controls=[1, 2, None], cases=[2, 3], percent=True),
    call("auc", CARS["am"], CARS["hp"], direction="<"),
    call("ci_auc", CURVES["hp"], 0.9),
    call("coords", CURVES["wt"], "best", ret="all"),
    call("roc_test", *CURVES.values()),
    call("preProcess", IRIS, ["BoxCox", "pca"]),
    call("preProcess", AIR.assign(one=1.0, kind="a"), ["zv", "YeoJohnson", "medianImpute"]),
    call("preProcess", AIR, "range", rangeBounds=(-1, 1)),
    call("preProcess", AIR, "knnImpute", knnSummary=np.median),
    call("nearZeroVar", CARS, 1.4),
    call("nearZeroVar", CARS, names=True),
    call("nearZeroVar", IRIS, saveMetrics=True),
    call("findCorrelation", CARS.corr(), 0.7, names=True),
    call("findCorrelation", CARS.corr().to_numpy(), 0.7, exact=False),
    call("dummyVars", "~ .", IRIS, sep=None),
    call("dummyVars", "Sepal.Width ~ Species * Petal.Width", IRIS, fullRank=True),
    call("model_matrix", "Ozone ~ splines::ns(Wind, 3) + factor(Month) * poly(Temp, 2)", AIR),
]


@pytest.mark.parametrize(("name", "args", "kwargs"), CALLS)
def test_each_function_matches_its_twin(name, args, kwargs):
    report = verify(getattr(pycaretfolds, name), *args, **kwargs)

    report.raise_for_mismatch()
    if isinstance(report.theirs, RFit):  # one class holds any such model
        return
    assert type(report.theirs).__name__.endswith(type(report.ours).__name__)
    assert {a for a in dir(report.ours) if a[0] != "_"} - set(dir(report.theirs)) <= {
        "fitted",
        "from_fitted",
        "ignored",
    }


def test_no_function_is_left_out():
    # varImp takes a trained model, so test_train.py has it. test_linear.py has lm and its generics.
    elsewhere = {"varImp", "importance", "lm", "glm", *(name for name, _ in GENERICS)}
    elsewhere |= {"rpart", "prune", "printcp", "gbm", "gbm_perf", "relative_influence"}  # models/
    elsewhere |= {"getTrainPerf", "modelCor"}  # test_inspection.py
    assert {case.values[0] for case in CALLS} == set(MIRRORED) - elsewhere


def test_a_twin_gives_carets_published_rows():
    rows = r_compat.createDataPartition(IRIS["Species"], p=0.8, list=False, seed=3456)
    assert rows.to_r()[:6].tolist() == [1, 2, 3, 5, 6, 7]
    assert len(-rows) == 30


def test_a_twin_draws_from_rs_own_stream_unless_it_has_a_seed():
    shared, stream, expected = get_stream().copy(), Stream(5), Stream(1, "Rounding")
    r_compat.set_seed(1, "Rounding")

    assert r_compat.runif(2).tolist() == expected.uniforms(2).tolist()
    assert r_compat.sample(10, seed=1).to_r().tolist() == [9, 4, 7, 1, 2, 5, 3, 10, 6, 8]
    r_compat.runif(3, seed=stream)
    assert stream.uniforms(1)[0] == Stream(5).uniforms(4)[3]
    assert (r_stream(), get_stream()) == (expected, shared)
    r_compat.set_seed(1)


def test_a_failed_twin_advances_no_stream():
    stream, before = Stream(1), r_stream()
    for seed in (None, stream):
        with pytest.raises(RError):
            r_compat.kfoldLM(CARS, 3, "mpg ~ wt", weights=-CARS["wt"], seed=seed)

    assert (stream, r_stream()) == (Stream(1), before)


def test_the_word_that_r_stores_as_na_crosses():
    state = Stream(1).to_r()
    state[1], state[5] = 1, -(2**31)
    verify(pycaretfolds.runif, 9, seed=Stream.from_r(state)).raise_for_mismatch()


@pytest.mark.parametrize("seed", [None, 7, Stream(7, "Rounding")], ids=str)
def test_verify_restores_every_stream(seed):
    before = get_stream().copy(), r_stream(), str(seed)
    report = verify(createFolds, CARS["mpg"], 3, seed=seed)

    assert report
    assert (get_stream(), r_stream(), str(seed)) == before
    assert report.ours == createFolds(CARS["mpg"], 3, seed=copy.deepcopy(seed))


def test_verify_starts_r_in_the_shared_streams_sample_kind():
    pycaretfolds.set_seed(1, "Rounding")
    report = verify(pycaretfolds.sample, 10)

    assert report.theirs.to_r().tolist() == [3, 4, 5, 7, 2, 8, 9, 6, 10, 1]
    assert [side.sample_kind for side in report.sides] == ["Rounding"] * 2


@pytest.mark.parametrize(
    ("collation", "order"), [("ICU", "aäBz"), ("C", "Bazä"), ("sv_SE.UTF-8", "aBzä")]
)
def test_r_runs_under_our_collation_and_gets_its_own_back(in_r, collation, order):
    before = in_r("function() sort(c('B', 'a'))").tolist()
    with set_collation(collation):
        report = verify(pycaretfolds.model_matrix, "~ 0 + g", {"g": list("zäBa")})

    assert report
    assert "".join(name[1] for name in report.theirs) == order
    assert [side.collation for side in report.sides] == [collation] * 2
    assert in_r("function() sort(c('B', 'a'))").tolist() == before


def test_a_custom_key_is_reported_as_not_mirrored():
    with set_collation(lambda text: -ord(text.lower()[0])):
        report = verify(createFolds, list("aaaabb") * 3, 4, seed=1)

    assert not report
    assert report.sides[1].collation.startswith("R's own")
    assert "collations differ: key <lambda> and R's own" in report.notes[0]


def test_an_error_in_r_is_a_mismatch_and_ours_is_raised():
    report = verify(createFolds, [0.05] * 20, 5)

    assert not report
    assert isinstance(report.ours, Folds)
    assert report.mismatches[0].first.theirs.startswith("an error: ")
    with pytest.raises(InputError, match="`k` must be"):
        verify(createFolds, range(9), 2.5)


def test_rs_mistake_with_a_predictor_named_y_is_not_hidden():
    assert not verify(pycaretfolds.upSample, {"y": [1, 1, 1, 2, 3, 4]}, list("aabbbb"))
