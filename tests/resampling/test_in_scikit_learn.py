"""The splitters as `cv=` in everything in scikit-learn that takes one."""

import inspect

import numpy as np
import pytest
import sklearn
from sklearn.ensemble import StackingClassifier, StackingRegressor
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.linear_model import LassoCV, LogisticRegression, LogisticRegressionCV, Ridge
from sklearn.model_selection import KFold, check_cv
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import TargetEncoder
from sklearn.utils.discovery import all_displays, all_estimators, all_functions
from threadpoolctl import threadpool_limits

import pycaretfolds as pcf
from support.datasets import dataset

pytestmark = [
    pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning"),
    pytest.mark.filterwarnings("ignore::FutureWarning"),
]

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(60, 3))
NUMBERS = X.sum(axis=1) + RANDOM.normal(size=60)
LABELS = np.where(NUMBERS > 0, "yes", "no")
GROUPS = np.arange(60) // 4

DISPLAYS = [
    (name, display.from_estimator)
    for name, display in all_displays()
    if hasattr(display, "from_estimator")
]
TAKERS = {
    name: taker
    for name, taker in [*all_estimators(), *all_functions(), *DISPLAYS]
    if "cv" in inspect.signature(taker).parameters and taker is not check_cv
}
if "iterable" not in TargetEncoder.__doc__:  # older versions take only a number of folds
    del TAKERS["TargetEncoder"]

# Each takes `as_classes`.
SPLITTERS = {
    "k-fold": lambda classes: pcf.CaretKFold(3, 1, as_classes=classes),
    "repeated": lambda classes: pcf.CaretRepeatedKFold(2, 2, 1, as_classes=classes),
    "partition": lambda classes: pcf.CaretPartition(2, 0.7, 1, as_classes=classes),
    "bootstrap": lambda _: pcf.CaretBootstrap(2, 1),
    "time slices": lambda _: pcf.CaretTimeSlices(16, 8, skip=17),
    "Folds": lambda _: pcf.groupKFold(GROUPS, 3, seed=1),
    "TimeSlices": lambda _: pcf.createTimeSlices(NUMBERS, 16, 8, skip=17),
}
# These need every row held out exactly once, whatever the splitter.
NEED_A_PARTITION = ("Stacking", "Chain", "cross_val_predict", "TargetEncoder")
QUICK = {
    **{"random_state": 0, "n_permutations": 2, "n_iter": 2, "train_sizes": [0.9, 1], "Cs": 2},
    **{"min_resources": 60, "n_candidates": 2, "n_refinements": 1},
}


class Plain(KFold):
    """The same splits from a splitter of scikit-learn's own class, as the yardstick."""

    def __init__(self, splitter):
        super().__init__(2)
        self.splitter = splitter
        self.n_splits = splitter.get_n_splits(X, NUMBERS)

    def split(self, X, y=None, groups=None):
        return self.splitter.split(X, y)


def is_for_classes(name):
    return "Classifier" in name or "Logistic" in name


def numbers_from(name, cv):
    """Use the estimator or function in the plainest way, and return the numbers that it gives."""
    taker, classes = TAKERS[name], is_for_classes(name)
    y = LABELS if classes else NUMBERS
    if "Chain" in name or "MultiTask" in name:
        y = np.column_stack([NUMBERS, X[:, 0]])
        y = (y > 0).astype(int) if classes else y
    model, grid = LogisticRegression() if classes else Ridge(), {"alpha": [1, 30]}
    known = {
        **{"estimator": model, "estimators": [("model", model)], "X": X, "y": y},
        **{"param_grid": grid, "param_distributions": grid},
        **{"param_name": "alpha", "param_range": grid["alpha"], "cv": cv, **QUICK},
    }
    parameters = inspect.signature(taker).parameters
    if "estimator" not in parameters:
        known["base_estimator"] = model
    result = taker(**{key: value for key, value in known.items() if key in parameters})
    if not inspect.isclass(taker):
        return flattened(result)
    if "TargetEncoder" in name:
        return flattened(result.fit_transform(X.round(), y))
    result.fit(X, None if "Graphical" in name else y)
    methods = [
        getattr(result, method, None) for method in ("predict_proba", "predict", "transform")
    ]
    learnt = {key: value for key, value in vars(result).items() if key.endswith("_")}
    return flattened([[method(X) for method in methods if method], learnt])


def flattened(result):
    if hasattr(result, "test_scores"):
        result = result.test_scores
    if isinstance(result, dict):
        result = [value for key, value in result.items() if "time" not in str(key)]
    if isinstance(result, list | tuple):
        return [number for part in result for number in flattened(part)]
    is_numeric = isinstance(result, np.ndarray | float) and np.asarray(result).dtype.kind == "f"
    return np.ravel(result).tolist() if is_numeric else []


def suits(name, kind):
    return kind in ("k-fold", "Folds") or not any(word in name for word in NEED_A_PARTITION)


@pytest.fixture(autouse=True, scope="module")
def _one_thread():
    with threadpool_limits(1):  # on so few rows, threads mostly wait for each other
        yield


def test_the_search_finds_estimators_functions_and_displays():
    assert {"LassoCV", "HalvingGridSearchCV", "learning_curve", "LearningCurveDisplay"} < {*TAKERS}


@pytest.mark.parametrize(
    ("name", "kind"), [(name, kind) for name in TAKERS for kind in SPLITTERS if suits(name, kind)]
)
def test_a_splitter_gives_what_its_splits_give(name, kind):
    cv = SPLITTERS[kind](True if is_for_classes(name) else None)
    ours = numbers_from(name, cv)

    assert ours
    np.testing.assert_array_equal(ours, numbers_from(name, Plain(cv)))


# Successive halving insists on an integer seed, as it does with scikit-learn's own splitters.
@pytest.mark.parametrize("name", [name for name in TAKERS if "Halving" not in name])
def test_an_unseeded_splitter_follows_the_shared_stream_with_routing_on_or_off(name):
    # In 1.6.0 these fail with routing on, whatever their `cv`.
    can_route = sklearn.__version__ != "1.6.0" or not ("Chain" in name or "cross_val" in name)
    results = []
    for routing in (False, can_route):
        pcf.set_seed(1)
        with sklearn.config_context(enable_metadata_routing=routing):
            results.append(numbers_from(name, pcf.CaretKFold(3, as_classes=is_for_classes(name))))

    assert results[0]
    np.testing.assert_array_equal(*results)


def test_groups_are_routed_inside_an_estimator():
    with sklearn.config_context(enable_metadata_routing=True):
        routed = LassoCV(cv=pcf.CaretGroupKFold(3, 1)).fit(X, NUMBERS, groups=GROUPS)
    listed = LassoCV(cv=list(pcf.groupKFold(GROUPS, 3, seed=1).splits())).fit(X, NUMBERS)

    np.testing.assert_array_equal(routed.mse_path_, listed.mse_path_)


def test_an_unseeded_splitter_gives_each_model_of_a_stack_the_same_folds():
    twins = [("first", Ridge()), ("second", Ridge())]
    stack = StackingRegressor(twins, Ridge(), cv=pcf.CaretKFold(3)).fit(X, NUMBERS)
    first, second = stack.final_estimator_.coef_

    assert first == pytest.approx(second)


@pytest.mark.parametrize(
    "build",
    [
        lambda cv: LogisticRegressionCV(Cs=2, cv=cv, max_iter=1000),
        lambda cv: StackingClassifier([("bayes", GaussianNB())], cv=cv),
    ],
    ids=["LogisticRegressionCV", "StackingClassifier"],
)
def test_labels_that_scikit_learn_turns_into_codes_get_rs_folds(r, build):
    iris = dataset("iris")
    x, y = iris.drop(columns="Species"), iris["Species"]
    held_out = r("function(y) {set.seed(1); createFolds(y, 5)}", y)
    theirs = build(pcf.Folds.from_rows(held_out, 150, side="test", base=1)).fit(x, y)
    ours = build(pcf.CaretKFold(5, 1, as_classes=True)).fit(x, y)

    np.testing.assert_array_equal(ours.predict_proba(x), theirs.predict_proba(x))
    np.testing.assert_equal(getattr(ours, "scores_", None), getattr(theirs, "scores_", None))
    with pytest.raises(pcf.InputError, match="as_classes=True"):
        build(pcf.CaretKFold(5, 1)).fit(x, y)
