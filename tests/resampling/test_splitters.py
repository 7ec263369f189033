"""The splitters as scikit-learn's `cv=`."""

import pickle

import numpy as np
import pytest
import sklearn
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_val_score

import pycaretfolds as pcf
from support.checks import assert_close
from support.datasets import dataset

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")

BOSTON = dataset("BostonHousing")
X, Y, GROUPS = BOSTON.drop(columns="medv").astype(float), BOSTON["medv"], BOSTON["rad"]
TWINS = {
    pcf.CaretKFold(5, random_state=7): "createFolds(y, 5, returnTrain = TRUE)",
    pcf.CaretKFold(3, 7, as_classes=True): "createFolds(factor(y), 3, returnTrain = TRUE)",
    pcf.CaretRepeatedKFold(3, 2, random_state=7): "createMultiFolds(y, 3, 2)",
    pcf.CaretPartition(2, 0.8, random_state=7): "createDataPartition(y, 2, 0.8)",
    pcf.CaretBootstrap(3, random_state=7): "createResample(y, 3)",
    pcf.CaretGroupKFold(8, random_state=7): "groupKFold(groups, 8)",
    pcf.CaretTimeSlices(300, 50, skip=60): "createTimeSlices(y, 300, 50, skip = 60)$train",
}


@pytest.mark.parametrize("splitter", TWINS, ids=TWINS.get)
def test_splits_are_rs_on_every_call(r, splitter):
    theirs = r(f"function(y, groups) {{set.seed(7); {TWINS[splitter]}}}", Y, GROUPS)
    cloned = clone(GridSearchCV(Ridge(), {}, cv=splitter)).cv

    for cv in (splitter, splitter, cloned, pickle.loads(pickle.dumps(splitter))):
        ours = [(train + 1).tolist() for train, _ in cv.split(X, Y, GROUPS)]
        assert ours == [rows.tolist() for rows in theirs.values()]
        assert cv.get_n_splits(X, Y, GROUPS) == len(theirs)


@pytest.mark.parametrize("splitter", TWINS, ids=TWINS.get)
def test_grid_search_agrees_with_a_loop(splitter):
    search = GridSearchCV(Ridge(), {"alpha": [1.0, 9.0]}, cv=splitter).fit(X, Y, groups=GROUPS)
    scores = [
        Ridge().fit(X.iloc[train], Y[train]).score(X.iloc[test], Y[test])
        for train, test in splitter.split(X, Y, GROUPS)
    ]

    assert_close(search.cv_results_["mean_test_score"][0], np.mean(scores))


@pytest.mark.parametrize(
    ("cv", "n_jobs"),
    [(pcf.CaretKFold(5, random_state=42), 2), (pcf.createFolds(Y, 5, seed=42), None)],
)
def test_cross_val_score_gives_rs_numbers(cv, n_jobs):
    scores = cross_val_score(LinearRegression(), X, Y, cv=cv, n_jobs=n_jobs)
    predictions = cross_val_predict(LinearRegression(), X, Y, cv=cv)
    errors = [np.abs(predictions - Y)[test].mean() for _, test in cv.split(X, Y)]

    assert_close([scores.mean(), np.mean(errors)], [0.719411858355, 3.387027587288])


def test_groups_are_routed():
    cv = pcf.CaretGroupKFold(3, random_state=1)
    with sklearn.config_context(enable_metadata_routing=True):
        routed = cross_val_score(Ridge(), X, Y, cv=cv, params={"groups": GROUPS})

    assert routed.tolist() == cross_val_score(Ridge(), X, Y, cv=cv, groups=GROUPS).tolist()


def test_counting_splits_does_not_move_the_shared_stream():
    groups, cv = np.repeat(range(10), 10), pcf.CaretGroupKFold(10)
    pcf.set_seed(1)

    assert cv.get_n_splits(groups, groups=groups) == len(list(cv.split(groups, groups=groups))) == 7


def test_sparse_rows_are_counted():
    assert pcf.CaretTimeSlices(3).get_n_splits(sparse.eye(5).tocsr()) == 2


def test_misuse_is_named():
    with pytest.raises(pcf.InputError, match="CaretGroupKFold needs `groups`"):
        pcf.CaretGroupKFold().split(X, Y)
    with pytest.raises(pcf.InputError, match="made for 506 rows, but the data has 9"):
        pcf.createFolds(Y).split(X[:9])
    with pytest.warns(pcf.CaretWarning, match="ignores `groups`"):
        pcf.CaretKFold().split(X, Y, GROUPS)


@pytest.mark.parametrize("kind", [pcf.CaretKFold, pcf.CaretRepeatedKFold, pcf.CaretPartition])
@pytest.mark.parametrize("codes", [[0, 1], [2.0, 0.0, 1.0], range(26)], ids=str)
def test_codes_that_may_be_classes_are_refused_until_as_classes_says(kind, codes):
    y = np.tile(codes, 10)
    with pytest.raises(pcf.InputError, match="as_classes=True.*as_classes=False"):
        kind(2).split(y, y)


@pytest.mark.parametrize(
    ("y", "as_classes", "outcome"),
    [
        (np.tile([0, 1, 2], 10), True, "factor(y)"),
        (np.tile([0, 1, 2], 10), False, "y"),
        (np.tile([0, 1, 2, 7], 10), None, "y"),
        (np.tile([1, 2, 3], 10), None, "y"),
        (np.arange(30), None, "y"),
        (np.tile(list("bBa"), 10), True, "factor(y)"),
    ],
    ids=["classes", "numbers", "counts", "ratings", "ranks", "text"],
)
def test_an_outcome_that_is_not_ambiguous_is_split_as_in_r(r, y, as_classes, outcome):
    theirs = r(f"function(y) {{set.seed(1); createDataPartition({outcome})[[1]]}}", y)
    [(train, _)] = pcf.CaretPartition(random_state=1, as_classes=as_classes).split(y, y)

    assert (train + 1).tolist() == theirs.tolist()


def test_a_response_of_codes_is_not_ambiguous_where_it_is_fitted_as_numbers():
    data = BOSTON.assign(level=np.arange(506) % 3)
    fit = pcf.kfoldLM(data, formula="level ~ rm", folds=pcf.CaretKFold(5, 1))

    assert fit.folds == pcf.createFolds(data["level"], 5, seed=1)


@pytest.mark.parametrize("y", [None, X[["rm", "age"]]], ids=["none", "two"])
def test_without_one_outcome_the_folds_are_those_of_one_class(r, y):
    theirs = r('function() {set.seed(1); createFolds(rep("a", 506), 3)}')
    with pytest.warns(pcf.CaretWarning, match="no single outcome"):
        ours = [(test + 1).tolist() for _, test in pcf.CaretKFold(3, 1).split(X, y)]

    assert ours == [rows.tolist() for rows in theirs.values()]
