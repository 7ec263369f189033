import pickle

import numpy as np
import pytest

from pycaretfolds import CaretWarning, InputError, Stream, train, trainControl
from pycaretfolds.models.discriminant.common import most_probable
from support.checks import assert_close
from support.datasets import dataset
from support.train_parity import train_both

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")

CV = {"method": "cv", "number": 3, "classProbs": True}
CASES = {
    "PimaIndiansDiabetes": "diabetes ~ .",
    "Sonar": "Class ~ .",
    "iris": "Species ~ .",
    "Vehicle": "Class ~ .",
    "tips": "smoker ~ sex + day + size + tip",
}
METHODS = pytest.mark.parametrize("method", ["lda", "qda"])


def final_fit(method, data, **options):
    return train("Species ~ .", data, method, trControl=trainControl("none"), **options)


@METHODS
@pytest.mark.parametrize("steps", [None, ["center", "scale", "pca"]], ids=["raw", "pca"])
@pytest.mark.parametrize("name", CASES)
def test_real_data(r, name, steps, method):
    data = dataset(name)
    extras = {"preProcess": steps, "newdata": data[::19], "importance": name != "Vehicle"}

    train_both(r, CASES[name], data, method, control=CV, **extras).assert_same()


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("lda", {"prior": [0.1, 0.2, 0.7]}),
        ("qda", {"prior": [0.1, 0.2, 0.7]}),
        ("lda", {"prior": [0, 0.5, 0.5]}),
        ("lda", {"tol": 0.15}),
    ],
)
def test_options(r, method, options):
    data = dataset("iris")

    train_both(
        r, "Species ~ .", data, method, control=CV, newdata=data[::5], **options
    ).assert_same()


@pytest.mark.parametrize("name", ["wide", "collinear"])
def test_lda_drops_redundant_directions(r, name):
    data = dataset("Sonar")
    data = data[::5] if name == "wide" else data.eval("total = V1 + V2")

    with pytest.warns(CaretWarning, match="collinear"):
        both = train_both(
            r,
            "Class ~ .",
            data,
            "lda",
            control=CV,
            newdata=dataset("Sonar").assign(total=0.0)[1::9],
        )

    both.assert_same()


@METHODS
def test_a_column_constant_within_classes_fails_that_resample(r, method):
    data = dataset("iris")
    data["rare"] = data["Species"].cat.codes + 0.1 + (np.arange(150) % 10 == 0)
    control = CV | {"index": {"a": np.arange(1, 150, 2), "b": np.arange(0, 150, 2)}}

    with pytest.warns(CaretWarning, match="'rare'"):
        both = train_both(r, "Species ~ .", data, method, control=control)

    both.assert_same()
    assert both.ours.resample["Accuracy"].isna().tolist() == [True, False]


@METHODS
@pytest.mark.parametrize("options", [{}, {"prior": [0.5, 0.2, 0.3]}], ids=["shares", "prior"])
def test_a_resample_that_lacks_a_class(r, method, options):
    index = {"a": np.arange(50, 150, 2), "b": np.arange(1, 150, 2)}
    control = {"method": "cv", "index": index}

    train_both(r, "Species ~ .", dataset("iris"), method, control=control, **options).assert_same()


@pytest.mark.parametrize("method", ["lda", "knn"])
def test_the_probability_of_a_class_never_seen(r, method):
    index = {"a": np.arange(0, 100, 2), "b": np.arange(1, 150, 2)}
    control = CV | {"index": index, "savePredictions": "final"}
    both = train_both(r, "Species ~ .", dataset("iris"), method, control=control)
    ours, theirs = (table[["setosa", "versicolor", "virginica"]] for table in both.tables("pred"))

    assert theirs["virginica"].isna().any()
    assert_close(ours, theirs.fillna({"virginica": 0}))


def test_near_ties_are_drawn_as_by_max_col(r):
    random = np.random.RandomState(1)
    posterior = random.choice([0, 0.5, 0.5], (400, 5)) + random.choice([0, 3e-6, 6e-6], (400, 5))
    theirs, after = r("function(p) {set.seed(1); list(max.col(p), runif(1))}", posterior)
    stream = Stream(1)

    assert (most_probable(posterior.T, stream) + 1).tolist() == theirs.tolist()
    assert stream.uniforms(1) == after


@METHODS
def test_the_final_model_holds_rs_tables(r, method):
    code = """function(method) {
        fit <- getExportedValue("MASS", method)(Species ~ ., iris[-(1:9), ])
        lapply(list(fit$prior, fit$counts, fit$means, c(fit$svd, fit$ldet), c(fit$scaling)), unname)
    }"""
    theirs = r(code, method)

    final = pickle.loads(pickle.dumps(final_fit(method, dataset("iris")[9:]))).finalModel

    sizes = final.svd if method == "lda" else final.ldet
    scaling = final.scaling if method == "lda" else np.hstack(list(final.scaling.values()))
    for ours, expected in zip(
        [final.prior, final.counts, final.means, sizes], theirs, strict=False
    ):
        assert_close(ours, expected)
    assert_close(np.abs(np.ravel(scaling, "F")), np.abs(theirs[4]))
    assert ("Proportion of trace" in str(final)) == (method == "lda")


def test_the_pima_tutorial():
    control = trainControl("repeatedcv", 10, repeats=3)

    model = train("diabetes ~ .", dataset("PimaIndiansDiabetes"), "lda", trControl=control, seed=7)

    summary = model.resample["Accuracy"].agg(["min", "mean", "max"])
    assert summary.round(3).tolist() == [0.714, 0.779, 0.908]


@METHODS
@pytest.mark.parametrize(
    ("prior", "message"),
    [
        ([0.5, 0.5], "one probability for each class"),
        ({"virginica": 0.2, "setosa": 0.3, "versicolor": 0.5}, "in the order 'setosa'"),
        ([0.2, 0.3, 0.6], "sum to 1"),
        ([-0.2, 0.6, 0.6], "from 0 to 1"),
        ([np.nan, 0.5, 0.5], "from 0 to 1"),
        ("equal", "a vector"),
    ],
)
def test_a_bad_prior_is_refused(method, prior, message):
    with pytest.raises(InputError, match=message):
        final_fit(method, dataset("iris"), prior=prior)


def test_a_prior_may_name_the_classes():
    prior = {"setosa": 0.2, "versicolor": 0.3, "virginica": 0.5}

    assert final_fit("lda", dataset("iris"), prior=prior).finalModel.prior.to_dict() == prior


@pytest.mark.parametrize(
    ("method", "change", "message"),
    [
        ("lda", lambda data: data.assign(flat=0.1), "vary by less than tol=0.0001: 'flat'"),
        ("qda", lambda data: data.assign(flat=0.1), "constant or collinear: 'flat'"),
        ("qda", lambda data: data.assign(twice=2 * data["Petal.Width"]), "collinear: 'twice'"),
        ("qda", lambda data: data.assign(huge=1e200), "products overflow"),
        ("qda", lambda data: data[:104], "'virginica' has 4"),
        ("lda", lambda data: data[["Species"]].assign(x=np.arange(150) % 2), "identical"),
    ],
)
def test_data_that_mass_cannot_fit_are_refused(method, change, message):
    with pytest.raises(InputError, match=message):
        final_fit(method, change(dataset("iris")))
