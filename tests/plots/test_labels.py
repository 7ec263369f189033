"""Users' text stays text."""

import matplotlib
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from plots.drawn import words
from sklearn.linear_model import Ridge

from pycaretfolds import confusionMatrix, createFolds, resamples, train, trainControl
from pycaretfolds.plots import offscreen_axes, plot
from pycaretfolds.plots.labels import shortened
from pycaretfolds.training.train.importance import VarImp

AWKWARD = ["_hidden", "$5 to $10", r"$\bad{$", r"a\$b"]


@pytest.fixture(params=[True, False], ids=["mathtext on", "mathtext off"])
def shown(request):
    """Plot a result under either setting, and return the words that are rendered."""
    with matplotlib.rc_context({"text.parse_math": request.param}):
        yield lambda *given, **options: set(words(plot(*given, ax=offscreen_axes(), **options)))


@pytest.mark.parametrize("name", AWKWARD)
def test_an_outcomes_name_and_classes(shown, name):
    folds = createFolds(range(8), 2)
    assert name in shown(folds, pd.Series(range(8), name=name))
    assert {name + "!", *AWKWARD} <= shown(folds, pd.Series(AWKWARD * 2, name=name + "!"))


def test_classes_and_titles_of_a_confusion_matrix(shown):
    titles = ("$said$", "$was$")
    assert {*AWKWARD, *titles} <= shown(confusionMatrix(AWKWARD, AWKWARD, dnn=titles))


def test_predictors_and_classes_of_importances(shown):
    table = pd.DataFrame({"_x": range(4), "$y$": 1}, AWKWARD, dtype=float)
    assert {*AWKWARD, "_x", "$y$", "$m$: 4 predictors"} <= shown(VarImp(table, "$m$"))


def test_names_of_models(shown, fit):
    compared = resamples(dict.fromkeys(AWKWARD, fit))
    assert set(AWKWARD) <= shown(compared)
    assert f"{AWKWARD[1]} − {AWKWARD[2]}" in shown(compared.diff())


def test_metrics_and_values_of_parameters(shown, cars):
    class Named(Ridge):
        def __init__(self, alpha=1.0, tag=None):
            super().__init__(alpha)
            self.tag = tag

    control = trainControl("cv", 2, summaryFunction=lambda data, lev, model: {"$lost$": 1.0})
    grid = {"alpha": [1, 2], "tag": AWKWARD}
    model = train("mpg ~ wt", cars, Named(), metric="$lost$", tuneGrid=grid, trControl=control)
    for x in grid:
        assert {*AWKWARD, "$lost$ (mean over resamples)"} <= shown(model, x=x)


def test_long_labels_keep_what_tells_them_apart():
    labels = [f"{'x' * 40} {metal} {'y' * 40}" for metal in ("lead", "zinc")]
    assert [("lead" in text, "zinc" in text) for text in shortened(labels)] == [
        (True, False),
        (False, True),
    ]


@given(st.lists(st.text("ab \n", max_size=40), max_size=12))
def test_shortened_labels_are_short_distinct_single_lines(labels):
    short = shortened(labels, 12)
    assert len(set(short)) == len(labels)
    assert all(len(text) <= len("123456789012 (12)") and "\n" not in text for text in short)
