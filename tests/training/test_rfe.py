"""rfe against caret, and as users go on to use its result."""

import contextlib
import dataclasses
import functools
import pickle

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

import pycaretfolds
import r_compat
from pycaretfolds import (
    CaretKFold,
    CaretWarning,
    InputError,
    RfeFunctions,
    Stream,
    caretFuncs,
    createFolds,
    get_stream,
    lmFuncs,
    multiClassSummary,
    pickSizeBest,
    pickSizeTolerance,
    pickVars,
    predict,
    predictors,
    resamples,
    rfe,
    rfeControl,
    rfFuncs,
    runif,
    set_seed,
    train,
    trainControl,
    twoClassSummary,
    varImp,
)
from support.checks import assert_close
from support.datasets import dataset

pytestmark = pytest.mark.filterwarnings(
    "ignore::pycaretfolds.CaretWarning", "ignore::r_compat.RWarning"
)

CARS, IRIS = dataset("mtcars"), dataset("iris")
X, Y = CARS.iloc[:, 1:], CARS["mpg"]
BY_LM = rfeControl(lmFuncs, method="cv", number=5)
CV2 = trainControl("cv", 2)


def lines(printout):
    return [line.rstrip() for line in str(printout).strip().split("\n")]


def test_the_check_values():
    found = rfe(X, Y, [2, 4, 10], rfeControl=BY_LM, seed=1)
    assert_close(found.results["RMSE"], [3.73806465, 3.07431419, 3.55205588])


IN_R = """function(inputs, functions, control, inner, options, newdata) {
    if (is.character(inputs[[1]])) inputs[[1]] <- as.formula(inputs[[1]])
    control <- do.call(rfeControl, c(list(get(functions)), control))
    if (!is.null(inner)) options$trControl <- do.call(trainControl, inner)
    set.seed(1)
    fit <- do.call(rfe, c(inputs, list(sizes = 1:3, rfeControl = control), options))
    list(
        results = fit$results, chosen = fit$optVariables, importance = varImp(fit),
        pred = as.data.frame(predict(fit, newdata)), next_draw = runif(1),
        printout = paste(capture.output(fit), collapse = "\\n")
    )
}"""


@pytest.mark.parametrize(
    ("inputs", "functions", "control", "inner", "options"),
    [
        ((X, Y), "lmFuncs", {"number": 4, "rerank": True}, None, {"metric": "Rsquared"}),
        ((X, Y), "rfFuncs", {"method": "cv", "number": 3, "rerank": True}, None, {"ntree": 20}),
        (("Species ~ .", IRIS), "rfFuncs", {"number": 3}, None, {"ntree": 10}),
        ((X, Y), "lmFuncs", {"method": "LOOCV"}, None, {}),
        ((X, Y), "lmFuncs", {"method": "boot632", "number": 3}, None, {}),
        (("Petal.Width ~ .", IRIS), "lmFuncs", {"method": "LGOCV", "number": 3}, None, {}),
        (
            ("Species ~ .", IRIS),
            "caretFuncs",
            {"method": "cv", "number": 2, "seeds": None},
            {"method": "cv", "number": 2, "classProbs": True},
            {"method": "knn", "preProcess": "scale"},
        ),
    ],
)
def test_a_whole_script_gives_carets_numbers(r, inputs, functions, control, inner, options):
    newdata = (X if inputs[0] is X else IRIS).iloc[::15, ::-1].reset_index(drop=True)
    theirs = r(IN_R, list(inputs), functions, control, inner, options, newdata)

    set_seed(1)
    settings = rfeControl(getattr(pycaretfolds, functions), **control)
    trained = {} if inner is None else {"trControl": trainControl(**inner)}
    ours = rfe(*inputs, [1, 2, 3], rfeControl=settings, **options, **trained)
    ours = pickle.loads(pickle.dumps(ours))

    assert_close(ours.results, theirs["results"])
    assert predictors(ours) == theirs["chosen"].tolist()
    assert ours.varImp().index.tolist() == theirs["importance"].index.tolist()
    assert_close(varImp(ours), theirs["importance"])
    pred = pd.DataFrame(predict(ours, newdata))
    r_compat.compare(pred.to_numpy(), theirs["pred"].to_numpy()).raise_for_mismatch()
    assert runif(1)[0] == theirs["next_draw"][0]
    assert lines(ours) == lines(theirs["printout"][0])


def noisy_summary(data, lev, model):
    return {"Hits": (data["pred"] == data["obs"]).mean() + runif(1)[0], "Rows": len(data)}


def random_call(seed, family):
    rng = np.random.default_rng(seed)

    def pick(*choices):
        return choices[rng.integers(len(choices))]

    n, p = rng.integers(30, 50), rng.integers(3, 6)
    x = pd.DataFrame(rng.normal(size=(n, p)).round(2), columns=list("eDcBa")[:p])
    y = x["e"] - x["c"] + rng.normal(size=n).round(2)
    functions, options = getattr(pycaretfolds, family), {}
    method = pick("lm", "knn", "rpart", "pls", "glmnet", "lda") if family == "caretFuncs" else None
    has_classes = method == "lda" or (family != "lmFuncs" and method != "lm" and pick(0, 1))
    if has_classes:
        count = pick(2, 3)
        y = pd.qcut(y.rank(method="first"), count, list("pqr")[:count]).cat.as_unordered()
        summaries = [multiClassSummary, *[twoClassSummary] * (count == 2)]
        functions = functions.replace(summary=pick(functions.summary, *summaries))
    if method is not None:
        inner = trainControl("cv", 2, classProbs=bool(has_classes))
        options = {"method": method, "trControl": inner, "tuneLength": 2}
    if method == "rpart":
        options = {**options, "tuneGrid": {"cp": [0, 0.001]}, "control": {"minsplit": 4}}
    if family == "rfFuncs":
        options = {"ntree": pick(5, 20)}
    if seed % 7 == 0:
        functions = functions.replace(summary=noisy_summary)
    if seed % 5 == 0 and not has_classes:
        functions = functions.replace(selectSize=functools.partial(pickSizeTolerance, tol=20))
    if seed % 6 == 0 and method in (None, "lm", "rpart"):
        x["flat"] = 1.0
    schemes = ["cv", "CV", "boot", "LGOCV", "repeatedcv"]
    scheme = pick(
        *schemes, *["boot632"] * (not has_classes), *["LOOCV"] * (seed % 20 == 1 and not options)
    )
    control = rfeControl(
        functions,
        pick(True, False),
        scheme,
        pick(True, False),
        number=2 if options else pick(2, 3),
        repeats=2 if scheme == "repeatedcv" else None,
        returnResamp=pick("final", "all", "none"),
        timingSamps=pick(0, 5),
        seeds=pd.NA
        if scheme == "boot632"
        else pick(pd.NA, None, [range(k, k + 9) for k in range(60)]),
    )
    # R stops when it has to rank a lone column by class, or a tree that has no split.
    sizes = rng.choice(
        np.arange(1 if method in (None, "lm") and not has_classes else 2, 8), pick(1, 2)
    )
    inputs = x, y
    if seed % 3 == 0:
        table = x.assign(g=rng.permutation(np.arange(n) % 2).astype(str), out=y)
        table.iloc[0, 0] = np.nan
        inputs = "out ~ .", table
    return (*inputs, sizes), {"rfeControl": control, "seed": seed, **options}


def is_chosen_by_rounding(profile):
    """A constant column adds nothing, so the sizes with and without it differ only by rounding."""
    errors = np.sort(profile.results.get("RMSE", []))
    return len(errors) > 1 and errors[1] - errors[0] < 1e-14


@pytest.mark.live
@pytest.mark.parametrize(
    ("family", "count"), [("lmFuncs", 45), ("rfFuncs", 40), ("caretFuncs", 15)]
)
def test_random_calls_match_caret(family, count):
    for seed in range(count):
        inputs, options = random_call(seed, family)
        report = r_compat.verify(rfe, *inputs, **options)
        if report or not is_chosen_by_rounding(report.theirs):
            report.raise_for_mismatch()
        else:
            assert_close(report.ours.results, report.theirs.results)


@pytest.mark.live
def test_verify_notices_a_wrong_answer():
    report = r_compat.verify(rfe, X, Y, [2, 4], rfeControl=BY_LM, seed=1)
    ours = report.ours
    for change in (
        {"optVariables": ours.optVariables[::-1]},
        {"results": ours.results.assign(MAE=1.0)},
        {"variables": ours.variables.assign(Overall=1.0)},
    ):
        assert not r_compat.compare(dataclasses.replace(ours, **change), report.theirs)
    assert r_compat.verify(predictors, report)
    assert r_compat.verify(varImp, report, drop=True)
    assert r_compat.verify(predict, report, X[:3])


@pytest.mark.live
def test_given_resamples_and_labels_that_are_not_text():
    y = (Y > 20).astype("category")
    control = rfeControl(index=createFolds(y, 3, returnTrain=True, seed=1), saveDetails=True)
    options = {"method": "rpart", "trControl": CV2, "tuneGrid": {"cp": 0}, "seed": 1}
    report = r_compat.verify(rfe, X, y, [3], rfeControl=control, **options)

    report.raise_for_mismatch()
    assert set(report.ours.predict(X)) == {False, True}
    x = X.assign(cyl=X["cyl"].astype(str)).rename(columns={"wt": "kerb weight"})
    control = rfeControl(rfFuncs, index=CaretKFold(3), saveDetails=True)
    r_compat.verify(rfe, x, y, [3], rfeControl=control, ntree=9, seed=1).raise_for_mismatch()


def test_the_picking_rules_are_carets(r):
    rng = np.random.default_rng(1)
    results = [
        pd.DataFrame({"Variables": rng.permutation(6) + 1, "Score": rng.integers(50, 56, 6) / 10})
        for _ in range(100)
    ]
    variables = [
        pd.DataFrame({"var": list("bAaCbAaC"), "Overall": rng.choice([0, 0.1, 0.3, np.nan], 8)})
        for _ in range(100)
    ]
    code = """function(results, variables) list(
        sapply(results, pickSizeBest, "Score", TRUE),
        sapply(results, pickSizeTolerance, "Score", 3, FALSE),
        sapply(variables, function(table) paste(pickVars(table, 3), collapse = ""))
    )"""
    best, tolerated, names = r(code, results, variables)

    assert [pickSizeBest(table, "Score", True) for table in results] == best.tolist()
    assert [pickSizeTolerance(x, "Score", 3, maximize=False) for x in results] == tolerated.tolist()
    assert ["".join(pickVars(table, 3)) for table in variables] == names.tolist()


def ranking_by_draws():
    # A local function goes to workers by value. They cannot import this module.
    def rank(model, x, y):
        drawn = pd.DataFrame({"Overall": runif(x.shape[1]), "var": x.columns})
        return drawn.sort_values("Overall", ascending=False)

    return lmFuncs.replace(rank=rank)


ON_WORKERS = [
    {"rfeControl": BY_LM},
    {"rfeControl": rfeControl(ranking_by_draws(), True, number=4, seeds=None)},
    {"rfeControl": rfeControl(ranking_by_draws(), number=4)},
    {"rfeControl": rfeControl(rfFuncs, number=3, seeds=None), "ntree": 5},
    {"rfeControl": rfeControl(number=2), "method": "knn", "trControl": CV2},
    {"rfeControl": rfeControl(number=2, seeds=None), "method": "knn", "trControl": CV2},
]


@pytest.mark.parametrize("backend", ["threading", "loky", "dask"])
def test_results_do_not_depend_on_workers(backend):
    with contextlib.ExitStack() as stack:
        if backend == "dask":
            distributed = pytest.importorskip("distributed")
            settings = {"n_workers": 1, "threads_per_worker": 2, "dashboard_address": None}
            stack.enter_context(distributed.Client(processes=False, protocol="inproc", **settings))
        stack.enter_context(joblib.parallel_config(backend))
        for options in ON_WORKERS:
            streams, shared = [Stream(1), Stream(1)], get_stream().copy()
            alone, spread = (
                rfe(X, Y, [2, 4], n_jobs=n_jobs, seed=stream, **options)
                for n_jobs, stream in zip((1, 2), streams, strict=True)
            )
            pd.testing.assert_frame_equal(alone.results, spread.results, check_exact=True)
            pd.testing.assert_frame_equal(alone.variables, spread.variables, check_exact=True)
            assert streams[0] == streams[1] != Stream(1)
            assert get_stream() == shared


def test_workers_that_cannot_be_used_are_mentioned():
    with pytest.warns(CaretWarning, match=r"`n_jobs` is ignored.*seeds=None"):
        rfe(X, Y, [2], n_jobs=2, **ON_WORKERS[2])


def test_drawn_seeds_can_be_given_again():
    first = rfe(X, Y, [2], seed=1, **ON_WORKERS[1])
    again = rfe(X, Y, [2], rfeControl=first.control, seed=2)
    pd.testing.assert_frame_equal(first.variables, again.variables)


def test_functions_of_ones_own_can_wrap_scikit_learn():
    functions = RfeFunctions(
        fit=lambda x, y, first, last, **options: DecisionTreeClassifier(**options).fit(x, y),
        pred=lambda model, x: model.predict(x),
        rank=lambda model, x, y: pd.DataFrame(
            {"Overall": model.feature_importances_, "var": x.columns}
        ).sort_values("Overall", ascending=False),
    )
    control = rfeControl(functions, method="cv", number=3)
    found = rfe("Species ~ .", IRIS, [1, 2], rfeControl=control, max_depth=2, random_state=0)

    assert found.optVariables[0].startswith("Petal")
    assert found.predict(IRIS[148:]).to_dict() == {148: "virginica", 149: "virginica"}


def test_names_that_stop_caret_change_nothing():
    names = {name: f"{name} (`raw`)" for name in X}
    for options in (ON_WORKERS[0], {**ON_WORKERS[4], "method": "lm"}):
        plain, odd = (rfe(x, Y, [2], seed=1, **options) for x in (X, X.rename(columns=names)))
        assert odd.optVariables == [names[name] for name in plain.optVariables]
        assert_close(odd.results, plain.results)
    assert "log(wt)" in rfe("mpg ~ log(wt) + hp", CARS, 1, rfeControl=BY_LM).optVariables


def test_new_rows_need_only_the_chosen_columns_and_keep_their_labels():
    found = rfe(X, Y, [2, 4], rfeControl=BY_LM, seed=1)
    new = X.loc[[7, 3], found.optVariables[::-1]].assign(wt=[np.nan, 3.215])

    assert_close(found.predict(new), [np.nan, found.fit.fittedvalues[3]])
    assert found.predict(new).index.tolist() == [7, 3]
    assert varImp(found, drop=True).index.sort_values().tolist() == sorted(found.optVariables)
    with pytest.raises(InputError, match="lacks the predictor 'wt'"):
        found.predict(X.drop(columns="wt"))
    unnamed = rfe(X.to_numpy(), Y.to_numpy(), [2, 4], rfeControl=BY_LM, seed=1)
    assert_close(unnamed.predict(X.to_numpy()), found.predict(X))
    with pytest.raises(InputError, match="must have 10 columns"):
        unnamed.predict(CARS.to_numpy())


def test_a_formula_leaves_incomplete_rows_out():
    air = dataset("airquality")
    found = rfe("Ozone ~ .", air, [2], rfeControl=BY_LM)

    assert found.control.index.n_rows == len(air.dropna())
    with pytest.warns(CaretWarning, match="2 rows with missing predictors are left out"):
        assert found.predict(air[:7]).index.tolist() == [0, 1, 2, 3, 6]


def test_it_can_be_compared_with_a_model_on_the_same_resamples():
    control = rfeControl(lmFuncs, method="cv", number=5, returnResamp="all")
    found = rfe(X, Y, [2, 4], rfeControl=control, seed=1)
    full = train(X, Y, "lm", trControl=trainControl(index=found.control.index))

    differences = resamples({"rfe": found, "lm": full}).diff("RMSE")
    assert_close(differences.statistics["estimate"], [3.07431419 - 3.55205588])


def by(**functions):
    return {"rfeControl": rfeControl(lmFuncs.replace(**functions), number=2)}


@pytest.mark.parametrize(
    ("inputs", "options", "message"),
    [
        ((X,), {}, "rfe needs x and y"),
        ((X, Y, [0, 2]), by(), "`sizes` must be a whole number of at least 1"),
        ((X, Y, [2], BY_LM), {}, "Name the result of rfeControl"),
        ((X, Y), {"rfeControl": CV2}, r"made by rfeControl"),
        ((X, Y), {"weights": Y}, "cannot divide `weights`"),
        ((X.rename(columns={"wt": "y"}), Y), by(), "overwrites the predictor 'y'"),
        ((IRIS.iloc[:, :4], IRIS["Species"]), by(), "needs a numeric outcome"),
        ((IRIS.iloc[:, 1:], IRIS.iloc[:, 0]), by(), "'Species' does not hold them"),
        (
            (IRIS.iloc[:, 1:], IRIS.iloc[:, 0]),
            {"method": "lm", "trControl": CV2},
            "In Resample01, with 4 of the variables: The model ranks .*'Speciesv",
        ),
        (
            ("Species ~ .", IRIS[50:].astype({"Species": str})),
            {
                "rfeControl": rfeControl(caretFuncs.replace(summary=twoClassSummary)),
                "method": "lda",
            },
            r"trainControl\(classProbs=True\)",
        ),
        ((X, Y), {"rfeControl": rfeControl(lmFuncs, seeds=[[1], 2])}, "25 lists of 3 seeds"),
        ((X, Y), {"rfeControl": rfeControl(index=[range(9), range(32)])}, "no rows to test on"),
        ((X, Y), by(pred=lambda model, x: [1.0]), "one value per row"),
        ((X, Y), by(rank=lambda model, x, y: [1.0]), "the column 'var'"),
        ((X, Y), by(selectSize=lambda x, metric, maximize: 11), "at most 10"),
        ((X, Y), by(selectVar=lambda y, size: ["weight"]), "distinct names among"),
    ],
)
def test_bad_input_is_refused_and_draws_nothing(inputs, options, message):
    before = get_stream().copy()
    with pytest.raises(InputError, match=message):
        rfe(*inputs, **options)
    assert get_stream() == before


def test_bad_settings_are_refused():
    with pytest.raises(TypeError, match="Did you mean 'sizes'"):
        rfe(X, Y, size=2, rfeControl=BY_LM)
    with pytest.raises(TypeError, match="Did you mean 'summary'"):
        lmFuncs.replace(sumary=twoClassSummary)
    with pytest.raises(InputError, match="`method` must be one of"):
        rfeControl(method="none")
    with pytest.raises(InputError, match="`functions` must be lmFuncs"):
        rfeControl("lmFuncs")
    with pytest.raises(InputError, match="The best Kappa is negative"):
        pickSizeTolerance({"Variables": [1, 2], "Kappa": [-0.5, -0.1]}, "Kappa", maximize=True)


def test_calls_that_stop_caret_run():
    control = rfeControl(rerank=True, method="boot632", saveDetails=True, number=2, seeds=None)
    found = rfe("Species ~ .", IRIS, 1, rfeControl=control, method="lda", trControl=CV2, seed=1)

    assert found.variables["Variables"].value_counts().to_dict() == {4: 12, 1: 3}
    assert list(found.resample) == ["Variables", "Accuracy", "Kappa", "Resample"]
    assert (
        set(found.pred["Resample"]) == set(found.resample["Resample"]) == {"Resample1", "Resample2"}
    )
    pooled = rfe(X, Y, 2, rfeControl=rfeControl(lmFuncs, method="LOOCV", saveDetails=True))
    assert pooled.pred["rowIndex"].tolist() == [*range(32)] * 2
