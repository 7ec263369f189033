import math
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pycaretfolds import varImp
from pycaretfolds.core import compiled
from pycaretfolds.models import trees
from pycaretfolds.models.boosting import trees as boosting
from support.checks import assert_close
from support.tree_cases import fit_once, x_and_y

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")

SETTINGS = {
    "rpart": ({"cp": 0}, {}),
    "rf": ({"mtry": 3}, {"ntree": 3}),
    "gbm": ({"n_trees": 3, "interaction_depth": 3, "shrinkage": 0.5, "n_minobsinnode": 2}, {}),
}


def answers(method, outcome):
    x, y = x_and_y("tips", outcome)
    if method != "rf":
        x = x.mask(np.random.RandomState(0).rand(*x.shape) < 0.1)
    grid, options = SETTINGS[method]
    fit = pickle.loads(pickle.dumps(fit_once(x, y, method, grid, probabilities=True, **options)))
    pred = fit.predict(x, "raw" if outcome == "tip" else "prob")
    return pred.to_numpy().tolist(), varImp(fit, scale=False).importance.to_dict()


@pytest.mark.parametrize("method", SETTINGS)
@pytest.mark.parametrize("outcome", ["tip", "sex", "day"])
def test_interpreted_and_compiled_loops_give_the_same_bits(monkeypatch, method, outcome):
    monkeypatch.setattr(compiled, "INTERPRETED_STEPS", math.inf)
    interpreted = answers(method, outcome)
    monkeypatch.setattr(compiled, "INTERPRETED_STEPS", 0)

    assert answers(method, outcome) == interpreted


def test_working_in_blocks_changes_nothing(monkeypatch):
    whole = answers("gbm", "day")
    monkeypatch.setattr(trees, "_CELLS_AT_ONCE", 50)
    monkeypatch.setattr(boosting, "_DRAWS_AT_ONCE", 300)

    assert answers("gbm", "day") == whole


AWKWARD = st.sampled_from([0.0, -0.0, 0.3, 0.1 + 0.2, 5e-324, 1.0, -1e300, 1e300])


@settings(max_examples=25)
@given(st.lists(st.tuples(AWKWARD, AWKWARD, st.integers(0, 9)), min_size=12, max_size=40))
def test_predictions_stay_in_range_on_adjacent_and_huge_values(rows):
    x = pd.DataFrame([*rows, (0, 0, 0), (1, 1, 9)], columns=["a", "b", "y"])
    y = x.pop("y")
    tree = fit_once(x, y, "rpart", {"cp": 0}, control={"minsplit": 2}).predict(x)
    forest = fit_once(x, y, "rf", {"mtry": 2}, ntree=3, nodesize=1).predict(x)

    assert_close(tree.mean(), y.mean())
    assert forest.round(9).between(0, 9).all()
    assert np.isfinite(fit_once(x, y, "gbm", SETTINGS["gbm"][0]).predict(x)).all()
