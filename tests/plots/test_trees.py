import itertools

import pytest

from pycaretfolds import InputError, gbm, gbm_perf, rpart
from pycaretfolds.plots import offscreen_axes, plot, plot_tree
from support.datasets import dataset
from support.tree_cases import case


def drawn(result, **options):
    ax = plot(result, ax=offscreen_axes(), **options)
    ax.figure.canvas.draw()
    return ax


def test_each_node_shows_its_class_and_each_branch_its_rule():
    texts = drawn(rpart(*case("iris"))).texts
    nodes = {text.get_gid(): text for text in texts if text.get_gid()}

    assert nodes["node 6"].get_text() == "versicolor\n91% of 54"
    assert [nodes[f"node {n}"].get_position() for n in (2, 3, 6, 7)] == [
        (0, 1),
        (1.5, 1),
        (1, 2),
        (2, 2),
    ]
    rules = {text.get_text(): text.get_position()[0] for text in texts if not text.get_gid()}
    assert rules == {
        "Petal.Length": 0.75,
        "< 2.45": 0,
        "≥ 2.45": 1.5,
        "Petal.Width": 1.5,
        "< 1.75": 1,
        "≥ 1.75": 2,
    }


def test_long_labels_and_many_leaves_do_not_overlap():
    homes = dataset("Sacramento").rename(columns={"sqft": "area in $ per $ foot, " * 4})
    ax = drawn(rpart("price ~ .", homes, cp=0, xval=0))
    boxes = [text.get_window_extent() for text in ax.texts]

    assert ax.get_title().startswith("price: pruned to 24 of")
    assert not any(one.overlaps(other) for one, other in itertools.combinations(boxes, 2))


def test_a_tree_of_one_node_and_a_wrong_argument():
    assert len(drawn(rpart(*case("mtcars")), leaves=1).texts) == 1
    with pytest.raises(InputError, match="a tree from rpart"):
        plot_tree(dataset("iris"))


def test_boosting_shows_its_errors_and_marks_the_best():
    fit = gbm("medv ~ rm", data=dataset("BostonHousing"), cv_folds=3)
    training, held_out, best = drawn(fit).lines

    assert list(training.get_ydata()) == fit.train_error.tolist()
    assert list(held_out.get_ydata()) == fit.cv_error.tolist()
    assert best.get_xdata()[0] == gbm_perf(fit)
