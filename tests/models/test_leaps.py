"""leapForward and leapBackward against caret and leaps."""

import pickle

import numpy as np
import pytest

import r_compat
from pycaretfolds import CaretWarning, InputError, coef, lm, predict, summary, train, trainControl
from support import live
from support.checks import assert_close
from support.datasets import dataset
from support.random_regressions import random_calls, random_table
from support.train_parity import train_both

CARS = dataset("mtcars")
pytestmark = pytest.mark.parametrize("method", ["leapForward", "leapBackward"])


def final(method, size, data=CARS, **options):
    control = trainControl("none")
    return train("mpg ~ .", data, method, trControl=control, tuneGrid={"nvmax": size}, **options)


@pytest.mark.parametrize("search", ["grid", "random"])
def test_grids_scores_draws_and_importance(r, method, search):
    control = {"method": "boot", "number": 4, "search": search}
    both = train_both(
        r, "mpg ~ .", CARS, method, control=control, newdata=CARS[:4], importance=True
    )
    both.assert_same()


@pytest.mark.live
def test_random_calls(method):
    for arguments in random_calls(16, weighted=True):
        train_both(live.run_r, method=method, **arguments).assert_same()


@pytest.mark.filterwarnings("ignore:.*Backward selection starts without")
@pytest.mark.parametrize(
    "mess", ["wide", "copy", "constant", "all but constant", "weightless rows"]
)
def test_aliased_columns_at_the_end_and_rows_without_weight(r, method, mess):
    table = random_table(3, 25, 40 if mess == "wide" else 5)
    added = {"copy": table["x1"], "constant": 1.0, "all but constant": 1 + 1e-12 * table["y"]}
    extra = {"z": added[mess]} if mess in added else {}
    weights = {"weights": np.arange(25.0) % 4} if mess == "weightless rows" else {}
    train_both(
        r, "y ~ .", table.assign(**extra), method, newdata=table.assign(**extra)[:3], **weights
    ).assert_same()


def test_the_largest_size_may_exceed_the_predictors(r, method):
    with pytest.warns(CaretWarning, match="nvmax = 4 is too many"):
        both = train_both(r, "mpg ~ wt + hp + qsec", CARS, method)
    both.assert_same()
    with pytest.raises(InputError, match="at most the 2 independent predictors"):
        train("mpg ~ wt + hp", CARS, method)


@pytest.mark.filterwarnings("ignore:.*Backward selection starts without")
def test_sizes_that_leaps_garbles_get_no_score(r, method):
    code = """function(d, method) {
        x <- as.matrix(d[-1])
        capture.output(fit <- leaps::regsubsets(x, d$mpg, nvmax = 2, method = method))
        list(chosen = names(which(summary(fit)$which[1, ])), fitted = names(coef(fit, 1)),
             largest = fit$nvmax - 1)
    }"""
    data = CARS[["mpg", "hp", "wt", "qsec", "drat"]]
    spoilt = data.assign(hp=0.0)
    theirs = r(code, spoilt, method.removeprefix("leap").lower())
    assert [theirs["chosen"][1], theirs["fitted"][1], theirs["largest"][0]] == ["wt", "qsec", 3]
    with pytest.raises(InputError, match="determine 'hp'.*silently fits other predictors"):
        final(method, 2, spoilt)

    rare = data.assign(rare=np.arange(32) == 0, last=np.arange(32) % 3)
    with pytest.warns(CaretWarning) as caught:
        both = train_both(r, "mpg ~ .", rare, method, tuneGrid={"nvmax": [1, 3]})
    assert any("Some values of nvmax get no score" in str(one.message) for one in caught)
    ours, theirs = both.tables("results")
    assert_close(ours["RMSE"], [theirs["RMSE"][0], np.nan])


def test_the_final_model(r, method):
    code = """function(d, method) {
        fit <- leaps::regsubsets(as.matrix(d[-1]), d$mpg, d$carb, nvmax = 4, method = method)
        c(summary(fit)[c("rss", "rsq", "adjr2", "cp", "bic")],
          list(which = c(summary(fit)$which), two = coef(fit, 2), four = coef(fit, 4)))
    }"""
    theirs = r(code, CARS, method.removeprefix("leap").lower())
    subsets = pickle.loads(pickle.dumps(final(method, 4, weights=CARS["carb"]))).finalModel
    for name in ("rss", "rsq", "adjr2", "cp", "bic"):
        assert_close(getattr(summary(subsets), name), theirs[name])
    assert subsets.which.to_numpy().ravel("F").tolist() == theirs["which"].tolist()
    for ours, name in ((coef(subsets, 2), "two"), (coef(subsets), "four")):
        assert ours.index.tolist() == theirs[name].index.tolist()
        assert_close(ours, theirs[name])
    assert [line.count("*") for line in str(subsets).splitlines()[-4:]] == [1, 2, 3, 4]
    with pytest.raises(InputError, match="`id` must be at most 4"):
        coef(subsets, 5)


def test_a_new_row_needs_only_the_chosen_predictors(method):
    new = CARS[:2].assign(hp=np.nan, wt=[np.nan, 3])
    with pytest.warns(CaretWarning, match="1 of 2 rows get no prediction"):
        found = predict(final(method, 1), new, na_action="na.pass")
    assert_close(found, predict(lm("mpg ~ wt", CARS), new))


def test_forcing_columns_is_refused_by_name(method):
    with pytest.raises(TypeError, match="R's argument 'force_in' is not supported"):
        final(method, 2, force_in=1)


@pytest.mark.live
@pytest.mark.parametrize("kind", [str, "category", "datetime64[s]"])
def test_labels_in_x_never_reach_leaps_which_can_crash_r(method, kind):
    x = CARS[["wt", "hp", "qsec"]].assign(gear=CARS["gear"].astype(int).astype(kind))
    with pytest.raises(InputError, match=r"can crash R on .gear.\. Use a formula"):
        r_compat.train(x, CARS["mpg"], method=method)
