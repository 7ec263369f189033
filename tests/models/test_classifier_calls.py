"""`lda`, `qda`, `knn` and `knn3`, called directly."""

import functools
import pickle

import numpy as np
import pandas as pd
import pytest

from pycaretfolds import (
    LDA,
    QDA,
    CaretWarning,
    InputError,
    Neighbours,
    Stream,
    coef,
    knn,
    knn3,
    lda,
    predict,
    qda,
    train,
    trainControl,
)
from r_compat import verify
from support import live
from support.checks import assert_close
from support.datasets import dataset
from support.direct_parity import assert_same_as_r
from support.tree_cases import x_and_y

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")

IRIS = dataset("iris")
KNN = """function(cases) lapply(cases, function(case) {
    set.seed(case$seed)
    found <- class::knn(case$train, case$test, case$cl, case$k, prob = TRUE)
    list(as.character(found), attr(found, "prob"), runif(1))
})"""


def random_table(seed, digits=(2, 6)):
    """Return numeric columns, and two to four classes as text, a factor or numbers."""
    random = np.random.RandomState(seed)
    count, width = random.randint(2, 5), random.randint(1, 6)
    codes = random.permutation(np.repeat(range(count), random.randint(width + 6, 40, count)))
    x = random.randn(len(codes), width) + random.randn(count, width)[codes]
    x = pd.DataFrame(x.round(random.choice(digits)), columns=[*"abcde"[:width]])
    labels = np.array([*"zyxw"])[codes]
    y = [labels, pd.Categorical(labels, [*"zyxw"[:count]]), codes * 5][seed % 3]
    return x, pd.Series(y), random


def check_discriminant(r, function, seed):
    x, y, random = random_table(seed)
    shares = random.randint(1, 9, y.nunique())
    options = {"prior": shares / shares.sum()} if random.rand() < 0.4 else {}
    if seed % 2:
        return assert_same_as_r(r, function, x, y, **options)
    data = x.assign(y=y)
    if function is lda:
        data["group"] = random.choice([*"uvw"], len(x))
    data.iloc[random.randint(len(x)), 0] = np.nan
    return assert_same_as_r(r, function, "y ~ .", data, **options)


def check_knn3(r, seed):
    x, y, random = random_table(seed, digits=(0, 1))
    inputs = (x, y) if seed % 2 else ("y ~ .", x.assign(y=y, g=random.choice([*"uv"], len(x))))
    assert_same_as_r(r, knn3, *inputs, k=random.randint(1, 12))


def check_knn(r, seeds):
    cases = []
    for seed in seeds:
        x, y, random = random_table(seed, digits=(0, 1))
        if seed % 4 == 0:  # levels with no rows, first and last
            y = y.astype(str).astype(pd.CategoricalDtype(["A", *y.astype(str).unique(), "Z"]))
        k = random.randint(1, 14)
        cases.append({"train": x[10:], "test": x[:10], "cl": y[10:], "k": k, "seed": seed})
    for case, (classes, shares, after) in zip(cases, r(KNN, cases), strict=True):
        stream = Stream(case["seed"])
        found = knn(**case | {"seed": stream}, prob=True)
        assert list(found["pred"].astype(str)) == list(classes), case["seed"]
        assert (list(found["prob"]), stream.uniforms(1)) == (list(shares), after), case["seed"]


@pytest.mark.parametrize("seed", range(4))
def test_a_random_call(r, seed):
    check_discriminant(r, lda, seed)
    check_discriminant(r, qda, seed)
    check_knn3(r, seed)
    check_knn(r, range(3 * seed, 3 * seed + 3))


@pytest.mark.live
@pytest.mark.parametrize(("function", "count"), [(lda, 120), (qda, 80), (knn3, 40)])
def test_many_random_calls(function, count):
    for seed in range(4, 4 + count):
        try:
            check_knn3(None, seed) if function is knn3 else check_discriminant(None, function, seed)
        except AssertionError as error:
            error.add_note(f"for seed {seed}")
            raise


@pytest.mark.live
def test_many_random_votes():
    check_knn(live.run_r, range(12, 212))


@pytest.mark.parametrize(
    ("function", "formula", "name", "options"),
    [
        (lda, "Species ~ .", "iris", {}),
        (lda, "Species ~ .", "iris", {"subset": range(40, 100)}),
        (lda, "Type ~ .", "Glass", {}),
        (lda, "am ~ wt + log(hp) + factor(cyl)", "mtcars", {"prior": {0: 0.3, 1: 0.7}}),
        (qda, "Species ~ .", "iris", {}),
        (qda, "diabetes ~ .", "PimaIndiansDiabetes", {"subset": "age > 30"}),
        (knn3, "Species ~ .", "iris", {}),
    ],
)
def test_well_known_data(r, function, formula, name, options):
    assert_same_as_r(r, function, formula, dataset(name), **options)


@pytest.mark.parametrize("function", [lda, qda])
def test_leaving_each_row_out_and_other_priors(r, function):
    data, prior = IRIS[35:135:2], [0.2, 0.1, 0.7]
    theirs = r(
        """function(name, d, prior) {
            fitter <- getExportedValue("MASS", name)
            fit <- fitter(Species ~ ., d)
            list(fitter(Species ~ ., d, prior = prior, CV = TRUE)[1:2], predict(fit),
                 predict(fit, d[20:29, ], prior, dimen = 1))
        }""",
        function.__name__,
        data,
        np.array(prior),
    )
    fit, fewer = function("Species ~ .", data), {"dimen": 1} if function is lda else {}
    ours = [function("Species ~ .", data, prior, CV=True), predict(fit)]
    ours.append(predict(fit, data[19:29], prior, **fewer))

    for mine, other in zip(ours, theirs, strict=True):
        assert list(mine.class_) == list(other["class"])
        assert_close(mine.posterior, other["posterior"])
        assert mine.x.empty == ("x" not in other)
        assert mine.x.empty or np.allclose(mine.x, other["x"], rtol=0, atol=1e-8)
    assert ours[1].class_.index.equals(data.index)


@pytest.mark.parametrize(
    ("method", "function", "kind"),
    [("lda", lda, LDA), ("qda", qda, QDA), ("knn", knn3, Neighbours)],
)
def test_the_final_model_is_the_same_and_reads_new_rows_by_name(method, function, kind):
    final = train("Species ~ .", IRIS, method, trControl=trainControl("none")).finalModel
    saved = pickle.loads(pickle.dumps(function("Species ~ .", IRIS)))
    new = IRIS.iloc[[0, 70, 140], ::-1].assign(**{"Petal.Width": [0.2, None, 2.3]})
    found = predict(final, new), predict(saved, new), predict(saved)
    first, second, own = (getattr(one, "posterior", one) for one in found)

    assert isinstance(final, kind)
    assert first.equals(second)
    assert own.index.equals(IRIS.index)
    assert first.sum(axis=1).round(9).to_dict() == {0: 1, 70: 0, 140: 1}


def test_knn_pairs_columns_by_name_and_warns_of_too_large_a_k():
    x, y = x_and_y("iris")
    found = knn(x[::2], x.iloc[1::2, ::-1], y[::2], 3, seed=1)

    assert found.index.equals(x.index[1::2])
    assert list(found) == list(knn(x[::2].to_numpy(), x[1::2].to_numpy(), list(y[::2]), 3, seed=1))
    with pytest.warns(CaretWarning, match="exceeds the training rows"):
        assert list(knn(x[:60], x[:1], y[:60], 99)) == ["setosa"]


def test_collinear_predictors_give_rs_discriminants_up_to_sign(r):
    data = IRIS.assign(twice=2 * IRIS["Sepal.Width"])
    theirs = r("function(d) MASS::lda(Species ~ ., d)$scaling", data)
    with pytest.warns(CaretWarning, match="collinear"):
        ours = lda("Species ~ .", data).scaling

    assert_close(ours * np.sign(ours.iloc[0] * theirs.iloc[0]), theirs)


def test_a_gap_costs_only_its_own_row():
    x, y = x_and_y("iris")
    gappy = x.assign(**{"Sepal.Width": x["Sepal.Width"].drop(3)})

    assert knn(x, gappy[2:5], y).isna().tolist() == [False, True, False]
    assert lda(gappy, y).scaling.equals(lda(x.drop(3), y.drop(3)).scaling)


def test_the_coefficients_of_lda_are_its_scaling():
    fit = lda("Species ~ .", IRIS)
    assert coef(fit).equals(fit.scaling)


def test_what_cannot_be_done_is_refused():
    x, y = x_and_y("iris")
    for call, message in [
        (lambda: lda(x, y, method="mve"), "R's others are not supported"),
        (lambda: lda(x, y, [0.5, 0.5]), "one probability for each class"),
        (lambda: lda(x, y).predict(x, method="debiased"), "R's others are not supported"),
        (lambda: lda(x[:101], y[:101], CV=True), "leaves its class empty"),
        (lambda: lda(IRIS, y), "needs numbers in `x`"),
        (lambda: qda(x[:103], y[:103]), "more rows in each class"),
        (lambda: qda(x.iloc[:102, :1], y[:102], CV=True), "at least 3 rows"),
        (lambda: knn(x, x, y, 0), "`k` must be a number"),
        (lambda: knn(x, x, y, 3, 2), "are not supported"),
        (lambda: knn(x, x.iloc[:, :3], y), "`test` lacks the predictor 'Petal.Width'"),
        (lambda: knn(x.mask(x > 7), x, y), "`train` must have no missing.* Drop those rows"),
        (lambda: knn(x, x, y[:9]), "`cl` must have one value per row of `train`"),
        (lambda: knn3(x, y).predict(x, "raw"), "must be one of 'prob', 'class'"),
    ]:
        with pytest.raises(InputError, match=message):
            call()


@pytest.mark.live
def test_verify_passes_them_and_notices_another_answer():
    x, y = x_and_y("iris")

    def changed(function, **change):
        return functools.wraps(function)(
            lambda *args, **options: function(*args, **options, **change)
        )

    for function, arguments, options, change in [
        (lda, (x, y), {}, {"prior": [0.3, 0.3, 0.4]}),
        (qda, ("Species ~ .", IRIS), {"CV": True}, {"prior": [0.3, 0.3, 0.4]}),
        (knn3, (x, y), {}, {"k": 6}),
        (knn, (x[::2], x[1::2], y[::2]), {"prob": True}, {"k": 4}),
    ]:
        verify(function, *arguments, **options).raise_for_mismatch()
        assert not verify(changed(function, **change), *arguments, **options)
