"""Models that R saved, against R's own answers. save_models.R makes both."""

import functools
import subprocess
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pycaretfolds as pcf
from pycaretfolds import InputError, predict, readRDS, varImp
from pycaretfolds.core.tolerances import EXACT
from pycaretfolds.files.opening import reading
from pycaretfolds.files.r_reader import read_r_objects
from pycaretfolds.saved.from_r.methods import METHODS
from pycaretfolds.saved.from_r.parts import Part, bare
from support import live

HERE = Path(__file__).parent
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@functools.cache
def cases_in(path):
    with reading(path) as data:
        return Part(read_r_objects(data)[""]).items()


def committed(kind):
    return [
        pytest.param(name, case, id=f"{release} {name}")
        for release in ("current", "older")
        for name, case in cases_in(HERE / "files" / f"{release}.rds").items()
        if name.startswith(kind)
    ]


def bytes_of(name):
    return cases_in(HERE / "files" / "current.rds")[name]["file"].value.content.tobytes()


def written(data, folder):
    (folder / "model.rds").write_bytes(bytes(data))
    return folder / "model.rds"


def loaded(case, folder):
    """Return the model, and new rows with their columns and levels in another order."""
    new = case["new"].table().iloc[:, ::-1]
    new = new.assign(g=new["g"].cat.reorder_categories(["v", "s", "t", "u"]))
    return readRDS(written(case["file"].value.content, folder)), new


def assert_close(ours, in_r):
    np.testing.assert_allclose(np.asarray(ours, float), in_r, rtol=EXACT, atol=EXACT)


def words(lines):
    return " ".join(lines).split()


def check_train(case, folder):
    model, new = loaded(case, folder)
    found = predict(model, new, seed=3)
    if model.levels:
        assert [None if pd.isna(label) else label for label in found] == list(case["raw"].values)
    else:
        assert_close(found, case["raw"].numbers())
    if case["prob"]:
        shares = predict(model, new, type="prob")
        assert tuple(shares.columns) == case["prob"].names
        assert_close(shares, case["prob"].table())
    return model


@pytest.mark.parametrize(("name", "case"), committed("train"))
def test_a_train_object_predicts_and_prints_as_in_r(name, case, tmp_path):
    check_printouts(name, check_train(case, tmp_path), case)


@pytest.mark.parametrize("outcome", ["y", "two", "three"])
@pytest.mark.parametrize("method", ["glmnet", "rpart", "rf", "ranger", "gbm", "pls"])
def test_importance_is_r_s(method, outcome, tmp_path):
    case = cases_in(HERE / "files" / "current.rds")[f"train {method} {outcome} x"]
    ours = varImp(loaded(case, tmp_path)[0], scale=False).importance.rename(index=bare)
    # caret lists an odd name a second time, in backticks and with no credit.
    in_r = case["importance"].table().rename(index=bare).groupby(level=0).max()
    assert_close(ours.loc[in_r.index], in_r)


def check_printouts(name, model, case):
    ours, in_r = (
        words([str(model).replace("Additional", "Addtional")]),
        words(case["printed"].values),
    )
    # caret counts the rows of `trainingData`, which has those left out too, or is absent.
    if any(word in name for word in ("omitted", "subset", "dataless", "trimmed_glm")):
        ours, in_r = ours[ours.index("Resampling:") :], in_r[in_r.index("Resampling:") :]
    assert ours == in_r
    if name == "train trimmed_glm":
        with pytest.raises(InputError, match="needs the rows that R fitted"):
            model.finalModel  # noqa: B018
    else:
        assert str(model.finalModel)


def test_every_method_has_cases():
    names = cases_in(HERE / "files" / "current.rds")
    assert {name.split()[1] for name in names if name.endswith("x steps")} == set(METHODS)


OPTIONS = {
    "plain lm": {"interval": "confidence"},
    "plain glm": {"type": "response"},
    "plain forest classes": {"type": "prob"},
}


def check_plain(name, case, folder):
    model, new = loaded(case, folder)
    found = predict(model, new, **OPTIONS.get(name, {}))
    if name == "plain preProcess":
        assert_close(found[["a", "b"]], case["answer"].table()[["a", "b"]])
    else:
        assert_close(found, case["answer"].numbers())
    ours, in_r = words([str(model)]), words(case["printed"].values)
    if "Call:" in in_r:
        start = "Type" if "forest" in name else "Coefficients:"
        ours, in_r = ours[ours.index(start) :], in_r[in_r.index(start) :]
    assert sorted(ours) == sorted(in_r)  # R printed on wider lines


@pytest.mark.parametrize(("name", "case"), committed("plain"))
def test_a_plain_fit_predicts_and_prints_as_in_r(name, case, tmp_path):
    check_plain(name, case, tmp_path)


@pytest.mark.parametrize(("name", "case"), committed("refused"))
def test_what_cannot_be_honoured_keeps_its_results_and_says_why(name, case, tmp_path):
    model, new = loaded(case, tmp_path)
    assert len(model.resample) == len(model.control.index) == 3
    assert "RMSE" in str(model)
    with pytest.raises(InputError, match=name.removeprefix("refused ")):
        predict(model, new)


@pytest.mark.live
def test_models_from_live_r(tmp_path):
    pattern = "^plain|three x steps"
    script = ["Rscript", HERE / "save_models.R", tmp_path / "live.rds", pattern]
    subprocess.run(script, check=True, capture_output=True, timeout=300)
    cases = cases_in(tmp_path / "live.rds")
    assert len(cases) > 20
    for name, case in cases.items():
        if name.startswith("plain"):
            check_plain(name, case, tmp_path)
        else:
            check_train(case, tmp_path)


@pytest.mark.live
@pytest.mark.parametrize("name", ["cv", "grid", "boot632", "loocv", "oob", "slices", "omitted"])
def test_it_agrees_with_the_same_file_read_by_r(name, tmp_path):
    import r_compat

    path = written(bytes_of(f"train {name}"), tmp_path)
    ours, in_r = readRDS(path), r_compat.read_train(path)
    r_compat.compare(ours, in_r).raise_for_mismatch()
    for table in ("results", "bestTune", "resample", "pred"):
        if getattr(in_r, table) is not None:
            pd.testing.assert_frame_equal(
                getattr(ours, table), getattr(in_r, table), check_dtype=False
            )
    np.testing.assert_equal(ours.confusion_counts, in_r.confusion_counts)


def test_r_s_folds_give_r_s_scores_again(tmp_path):
    old = readRDS(written(bytes_of("train cv"), tmp_path))
    table = old.predictor.table.assign(y=old.predictor.sample.y)
    new = pcf.train("y ~ a + b", table, "lm", trControl=old.control)
    assert_close(new.resample["RMSE"], old.resample["RMSE"])
    assert_close(new.pred["pred"], old.pred["pred"])
    both = pcf.resamples({"old": old, "new": new})
    assert_close(both.values["old~RMSE"], both.values["new~RMSE"])
    assert pcf.diagnose(table["y"], old, seed=2) == pcf.diagnose(
        table["y"], old.control.index, seed=2, from_train=True
    )
    assert "trainControl" in pcf.diagnose(table["y"], old, seed=2).code


@pytest.mark.live
def test_a_link_that_only_has_a_usual_name_is_refused(tmp_path):
    code = """link <- make.link("probit"); link$name <- "logit"
        fit <- caret::train(factor(am) ~ wt, mtcars, method = "glm", family = binomial(link),
                            trControl = caret::trainControl("none"))
        saveRDS(fit, commandArgs(TRUE))"""
    (tmp_path / "save.R").write_text(code)
    subprocess.run(["Rscript", tmp_path / "save.R", tmp_path / "fit.rds"], check=True)
    with pytest.raises(InputError, match="is not R's link of that name"):
        readRDS(tmp_path / "fit.rds").predict({"wt": [3.0]})


def test_without_its_rows_a_model_asks_for_new_ones(tmp_path):
    model = readRDS(written(bytes_of("train dataless"), tmp_path))
    with pytest.raises(InputError, match="Pass `newdata`"):
        predict(model)
    with pytest.raises(InputError, match="varImp needs the rows"):
        varImp(model, useModel=False)


def test_a_function_in_the_formula_is_refused_and_not_run(tmp_path):
    data = bytes_of("plain rpart").replace(b"\0\0\0\3log", b"\0\0\0\6system")
    with pytest.raises(InputError, match=r"calls system\(\), which is not supported"):
        readRDS(written(data, tmp_path))


def test_another_class_is_named(tmp_path):
    data = bytes_of("plain lm").replace(b"\0\0\0\2lm", b"\0\0\0\3gam")
    with pytest.raises(InputError, match=r"model\.rds: It holds an object of class 'gam'"):
        readRDS(written(data, tmp_path))


def test_tables_and_folds_are_those_of_their_own_readers(tmp_path):
    folds = pcf.createFolds(np.arange(20.0), 4, seed=1)
    pcf.write_folds(folds, tmp_path / "folds.rds")
    assert readRDS(tmp_path / "folds.rds") == folds
    table = HERE / "files" / "iris.rds"
    pd.testing.assert_frame_equal(readRDS(table), pcf.read_table(table))
    assert readRDS(table).shape == (150, 5)


@pytest.mark.parametrize("method", ["rf", "ranger", "gbm", "rpart", "svmRadial", "knn", "nnet"])
def test_a_damaged_file_gives_our_error_or_an_answer(method, tmp_path):
    name = f"train {method} three x"
    data, new = bytes_of(name), cases_in(HERE / "files" / "current.rds")[name]["new"].table()
    with pytest.raises(InputError, match="cut short or damaged"):
        readRDS(written(data[: len(data) // 2], tmp_path))
    random, answered = np.random.default_rng(1), 0
    for place in random.integers(len(data), size=8):
        changed = bytearray(data)
        changed[place] ^= 1 << int(random.integers(8))
        try:
            with warnings.catch_warnings(action="ignore"):
                answered += len(predict(readRDS(written(changed, tmp_path)), new)) == len(new)
        except InputError as error:
            assert str(error)  # noqa: PT017
    assert answered


@pytest.mark.live
def test_a_train_object_that_update_changed(tmp_path):
    code = """function(paths) {
        fit <- train(mpg ~ wt + hp, mtcars, method = "knn", trControl = trainControl("cv", 2))
        saveRDS(update(fit, list(k = 1)), paths[1])
        saveRDS(wider <- update(fit, list(k = 9)), paths[2])
        predict(wider, data.frame(wt = 3, hp = 100))
    }"""
    paths = [str(tmp_path / name) for name in ("untried.rds", "tried.rds")]
    theirs = live.run_r(code, np.array(paths))

    assert_close(readRDS(paths[1]).predict({"wt": [3], "hp": [100]}), theirs)
    with pytest.raises(InputError, match="never resampled"):
        readRDS(paths[0])
