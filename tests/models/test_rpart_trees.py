import numpy as np
import pandas as pd
import pytest

from pycaretfolds.models.rpart.sorting import sorted_rows
from support.checks import assert_close
from support.train_parity import train_both
from support.tree_cases import THREE_FOLDS, fit_once, x_and_y

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")

FINAL_TREE = """function(x, y, cp, control) {
    tree <- train(x, y, "rpart", tuneGrid = data.frame(cp), trControl = trainControl("none"),
                  control = do.call(rpart::rpart.control, control))$finalModel
    list(printout = capture.output(tree), cptable = unname(tree$cptable))
}"""
# A split rule of one's own is handed the rows in rpart's order.
ORDERS = """function(columns) apply(columns, 1, function(x) {
    seen <- NULL
    rule <- list(
        init = function(y, ...) list(y = y, numresp = 1, numy = 1, summary = function(...) ""),
        eval = function(...) list(label = 0, deviance = 1),
        split = function(y, ...) {
            seen <<- y
            list(goodness = 0 * y[-1], direction = 1 + 0 * y[-1])
        })
    rpart::rpart(y ~ x, data.frame(y = seq_along(x), x), method = rule, minsplit = 2, xval = 0)
    seen
})"""


@pytest.mark.parametrize(
    ("name", "control"),
    [
        ("BostonHousing", {"cp": 0.002}),
        ("BostonHousing", {"cp": 0, "maxdepth": 3}),
        ("mtcars", {"cp": 0, "minsplit": 4}),
        ("mtcars", {"cp": 0.9}),
        ("Servo", {"cp": 0.01, "minbucket": 3}),
        ("Sacramento", {"cp": 0.005}),
        ("iris", {"cp": 0, "minsplit": 2}),
        ("Glass", {"cp": 0.01}),
        ("Vehicle", {"cp": 0.004, "minsplit": 10, "minbucket": 1}),
    ],
    ids=str,
)
def test_the_printout_and_cp_table_are_rs(r, name, control):
    x, y = x_and_y(name)
    theirs = r(FINAL_TREE, x, y, control["cp"], control)
    ours = fit_once(x, y, "rpart", {"cp": control["cp"]}, control=control).finalModel

    assert [line.rstrip() for line in theirs["printout"]] == str(ours).split("\n")
    assert_close(ours.cptable, theirs["cptable"])
    assert ours.cptable["CP"].tolist() == theirs["cptable"][:, 0].tolist()


@pytest.mark.parametrize("seed", range(12))
def test_random_tables_full_of_ties_and_unseen_levels(r, seed):
    random = np.random.RandomState(seed)
    x = pd.DataFrame({f"n{top}": random.randint(top, size=120) / 10 for top in (2, 5, 30)})
    for top in (3, 9):
        x[f"f{top}"] = pd.Categorical.from_codes(
            random.randint(top, size=120), [*"abcdefghi"[:top]]
        )
    y = pd.Series(random.randint(2 + seed % 3, size=120))
    y = y / 10 if seed % 2 else y.map("c{}".format).astype("category")
    control = THREE_FOLDS | {"classProbs": seed % 2 == 0, "savePredictions": True}
    grid = {"cp": [[0, 0.01, 0.02][seed // 4], 0.025]}

    train_both(r, (x, y), None, "rpart", control=control, tuneGrid=grid, seed=seed).assert_same()


@pytest.mark.parametrize("size", [11, 12, 13, 150])
def test_tied_rows_are_sorted_as_rpart_has_them(r, size):
    random = np.random.RandomState(size)
    columns = np.array([random.randint(top, size=size) for top in (2, 3, 7, 40, 10**6)], float)

    assert (sorted_rows(columns, np.zeros(5, int)) + 1).tolist() == r(ORDERS, columns).T.tolist()
