"""preProcess's fields, its handling of tables, and the array interface that train uses."""

import inspect
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pycaretfolds import CaretWarning, InputError, findCorrelation, nearZeroVar, train, trainControl
from pycaretfolds.preprocess.pipeline import steps_from
from pycaretfolds.preprocess.pre_process import PreProcess, preProcess
from support.checks import assert_close
from support.datasets import dataset

SMALL = pd.DataFrame({"a": [1.0, 2, 4, 9], "kind": list("uvuv"), "b": [3, 1, 4, 2]}, [7, 7, 2, 0])
METHODS = [
    ["scale", "center"],
    ["scale"],
    ["pca"],
    ["YeoJohnson", "range"],
    ["knnImpute", "nzv"],
    ["zv"],
    ["medianImpute", "corr", "BoxCox", "pca", "zv"],
]


def test_fields_are_carets(r):
    code = """function(x) {
        a <- caret::preProcess(x, c("BoxCox", "medianImpute", "pca"))
        b <- caret::preProcess(x, c("range", "knnImpute"))
        c(a[c("mean", "std", "median", "rotation", "dim", "numComp")],
          list(lambdas = sapply(a$bc, `[[`, "lambda"), ranges = b$ranges, data = b$data))}"""
    x = dataset("airquality")
    theirs = r(code, x)
    a, b = preProcess(x, ["BoxCox", "medianImpute", "pca"]), preProcess(x, ["range", "knnImpute"])

    for field in ("mean", "std", "median", "rotation"):
        assert_close(getattr(a, field), theirs[field])
        assert list(map(list, getattr(a, field).axes)) == list(map(list, theirs[field].axes))
    assert [*a.dim, a.numComp] == [*theirs["dim"], *theirs["numComp"]]
    assert_close(a.lambdas["BoxCox"], theirs["lambdas"])
    assert_close(b.ranges, theirs["ranges"])
    assert_close(b.data, theirs["data"])
    assert [a.ranges, a.data, b.mean, b.std, b.median, b.rotation, b.lambdas] == [None] * 7


@pytest.mark.parametrize("method", METHODS, ids="+".join)
def test_description_is_the_line_that_train_prints(r, method):
    code = """function(x, method) paste(collapse = "", capture.output(caret::train(
        x, mtcars$mpg, "lm", preProcess = method, trControl = caret::trainControl("none"))))"""
    x = dataset("mtcars").iloc[:, 1:]
    line = r(code, x, method)[0].partition("Pre-processing:")[2].partition("Resampling")[0]

    assert steps_from(method).fit(x.to_numpy(), tuple(x)).describe() == line.strip()


@pytest.mark.parametrize("method", METHODS, ids="+".join)
@pytest.mark.parametrize("order", ["C", "F"])
def test_arrays_give_what_tables_do_and_are_never_written_to(method, order):
    table = dataset("airquality").assign(twin=lambda d: d["Wind"] ** 1.2)
    x = np.array(table.astype(float), order=order)
    x.flags.writeable = False

    fitted = pickle.loads(pickle.dumps(steps_from(method).fit(x, tuple(table))))
    expected = preProcess(table, method).predict(table).astype(float)

    assert fitted.names == tuple(expected)
    assert_close(fitted.apply(x), expected)
    assert_close(PreProcess(fitted).predict(table).astype(float), expected)
    assert (
        fitted.kept is None
        if "pca" in method
        else tuple(table.columns[fitted.kept]) == fitted.names
    )


@pytest.mark.parametrize("method", ["center", "pca"])
def test_columns_match_by_name_and_come_out_in_carets_order(r, method):
    new = SMALL.assign(flag=True, extra=0.5)[["extra", "b", "kind", "flag", "a"]]
    theirs = r("function(x, m, new) predict(caret::preProcess(x, m), new)", SMALL, method, new)

    ours = preProcess(SMALL, method).predict(new)

    assert ours.columns.tolist() == theirs.columns.tolist()
    assert_close(ours.select_dtypes("number"), theirs.select_dtypes("number"))
    pd.testing.assert_frame_equal(ours[["kind", "flag"]], new[["kind", "flag"]])


@pytest.mark.parametrize("method", ["center", "zv", "BoxCox"])
def test_editing_the_result_reaches_neither_the_input_nor_the_fit(method):
    x = SMALL.assign(c=-1.0)
    fitted = preProcess(x, method)
    result, before = fitted.predict(x), fitted.predict(x).copy()
    result.iloc[0] = result.iloc[1]

    pd.testing.assert_frame_equal(x, SMALL.assign(c=-1.0))
    pd.testing.assert_frame_equal(fitted.predict(x), before)


def test_only_transformed_columns_are_needed():
    fitted = preProcess(SMALL.assign(k=1, signed=[-1, 0, 1, 2]), ["zv", "BoxCox"])
    assert fitted.predict(SMALL[["b", "a"]]).columns.tolist() == ["b", "a"]


@pytest.mark.parametrize(
    "convert",
    [
        lambda d: d.convert_dtypes(),
        lambda d: d.convert_dtypes(dtype_backend="pyarrow"),
        lambda d: d.astype(object).where(d.notna(), pd.NA),
        lambda d: d.astype(object).where(d.notna(), None),
        pl.from_pandas,
    ],
    ids=["nullable", "arrow", "objects with NA", "objects with None", "polars"],
)
def test_other_containers_give_the_same(convert):
    x = SMALL.assign(a=[1, None, 4, 9])
    method = ["center", "medianImpute"]
    ours = preProcess(convert(x), method).predict(convert(x))
    assert_close(ours[["a", "b"]], preProcess(x, method).predict(x)[["a", "b"]])


@pytest.mark.parametrize("blank", [None, np.nan, pd.array([None], "string")], ids=repr)
def test_one_new_row_may_have_a_gap_of_any_type(blank):
    filled = preProcess(SMALL, "medianImpute").predict(pd.DataFrame({"a": blank, "b": [1]}))
    assert filled.to_numpy().tolist() == [[3, 1]]


@given(st.floats(-1e15, 1e15), st.integers(2, 5000))
def test_a_constant_has_no_variance_however_its_sum_rounds(value, n_rows):
    with pytest.warns(CaretWarning, match="no variance"):
        fitted = steps_from(["center", "scale"]).fit(np.full((n_rows, 1), value), ("k",))
    assert fitted.apply(np.array([[value]])).tolist() == [[0]]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: preProcess(SMALL.assign(k=1), "range"), "not rescaled: 'k'"),
        (lambda: preProcess(SMALL.assign(k=np.nan), "medianImpute"), "fills them with 0: 'k'"),
        (lambda: preProcess(SMALL[["a"]], "pca"), '"pca" is left out'),
        (lambda: preProcess(SMALL[["kind"]]), "no numeric columns"),
        (lambda: preProcess(SMALL, outcome=[1, 2, 3, 4]), "`outcome` is ignored"),
        (lambda: preProcess(SMALL, "BoxCox").predict(SMALL.assign(a=0)), "positive values"),
    ],
)
def test_surprises_warn(call, message):
    with pytest.warns(CaretWarning, match=message):
        call()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: preProcess(SMALL, "centre"), "Did you mean 'center'"),
        (lambda: preProcess(SMALL, []), "a step or a list of steps"),
        (lambda: preProcess(SMALL, ["range", "scale"]), "cannot combine 'range' with 'scale'"),
        (lambda: preProcess(SMALL, ["knnImpute", "medianImpute"]), "Choose one"),
        (lambda: preProcess(SMALL, thresh=95), "`thresh` must be a number from 0 to 1"),
        (lambda: preProcess(SMALL, rangeBounds=(1, 0)), "two ascending numbers"),
        (lambda: preProcess(SMALL, knnSummary="mean"), "`knnSummary` must be a function"),
        (lambda: preProcess(SMALL.assign(a=np.inf)), "`a` must have no infinite values"),
        (lambda: preProcess(SMALL.assign(a=1e200)), "those of 'a' are not"),
        (lambda: preProcess(SMALL.assign(a=np.nan), na_remove=False), "`a` must have no missing"),
        (lambda: preProcess(dataset("mtcars"), "BoxCox", fudge=0), "'mpg' needs the logarithm"),
        (lambda: preProcess(SMALL.assign(k=1), ["range", "pca"]), "constant on the complete rows"),
        (lambda: preProcess(SMALL.iloc[:1], "pca"), "2 complete rows"),
        (lambda: preProcess(SMALL).predict(SMALL[["a"]]), "lacks 'b'"),
        (lambda: preProcess(SMALL).predict(SMALL.astype(str)), "has others in 'a', 'b'"),
        (lambda: preProcess(SMALL, "pca").predict(SMALL.assign(PC1=0)), "named as the components"),
        (lambda: preProcess({"k": [1, 1]}, ["zv", "scale"]).predict({"k": [1]}), "removed every"),
        (lambda: preProcess(SMALL, "knnImpute").predict(SMALL.assign(a=None)), "k=5 complete"),
        (lambda: preProcess(SMALL, "knnImpute", k=2).predict({"a": [None], "b": [None]}), "finite"),
    ],
)
@pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")
def test_bad_input_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_unknown_option_suggests_the_nearest():
    with pytest.raises(TypeError, match="Did you mean 'pcaComp'"):
        steps_from("pca", pca_comp=2)


def test_carets_default_options_are_accepted_with_icacomp(r):
    code = """function(x) {
        set.seed(1)
        options <- list(thresh = 0.8, ICAcomp = 3, k = 5)
        control <- caret::trainControl("cv", 3, preProcOptions = options)
        caret::train(mpg ~ ., x, "lm", preProcess = "pca", trControl = control)$results$RMSE}"""
    control = trainControl("cv", 3, preProcOptions={"thresh": 0.8, "ICAcomp": 3, "k": 5})
    ours = train("mpg ~ .", dataset("mtcars"), "lm", "pca", trControl=control, seed=1)
    assert_close(ours.results["RMSE"], r(code, dataset("mtcars")))


@pytest.mark.parametrize("function", [preProcess, nearZeroVar, findCorrelation])
def test_arguments_are_carets_in_name_order_and_default(r, function):
    code = """function(name) {
        given <- formals(getFromNamespace(sub("preProcess", "preProcess.default", name), "caret"))
        given <- given[names(given) != "..."]
        plain <- given[!names(given) %in% c("x", "knnSummary", "exact")]
        list(names = names(given), defaults = lapply(plain, eval))}"""
    theirs = r(code, function.__name__)
    ours = inspect.signature(function).parameters

    assert list(ours) == [name.replace(".", "_") for name in theirs["names"]]
    for name, default in theirs["defaults"].items():
        assert np.ravel(ours[name.replace(".", "_")].default).tolist() == np.ravel(default).tolist()


def test_tables_whose_distances_can_tie_are_scaled_to_rs_last_bit(r):
    x = dataset("airquality")
    theirs = r("function(x) predict(caret::preProcess(x), x)", x)
    np.testing.assert_array_equal(preProcess(x).predict(x), theirs)


@pytest.mark.parametrize("new", [np.array, np.ndarray.tolist, pd.DataFrame])
@pytest.mark.parametrize("old", [np.array, pd.DataFrame])
def test_unnamed_columns_are_matched_by_position_only_if_their_counts_agree(old, new):
    x = dataset("mtcars").to_numpy(float)
    fitted = preProcess(old(x[:, 1:]))

    assert_close(fitted.predict(new(x[:, 1:])), (x - x.mean(0))[:, 1:] / x.std(0, ddof=1)[1:])
    for other in (x, x[:, 2:]):
        with pytest.raises(InputError, match=f"must have 10 columns.* it has {other.shape[1]}"):
            fitted.predict(new(other))


def test_named_new_data_is_matched_by_name_however_wide():
    fitted = preProcess(np.array([[1.0, 10], [3, 30]]), "center")
    new = {"V3": [7], "V2": [21], "V1": [5]}
    assert fitted.predict(new).to_dict("list") == {"V3": [7], "V2": [1], "V1": [3]}
