import numpy as np
import pandas as pd
import pytest

from pycaretfolds import CaretWarning, InputError, Stream, train, trainControl, varImp
from pycaretfolds.core.tolerances import MOST_SDS
from pycaretfolds.models.forest.model import RandomForest
from pycaretfolds.models.protocol import Sample
from support.train_parity import train_both
from support.tree_cases import THREE_FOLDS, case, fit_once, lacking, x_and_y

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")

RUNS = 6
SCORES = """function(x, y, runs, steps) {
    set.seed(1)
    index <- createFolds(y, 3, returnTrain = TRUE)
    fits <- lapply(seq_len(runs), function(run) {
        seeds <- c(split(100 * run + 1:6, 1:3), run)
        control <- trainControl("cv", index = index, seeds = seeds)
        train(x, y, "rf", steps, trControl = control, tuneLength = 2, ntree = 40)$results
    })
    list(index = index, mtry = fits[[1]]$mtry, scores = t(sapply(fits, `[[`, 2)))
}"""
FORESTS = """function(x, y, runs, mtry, nodesize) t(sapply(seq_len(runs), function(run) {
    set.seed(run)
    forest <- randomForest::randomForest(x, y, mtry = mtry, nodesize = nodesize, ntree = 100)
    error <- if (is.factor(y)) forest$err.rate[[100, 1]] else forest$mse[100]
    c(error, mean(forest$forest$ndbigtree), forest$importance)
}))"""
SHUFFLED = """function(x, y, runs) lapply(seq_len(runs), function(run) {
    set.seed(run)
    fit <- train(x, y, "rf", tuneGrid = data.frame(mtry = 2), trControl = trainControl("none"),
                 ntree = 100, importance = TRUE)
    varImp(fit, scale = FALSE)$importance
})"""


def assert_within_spread(ours, theirs):
    """The rule: our mean over seeds is within three of R's seed-to-seed SDs of R's mean."""
    ours, theirs = np.asarray(ours, float), np.asarray(theirs, float)
    gap = np.abs(ours.mean(axis=0) - theirs.mean(axis=0))
    assert (gap <= MOST_SDS * theirs.std(axis=0, ddof=1)).all(), gap / theirs.std(axis=0, ddof=1)


@pytest.mark.parametrize(
    ("name", "steps"),
    [
        ("BostonHousing", None),
        ("gasoline", None),
        ("Servo", None),
        ("PimaIndiansDiabetes", ["center", "scale"]),
        ("Glass", None),
    ],
    ids=str,
)
def test_scores_are_within_rs_spread(r, name, steps):
    x, y = x_and_y(name)
    theirs = r(SCORES, x, y, RUNS, steps)
    control = trainControl("cv", index={key: rows - 1 for key, rows in theirs["index"].items()})
    ours = [
        train(x, y, "rf", steps, trControl=control, tuneLength=2, ntree=40, seed=run)
        for run in range(RUNS)
    ]

    assert ours[0].results["mtry"].tolist() == theirs["mtry"].tolist()
    assert_within_spread([fit.results[fit.metric] for fit in ours], theirs["scores"])


@pytest.mark.parametrize(
    ("name", "mtry", "nodesize"),
    [("BostonHousing", 4, 10), ("quine", 2, 5), ("Glass", 3, 1), ("Glass", 2, 10), ("tips", 2, 1)],
)
def test_error_tree_size_and_purity_are_within_rs_spread(r, name, mtry, nodesize):
    x, y = x_and_y(name)
    x["constant"] = 1.0
    ours = []
    for run in range(RUNS):
        fit = fit_once(x, y, "rf", {"mtry": mtry}, run, ntree=100, nodesize=nodesize)
        nodes = len(fit.predictor.fit.forest.nodes.child) / 100
        ours.append([fit.finalModel.error, nodes, *varImp(fit, scale=False).importance["Overall"]])

    assert_within_spread(ours, r(FORESTS, x, y, RUNS, mtry, nodesize))


@pytest.mark.parametrize(("name", "outcome"), [("mtcars", "mpg"), ("tips", "sex"), ("iris", None)])
def test_permutation_importance_is_within_rs_spread(r, name, outcome):
    x, y = x_and_y(name, outcome)
    runs = 2 * RUNS  # with so many numbers, some SD from few runs is far too small by chance
    theirs = r(SHUFFLED, x, y, runs)
    fits = [fit_once(x, y, "rf", {"mtry": 2}, n, ntree=100, importance=True) for n in range(runs)]
    ours = [varImp(fit, scale=False).importance for fit in fits]

    assert [list(axis) for axis in ours[0].axes] == [list(axis) for axis in theirs[0].axes]
    assert_within_spread(ours, theirs)


@pytest.mark.parametrize("search", ["grid", "random"])
def test_resamples_and_grid_come_from_the_seed(r, search):
    control = THREE_FOLDS | {"search": search}
    both = train_both(r, *case("quine"), "rf", control=control, ntree=5, tuneLength=5)

    both.assert_same_resamples()
    assert both.ours.results["mtry"].tolist() == both.theirs["results"]["mtry"].tolist()


@pytest.mark.parametrize("classes", [(), ("a", "b")], ids=len)
def test_the_default_grid_for_any_width(r, classes):
    sizes = [(width, length) for width in (1, 2, 3, 13, *range(499, 520)) for length in (1, 4)]
    theirs = r(
        """function(sizes, classes) lapply(sizes, function(size) {
            y <- if (classes) factor(1:2) else 1:2
            x <- matrix(0, 2, size[1])
            capture.output(grid <- getModelInfo("rf", FALSE)$rf$grid(x, y, size[2]))
            grid$mtry
        })""",
        sizes,
        bool(classes),
    )
    for (width, length), mtry in zip(sizes, theirs, strict=True):
        sample = Sample(np.zeros((2, width)), np.arange(2), ("x",) * width, classes)
        assert RandomForest().grid(sample, length, False, Stream(1))["mtry"].tolist() == list(mtry)


def test_a_resample_that_lacks_a_class_fails_as_in_r(r):
    both = train_both(r, *case("iris"), "rf", control=lacking("setosa"), ntree=5, tuneLength=1)
    ours, theirs = both.tables("resample")

    assert ours["Accuracy"].isna().tolist() == theirs["Accuracy"].isna().tolist()
    assert "lack 'setosa'" in both.ours.failures.to_string()


def test_a_seed_repeats_the_forest_and_the_most_voted_class_wins():
    x, y = x_and_y("Glass")
    fits = [fit_once(x, y, "rf", {"mtry": 3}, seed, True, ntree=10) for seed in (1, 1, 2)]
    first, again, other = (fit.predict(x, "prob") for fit in fits)

    pd.testing.assert_frame_equal(first, again)
    assert not first.equals(other)
    chosen = first.to_numpy()[np.arange(len(x)), fits[0].predict(x).cat.codes]
    assert chosen.tolist() == first.max(axis=1).tolist()


@pytest.mark.parametrize(("name", "line"), [("mtcars", "% Var explained: "), ("iris", "OOB est")])
def test_the_printout(name, line):
    printout = str(fit_once(*case(name), "rf", {"mtry": 2}, ntree=30).finalModel)

    assert "Number of trees: 30\nNo. of variables tried at each split: 2" in printout
    assert line in printout


def test_too_large_an_mtry_is_lowered_with_a_warning():
    with pytest.warns(CaretWarning, match="mtry = 9 is not from 1 to the 4 columns"):
        assert fit_once(*case("iris"), "rf", {"mtry": 9}, ntree=3).finalModel.mtry == 4


@pytest.mark.parametrize(
    ("name", "mtry", "options", "message"),
    [
        ("iris", -1, {}, r'tuneGrid\["mtry"\]'),
        ("iris", 2, {"ntree": 0}, "`ntree` must be a whole number"),
        ("iris", 2, {"ntree": 10**7}, "at most 100,000"),
        ("iris", 2, {"nodesize": 0.5}, "`nodesize` must be a whole number"),
        ("iris", 2, {"importance": "gini"}, "True or False"),
        ("Sacramento", 2, {}, "at most 53 levels, but 'zip' has 68"),
    ],
)
def test_bad_settings_are_refused(name, mtry, options, message):
    with pytest.raises(InputError, match=message):
        fit_once(*x_and_y(name), "rf", {"mtry": mtry}, **options)
