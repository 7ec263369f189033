"""`randomForest`, called directly: the same trees as R's, draw for draw."""

import functools
import pickle

import numpy as np
import pandas as pd
import pytest

import pycaretfolds
from pycaretfolds import (
    CaretWarning,
    InputError,
    Stream,
    get_stream,
    importance,
    predict,
    randomForest,
    train,
    trainControl,
    varImp,
)
from pycaretfolds.core.threads import using_threads
from pycaretfolds.models.forest import growth, row_lists, trees
from pycaretfolds.models.forest.quicksort import MOST_WAITING, quicksort
from r_compat import verify
from support.checks import assert_close
from support.datasets import dataset
from support.direct_parity import assert_same_as_r
from support.forest_cases import random_forest_call
from support.tree_cases import case, x_and_y

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")

IRIS, CARS = dataset("iris"), dataset("mtcars")


def counted_table():
    i = np.arange(1, 50)
    a, b = 1 + 7 * i % 11, 1 + i * i % 13
    columns = {"a": a, "b": b, "f": pd.Categorical(i % 5), "g": pd.Categorical(i % 12)}
    columns["o"] = columns["g"].as_ordered()
    columns["number"] = np.maximum(a + b // 6 - 7, 0) / 10
    return pd.DataFrame(
        columns | {"two": pd.Categorical(i <= 16), "three": pd.Categorical((a + b) % 3)}
    )


def grown(*args, **options):
    """Return a forest from seed 1, and the next uniform draw to seven decimals."""
    stream = Stream(1)
    return randomForest(*args, **options, seed=stream), round(stream.uniforms(1)[0], 7)


def test_equal_keys_are_left_in_rs_order():
    order = np.zeros(14, np.uint32)
    quicksort(np.arange(1.0, 15) % 3, order, np.zeros((MOST_WAITING, 2), np.int64))

    # R: sort.int((1:14) %% 3, method = "quick", index.return = TRUE)$ix
    assert (order + 1).tolist() == [6, 12, 3, 9, 13, 10, 7, 1, 4, 8, 5, 11, 2, 14]


# From randomForest 4.7-1.2, each after set.seed(1).
@pytest.mark.parametrize(
    ("formula", "nodes", "purity", "after"),
    [
        ("number ~ a + b", [29, 256], 1.2437410130491753, 0.2996406),
        ("number ~ a + f", [17, 186], 1.3707040639811312, 0.4338018),
        ("number ~ a + g", [23, 190], 1.3997001474839561, 0.0936499),
        ("number ~ a + o", [25, 240], 1.1373911841662527, 0.4110384),
        ("two ~ a + b", [25, 286], 6.0751700024090294, 0.8402004),
        ("two ~ a + f", [35, 304], 8.1450432789818166, 0.4952679),
        ("two ~ a + g", [23, 276], 6.2812020269376365, 0.4555755),
        ("two ~ a + o", [33, 336], 7.4599462949339799, 0.1734520),
        ("three ~ a + b", [33, 332], 13.479724057241878, 0.3613491),
        ("three ~ a + f", [33, 286], 11.691975703031412, 0.9878352),
        ("three ~ a + g", [29, 304], 11.119153257793805, 0.7053330),
    ],
)
def test_ten_trees_on_a_table_full_of_ties(formula, nodes, purity, after):
    fit, draw = grown(formula, counted_table(), ntree=10)

    assert (fit.forest.trees.roots[[1, -1]].tolist(), draw) == (nodes, after)
    assert_close(fit.importance.loc["a"].item(), purity, 1e-13)


def test_rs_values_on_well_known_data():
    fit, draw = grown("mpg ~ .", CARS, ntree=10, importance=True)
    assert (fit.mse[-1], fit.importance.loc["wt", "%IncMSE"]) == (
        8.8692490267256758,
        30.017239029736572,
    )
    assert draw == 0.4341709

    fit, draw = grown("Species ~ .", IRIS, ntree=10, importance=True)
    assert (fit.err_rate["OOB"].iloc[-1], draw) == (0.053691275167785234, 0.9205915)
    assert fit.importance.loc["Petal.Width", "MeanDecreaseAccuracy"] == 0.27243775380384078

    fit, draw = grown("medv ~ .", dataset("BostonHousing").astype({"chas": int}))
    assert (fit.forest.trees.roots[-1], fit.mse[-1], draw) == (
        166262,
        9.8143886600978281,
        0.1114175,
    )


def test_every_predict_breaks_ties_as_rs_first_does():
    table = counted_table()
    pycaretfolds.set_seed(1)
    fit, before = randomForest("three ~ a + b", table, ntree=2), get_stream().copy()
    calls = ["".join(map(str, predict(fit, table[:12]))) for _ in range(2)]

    assert calls == ["100220101001"] * 2  # R's second call gives 100200101001
    assert get_stream() == before


@pytest.mark.parametrize("seed", range(9))
def test_a_random_call(r, seed):
    x, y, options = random_forest_call(seed)
    assert_same_as_r(r, randomForest, x, y, seed=seed, **options)


@pytest.mark.live
@pytest.mark.parametrize("first", range(9, 249, 60))
def test_many_random_calls(first):
    for seed in range(first, first + 60):
        x, y, options = random_forest_call(seed)
        try:
            assert_same_as_r(None, randomForest, x, y, seed=seed, **options)
        except AssertionError as error:
            error.add_note(f"for seed {seed}")
            raise


@pytest.mark.parametrize(
    ("formula", "name", "options"),
    [
        ("Days ~ . - Sex", "quine", {"subset": "Age != 'F0'", "importance": True}),
        ("Ozone ~ .", "airquality", {"na_action": "na.omit", "keep_inbag": True}),
        ("factor(gear) ~ wt + hp", "mtcars", {"proximity": True, "norm_votes": False}),
        ("mpg ~ .", "mtcars", {"proximity": True, "oob_prox": False, "maxnodes": 1}),
        ("mpg ~ .", "mtcars", {"replace": False, "sampsize": 32, "importance": True}),
        ("wool ~ .", "warpbreaks", {"classwt": {"B": 1, "A": 3}, "sampsize": {"B": 9, "A": 20}}),
        ("wool ~ .", "warpbreaks", {"cutoff": {"B": 0.7, "A": 0.3}, "mtry": 9, "do_trace": 1}),
    ],
)
def test_formulas_and_options(r, formula, name, options):
    assert_same_as_r(r, randomForest, formula, dataset(name), ntree=6, **options)


def test_text_is_cut_in_sorted_order_as_in_r(r):
    tips = dataset("tips")[::4].astype({"day": str, "sex": str})
    with pytest.warns(CaretWarning, match="labels of 'day' are cut in sorted order"):
        fit = assert_same_as_r(r, randomForest, "tip ~ .", tips, ntree=5, newdata=tips)

    sundays = tips["day"] == "Sun"  # R would number them 1, as it did Fridays
    assert fit.predict(tips[sundays]).equals(fit.predict(tips)[sundays])


def test_the_measures_and_votes_that_can_be_asked_for(r):
    theirs = r(
        """function(d) {
            set.seed(1)
            fit <- randomForest::randomForest(Species ~ ., d, ntree = 8, importance = TRUE)
            measure <- function(...) randomForest::importance(fit, ...)
            new <- d[65:85, ]
            list(list(measure(), measure(1), measure(2), measure(1, "setosa", FALSE),
                      varImp(fit, type = 2), varImp(fit, scale = FALSE),
                      unclass(predict(fit, type = "prob")),
                      unclass(predict(fit, new, "vote", FALSE))),
                 predict(fit, new, cutoff = c(0.2, 0.7, 0.1)))
        }""",
        IRIS,
    )
    fit, new = grown("Species ~ .", IRIS, ntree=8, importance=True)[0], IRIS[64:85]
    ours = [importance(fit), importance(fit, 1), importance(fit, type=2)]
    ours += [importance(fit, 1, "setosa", False), varImp(fit, type=2), varImp(fit, scale=False)]
    ours += [predict(fit, type="prob"), predict(fit, new, "vote", False)]

    for mine, other in zip(ours, theirs[0], strict=True):
        assert list(mine.columns) == list(other.columns)
        assert_close(mine, other)
    assert list(predict(fit, new, cutoff=[0.2, 0.7, 0.1])) == list(theirs[1])
    assert predict(fit).equals(fit.predicted)


def test_new_rows_are_read_by_name_after_saving():
    x, y = x_and_y("tips")
    fit = randomForest(x, y, ntree=9, seed=1)
    new = x.iloc[:5, ::-1].assign(tip=[1, 2, None, 4, 5]).set_axis([*"abcde"])
    shares = pickle.loads(pickle.dumps(fit)).predict(new, "prob")

    assert shares.equals(fit.predict(new[x.columns], "prob"))
    assert shares.sum(axis=1).round(9).to_dict() == {"a": 1, "b": 1, "c": 0, "d": 1, "e": 1}


@pytest.mark.parametrize("outcome", ["tip", "day"])
def test_batches_blocks_threads_and_kept_lists_change_nothing(monkeypatch, outcome):
    def answers():
        fit, draw = grown(f"{outcome} ~ .", dataset("tips"), ntree=40, importance=True)
        many = pd.concat([dataset("tips")] * 25)
        return str(fit), fit.importance.to_dict(), fit.predict(many, seed=1).tolist(), draw

    whole = answers()
    monkeypatch.setattr(growth, "_NODES_PER_BATCH", 1000)
    monkeypatch.setattr(trees, "_ROWS_AT_ONCE", 100)
    monkeypatch.setattr(row_lists, "_LISTS_PER_SORT", 0)
    with using_threads(2):
        assert answers() == whole


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("Species ~ .", {"ntree": 0}, "`ntree` must be a whole number"),
        ("Species ~ .", {"ntree": 10**7}, "at most 100,000"),
        ("Species ~ .", {"mtry": "all"}, "`mtry` must be a number"),
        ("Species ~ .", {"nodesize": 0.5}, "`nodesize` must be a whole number"),
        ("Species ~ .", {"importance": "gini"}, "True or False"),
        ("Species ~ .", {"sampsize": 151}, "from 2 to 150"),
        ("Species ~ .", {"sampsize": [10, 10]}, "for each of 'setosa', 'versicolor', 'virginica'"),
        ("Species ~ .", {"sampsize": [10, 10, 51]}, "from 1 to its 50 rows"),
        ("Species ~ .", {"sampsize": [5, 5], "strata": [1, 2]}, "each of the 150 training rows"),
        ("Species ~ .", {"sampsize": [5] * 3, "strata": IRIS["Species"][::-1]}, "another order"),
        ("Species ~ .", {"classwt": [1, 0, 1]}, "a positive number for each"),
        ("Species ~ .", {"classwt": {"a": 1, "b": 1, "c": 1}}, "a positive number for each"),
        ("Species ~ .", {"cutoff": [0.5, 0.5, 0.5]}, "sum to at most 1"),
        ("Species ~ .", {"subset": range(100)}, "lack 'virginica'"),
        ("Sepal.Width ~ .", {"sampsize": [5, 5]}, "one number for a numeric outcome"),
        ("I(Sepal.Width * 1e200) ~ Species", {}, "products overflow"),
    ],
)
def test_bad_settings_are_refused_and_leave_the_stream(formula, options, message):
    before = get_stream().copy()
    with pytest.raises(InputError, match=message):
        randomForest(formula, IRIS, **options)
    assert get_stream() == before


def test_where_r_would_hang_the_forest_is_refused():
    rare = pd.Series(["a"] * 2999 + ["b"])
    for x, y, options, message in [
        (np.ones((150, 2)), IRIS["Species"], {}, "No predictor varies"),
        (*x_and_y("iris"), {"maxnodes": 1}, "at least 2 for classes"),
        (np.arange(2)[:, None], ["a", "b"], {"classwt": [1, 1e-9]}, "10,000 trees in a row"),
        (np.arange(3000)[:, None], rare, {"sampsize": 2}, "31 samples in a row had only one"),
    ]:
        with pytest.raises(InputError, match=message):
            randomForest(x, y, **options, seed=1)


def test_what_is_not_there_is_refused():
    fit = randomForest("mpg ~ .", CARS, ntree=2)
    for call, message in [
        (lambda: importance(fit, type=1), "importance=True"),
        (lambda: importance(pycaretfolds.lm("mpg ~ wt", CARS)), "must be a forest"),
        (lambda: fit.predict(CARS, "prob"), "is for classes"),
        (lambda: randomForest(CARS), "without an outcome"),
        (lambda: randomForest("Ozone ~ .", dataset("airquality")), 'na_action="na.omit"'),
        (lambda: randomForest(*case("Sacramento")), "at most 53 levels, but 'zip' has 68"),
    ]:
        with pytest.raises(InputError, match=message):
            call()


@pytest.mark.live
def test_verify_passes_a_forest_and_its_importance_and_notices_other_trees():
    @functools.wraps(randomForest)
    def shallow(*args, **options):
        return randomForest(*args, **options, nodesize=6)

    options = {"ntree": 4, "importance": True, "seed": 1}
    report = verify(randomForest, "mpg ~ .", CARS, **options)

    assert report
    assert verify(importance, report, 1, scale=False)
    assert not verify(shallow, "mpg ~ .", CARS, **options)


@pytest.mark.live
def test_verify_gives_r_the_same_draws_for_ties_and_the_same_order_of_text():
    x, y = x_and_y("tips", "sex")
    x, control = x.astype({"day": str}), trainControl("cv", 2)
    verify(train, x, y.astype(str), "rf", ntree=2, trControl=control).raise_for_mismatch()
