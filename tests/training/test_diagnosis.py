"""`diagnose` on folds that real R made. The line it gives must reproduce them."""

import numpy as np
import pandas as pd
import pytest

import pycaretfolds as pcf
from pycaretfolds import InputError, diagnose, train, trainControl
from support.checks import assert_close
from support.datasets import dataset

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")

CARS = dataset("mtcars")
MPG, LABELS = CARS["mpg"], pd.Series(list("aaBzzäBBa") * 4)
R_FOLDS = """function(y, kind, collation) {{
    icuSetCollate(locale = collation); on.exit(icuSetCollate(locale = "root"))
    x <- data.frame(x = seq_along(y))
    set.seed(11, sample.kind = kind)
    {}
}}"""
TRAIN = 'train(x, y, method = "knn", trControl = trainControl({}))$control$index'
CASES = {
    "plain": (MPG, "createFolds(y, 4)", {}, {"side": "held out", "index base": "from 1"}),
    "from zero": (MPG, "lapply(createFolds(y, 4), `-`, 1L)", {}, {"index base": "from 0"}),
    "training side": (MPG, "createFolds(y, 4, returnTrain = TRUE)", {}, {"side": "trained on"}),
    "old R": (MPG, "createFolds(y, 4)", {"kind": "Rounding"}, {"sample kind": "Rounding"}),
    "C locale": (LABELS, "createFolds(y, 3)", {"collation": "ASCII"}, {"collation": "'C'"}),
    "Swedish": (LABELS, "createFolds(y, 3)", {"collation": "sv_SE"}, {"collation": "'sv'"}),
    "factor": (CARS["carb"], "createFolds(factor(y), 3)", {}, {"outcome": "as a factor"}),
    "repeats": (MPG, "createMultiFolds(y, 4, 3)", {}, {"side": "trained on"}),
    "partition": (MPG, "createDataPartition(y, p = 0.7)", {}, {"side": "trained on"}),
    "test rows": (
        MPG,
        "list(seq_along(y)[-createDataPartition(y, p = 0.75)[[1]]])",
        {},
        {"side": "held out"},
    ),
    "bootstrap": (MPG, "createResample(y, 3)", {}, {"side": "trained on"}),
    "train": (MPG, TRAIN.format('"cv", 4'), {}, {"fold seed": "draws first"}),
    "train, all at once": (
        LABELS,
        TRAIN.format('"repeatedcv", 3, 2'),
        {"kind": "Rounding", "collation": "ASCII"},
        {"fold seed": "draws first", "sample kind": "Rounding", "collation": "'C'"},
    ),
    "inline": (
        MPG,
        TRAIN.format("index = createFolds(y, 4, returnTrain = TRUE)"),
        {},
        {"fold seed": "inside the train"},
    ),
    # caret 6.0-76's train calls createFolds on the caller's stream, in an R that rounds.
    "old caret": (
        MPG,
        "createFolds(y, 4, returnTrain = TRUE)",
        {"kind": "Rounding"},
        {"fold seed": "before 6.0-77", "sample kind": "Rounding"},
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_names_the_cause_and_gives_code_that_reproduces(r, case):
    if case == "Swedish":
        pytest.importorskip("icu")
    y, code, settings, causes = CASES[case]
    theirs = r(
        R_FOLDS.format(code), y, *({"kind": "Rejection", "collation": "root"} | settings).values()
    )
    found = diagnose(y, theirs, 11, from_train=case == "old caret")

    assert set(found.causes) - {"side", "index base"} <= set(causes)
    for name, words in causes.items():
        assert words in found.causes[name]
    scope = {name: getattr(pcf, name) for name in pcf.__all__}
    scope |= {"y": y, "x": pd.DataFrame({"x": range(len(y))}), "method": "knn"}
    exec(found.code, scope)
    base = 0 if case == "from zero" else 1
    given = theirs.values() if isinstance(theirs, dict) else theirs
    assert [(rows + base).tolist() for rows in scope["folds"].values()] == [
        v.tolist() for v in given
    ]


def test_an_r_without_icu():
    pytest.importorskip("icu")
    numbers = [1, 3, 1, 2, 3, 1, 2, 1, 3, 1, 3, 2]  # R 4.5.3 with glibc's en_US order
    assert "colAlternate" in diagnose(range(1, 13), numbers, seed=1).causes["collation"]


def test_says_so_when_nothing_fits(r):
    found = diagnose(MPG, r("function(y) {set.seed(11); runif(7); createFolds(y, 4)}", MPG), 11)

    assert not found
    assert str(found).startswith("No setting reproduces")


def test_rows_of_another_table_are_refused():
    with pytest.raises(InputError, match="row numbers of the 32 values"):
        diagnose(MPG, [np.arange(40)], 1)


def test_inline_folds_give_rs_scores_and_stream(r):
    code = """function(d) {
        set.seed(1)
        fit <- train(mpg ~ wt + hp, d, method = "lm",
                     trControl = trainControl(index = createFolds(d$mpg, 5, returnTrain = TRUE)))
        c(fit$results$RMSE, runif(1))
    }"""
    pcf.set_seed(1)
    model = train("mpg ~ wt + hp", CARS, "lm", trControl=trainControl("cv", 5, foldSeed="inline"))

    assert_close([model.results["RMSE"].item(), pcf.runif(1)[0]], r(code, CARS))
    assert round(model.results["RMSE"].item(), 6) == 2.826879
