"""Saving and loading: the same answers, no training rows, and files that load for ever."""

import functools
import json
import os
import pickle
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest

import pycaretfolds as pcf
from pycaretfolds.models.direct.fit import DirectFit
from pycaretfolds.models.registry import METHODS, model_class
from pycaretfolds.saved import archive
from pycaretfolds.saved.kinds import FUNCTIONS, KINDS, MODELS, imported
from pycaretfolds.saved.values import VALUE_KINDS
from support import saved_cases
from support.saved_cases import CASES, DATA, LABEL, N_ROWS, NEW, SAMPLES, X, cells, trained

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")

KEEPING_ROWS = {"train-knn", "knn3", "train-steps"}
ROWS_NEEDED = "leaves out"


@functools.cache
def fit(name):
    if name == "train-xgbTree":
        pytest.importorskip("xgboost")
    return saved_cases.fit(name)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.pcf"


@pytest.fixture
def reloaded(path):
    def reload(model):
        pcf.save_model(model, path)
        return pcf.load_model(path)

    return reload


def outcome_of(function, model):
    try:
        return str(function(model))
    except pcf.InputError as error:
        return type(error)


@pytest.mark.parametrize("name", CASES)
def test_a_loaded_model_answers_and_prints_as_before(name, reloaded, path):
    model = fit(name)
    loaded = reloaded(model)

    for ours, before in zip(saved_cases.answers(loaded), saved_cases.answers(model), strict=True):
        pd.testing.assert_frame_equal(ours, before, check_exact=True)
    for function in (str, pcf.summary, pcf.coef):
        assert outcome_of(function, loaded) == outcome_of(function, model)
    if isinstance(model, pcf.Train):
        for table in ("results", "bestTune", "resample"):
            pd.testing.assert_frame_equal(getattr(loaded, table), getattr(model, table))
        assert loaded.control.index == model.control.index
        for function in (pcf.predictors, lambda x: x.finalModel, lambda x: x.preProcess):
            assert outcome_of(function, loaded) == outcome_of(function, model)
    if isinstance(model, DirectFit) or (
        isinstance(model, pcf.Train)
        and model.predictor.fit.importance(model.predictor.sample) is not None
    ):
        assert outcome_of(pcf.varImp, loaded) == outcome_of(pcf.varImp, model)
    first = path.read_bytes()
    pcf.save_model(loaded, path)
    assert path.read_bytes() == first


def shapes_in(stored, under=()):
    if isinstance(stored, dict) and "array" in stored:
        yield under, stored["array"]["shape"]
    elif isinstance(stored, dict):
        for name, part in stored.items():
            yield from shapes_in(part, (*under, name))
    elif isinstance(stored, list):
        for part in stored:
            yield from shapes_in(part, under)


@pytest.mark.parametrize("name", CASES)
def test_a_file_holds_no_rows_unless_they_predict(name, path):
    pcf.save_model(fit(name), path)
    stored, arrays = archive.unpacked(path.read_bytes())

    assert LABEL not in json.dumps(stored)
    assert "pycaretfolds." not in json.dumps(stored)
    per_row = [
        under
        for under, shape in shapes_in(stored)
        if N_ROWS in shape and not {"folds", "foldid", "svm machines"} & set(under)
    ]
    assert bool(per_row) == (name in KEEPING_ROWS), per_row
    if name not in {*KEEPING_ROWS, "BoxCoxTrans"}:  # which prints quartiles
        # A range has the extremes.
        assert sum(value.tobytes() in arrays for value in DATA["a"].to_numpy()) <= 2


def test_predictions_are_identical_in_a_new_process(tmp_path):
    expected = {}
    for name in CASES.keys() - {"train-xgbTree"}:
        pcf.save_model(fit(name), tmp_path / name)
        expected[name] = cells(fit(name))
    script = (
        "import json, pathlib, sys, pycaretfolds; from support.saved_cases import cells;"
        "files = pathlib.Path(sys.argv[1]).iterdir();"
        "print(json.dumps({one.name: cells(pycaretfolds.load_model(one)) for one in files}))"
    )
    paths = os.pathsep.join(map(str, Path(__file__).parents[1:3]))
    printed = subprocess.check_output(
        [sys.executable, "-c", script, tmp_path], env=os.environ | {"PYTHONPATH": paths}
    )

    assert json.loads(printed) == expected


@pytest.mark.parametrize("method", [m for m in METHODS if len(model_class(m).tasks) == 2])
def test_regression_too(method, reloaded):
    if method == "xgbTree":
        pytest.importorskip("xgboost")
    options = {"glmStepAIC": {"family": "gaussian"}, "nnet": {"linout": True}}
    model = trained(method, "y", **options.get(method, {}))

    assert cells(reloaded(model)) == cells(model)


@pytest.mark.parametrize("method", ["rpart", "treebag", "rf", "ranger", "gbm", "nb", "glm"])
def test_factors_that_are_split_as_such(method, reloaded):
    model = trained(method, by_formula=False)

    assert cells(reloaded(model)) == cells(model)


@pytest.mark.parametrize(
    "labels",
    [
        pd.Categorical([3, 1]),
        pd.Categorical([True, False]),
        pd.cut([1, 9], 2),
        pd.Categorical(["é\n", "=1"], ordered=True),
        pd.Categorical(pd.to_datetime(["2020-01-01", "2021-05-06"])),
    ],
)
def test_classes_keep_their_type(labels, reloaded):
    outcome = pd.Series(labels).take(DATA["two"].cat.codes).set_axis(DATA.index)
    model = pcf.train(X, outcome, "lda", trControl=pcf.trainControl("cv", 2), seed=1)

    pd.testing.assert_series_equal(reloaded(model).predict(X), model.predict(X))


def test_odd_names_dates_and_learnt_transforms(reloaded):
    data = DATA.assign(**{"a `b`": DATA["a"], "day": pd.date_range("2020", periods=N_ROWS)})
    model = pcf.lm(r"y ~ `a \`b\`` + day + cut(b, c(0, 3, 9)) + I(-(a > 2)) + factor(g)", data)

    assert pcf.predict(reloaded(model), data).equals(pcf.predict(model, data))


@pytest.mark.parametrize("name", ["lm", "glm", "step"])
def test_linear_generics_that_need_no_rows(name, reloaded):
    model = fit(name)
    loaded = reloaded(model)

    for function in (pcf.vcov, pcf.AIC, pcf.BIC, pcf.nobs, pcf.deviance, pcf.predictors):
        assert str(function(loaded)) == str(function(model))
    assert loaded.predict(NEW).equals(model.predict(NEW))
    assert str(loaded.anova) == str(model.anova)
    assert str(pickle.loads(pickle.dumps(loaded))) == str(model)


@pytest.mark.parametrize(
    ("name", "function"),
    [
        *((name, pcf.predict) for name in ("train-rf", "lm", "glm", "kfoldLM", "rpart", "gbm")),
        *((name, pcf.predict) for name in ("randomForest", "lda", "nnet", "svm", "ksvm", "knn3")),
        *(("lm", one) for one in (pcf.residuals, pcf.fitted, pcf.hatvalues, pcf.anova, pcf.step)),
        ("lm", lambda model: model.bse),
        ("lm", lambda model: pcf.update(model, ". ~ a")),
        ("glm", pcf.confint),
        ("multinom", pcf.residuals),
        ("train-knn", pcf.varImp),
        ("train-lm", lambda model: model.pred["obs"]),
        ("kfoldLM", lambda model: model.models[0]),
    ],
)
def test_what_needs_the_rows_says_so(name, function, reloaded):
    with pytest.raises(pcf.InputError, match=ROWS_NEEDED):
        function(reloaded(fit(name)))


def test_loaded_models_can_be_compared(reloaded):
    models = {name: fit(f"train-{name}") for name in ("glm", "lda")}
    loaded = {name: reloaded(model) for name, model in models.items()}

    assert pcf.resamples(loaded).values.equals(pcf.resamples(models).values)
    assert str(pcf.confusionMatrix(loaded["lda"])) == str(pcf.confusionMatrix(models["lda"]))


def test_what_a_user_wrote_is_refused_and_the_old_file_stays(path):
    from sklearn.linear_model import Ridge

    path.write_text("old")
    own = [
        Ridge(),
        pcf.train(X, DATA["y"], Ridge(), trControl=pcf.trainControl("none")),
        pcf.preProcess(X, "knnImpute", knnSummary=max),
        saved_cases.eliminated(pcf.lmFuncs.replace(pred=lambda fit, x: pcf.predict(fit, x))),
    ]
    for model in own:
        with pytest.raises(pcf.InputError, match="joblib or skops"):
            pcf.save_model(model, path)
    assert path.read_text() == "old"


def test_a_function_that_predicts_nothing_is_left_out(reloaded):
    control = pcf.trainControl("cv", 2, selectionFunction=lambda *args, **options: 0)
    model = trained("knn", trControl=control, tuneLength=2)
    loaded = reloaded(model)

    assert (cells(loaded), str(loaded)) == (cells(model), str(model))


def test_a_failed_write_leaves_the_old_file(path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    path.write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(pcf.InputError, match="No space"):
        pcf.save_model(fit("lm"), path)
    assert [one.read_text() for one in path.parent.iterdir()] == ["old"]


@pytest.mark.parametrize("sample", sorted(SAMPLES.glob("*/*.pcf")), ids=lambda one: one.stem)
def test_a_released_file_predicts_as_it_did(sample):
    model = pcf.load_model(sample)
    expected = json.loads(sample.with_suffix(".json").read_text())

    assert cells(model) == [pytest.approx(x, 1e-10) if type(x) is float else x for x in expected]
    assert str(model)


def test_every_model_has_a_sample_file():
    folder = SAMPLES / f"format-{archive.VERSION}"
    assert {one.stem for one in folder.glob("*.pcf")} == set(CASES), saved_cases.__doc__
    assert sum(one.stat().st_size for one in SAMPLES.rglob("*.*")) < 10**6
    stored = "".join(zipfile.Path(one, "model.json").read_text() for one in folder.glob("*.pcf"))
    assert [name for name in KINDS if f'{{"{name}":{{' not in stored] == ["fit left in R"]

    def leaves(base):
        return [leaf for one in base.__subclasses__() for leaf in leaves(one)] or [base]

    for name in dir(pcf):
        getattr(pcf, name)
    direct = {one for one in leaves(DirectFit) if one.__module__.startswith("pycaretfolds.")}
    assert direct <= {imported(kind.path) for kind in MODELS.values()}


def test_the_layout_is_that_of_released_files():
    """To change it, raise archive.VERSION, write samples, and keep the older ones loading.

    An added field needs a default. A renamed one needs a `form` that keeps its stored name.
    """
    layout = {
        "version": archive.VERSION,
        "records": {name: " ".join(sorted(kind.fields)) for name, kind in KINDS.items()},
        "values": list(VALUE_KINDS),
        "functions": [name for name, path in FUNCTIONS.items() if callable(imported(path))],
    }

    assert layout == json.loads(Path(__file__).with_name("layout.json").read_text())
