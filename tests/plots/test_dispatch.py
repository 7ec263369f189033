"""`plot` and `save_plot`, and what drawing leaves untouched."""

import subprocess
import sys

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure
from plots.drawn import assert_legible

from pycaretfolds import (
    InputError,
    confusionMatrix,
    createFolds,
    runif,
    set_seed,
    train,
    trainControl,
    varImp,
)
from pycaretfolds.plots import offscreen_axes, picture_format, plot, save_plot


@pytest.fixture(scope="module")
def results(cars, fit, leave_one_out, compared):
    """Map each kind of result to the arguments of `plot`, and the x label of its picture."""

    def model(method, *scheme, formula="mpg ~ wt", **control):
        data = cars.astype({"am": "category"})
        return train(formula, data, method, trControl=trainControl(*scheme, **control), seed=1)

    return {
        "folds": (createFolds(cars["mpg"], 3, seed=1), cars["mpg"], "mpg"),
        "kfoldLM": (fit, "R² (held out: squared correlation)"),
        "leave-one-out": (leave_one_out, "Predicted"),
        "tuned": (model("knn", "cv", 3), "k"),
        "one candidate": (model("lm"), "RMSE"),
        "saved predictions": (model("lm", savePredictions=True), "Predicted"),
        "classes": (model("lda", "cv", 3, formula="am ~ wt"), "Reference"),
        "classes, LOOCV": (model("lda", "LOOCV", formula="am ~ wt"), "Reference"),
        "not resampled": (model("lm", "none"), "Importance"),
        "resamples": (compared, "RMSE over 10 resamples"),
        "differences": (compared.diff(), "Difference in RMSE"),
        "varImp": (varImp(model("lm", "none", formula="mpg ~ .")), "Importance"),
        "confusionMatrix": (confusionMatrix(cars["am"], cars["vs"]), "Reference"),
    }


def test_each_result_gets_its_picture(results):
    for kind, (*arguments, label) in results.items():
        ax = plot(*arguments, ax=offscreen_axes())
        assert ax.get_xlabel() == label, kind
        assert_legible(ax)


def test_given_axes_are_used_and_nothing_else_changes(results):
    settings, figures = dict.copy(matplotlib.rcParams), pyplot.get_fignums()
    numpy_state = np.random.get_state()[1].copy()
    set_seed(1)
    for *arguments, _ in results.values():
        figure = Figure(figsize=(7, 3))
        neighbour, ax = figure.subplots(1, 2)
        assert plot(*arguments, ax=ax) is ax
        assert not neighbour.has_data()
        assert figure.get_size_inches().tolist() == [7, 3]
        assert figure.get_layout_engine() is None

    assert (dict.copy(matplotlib.rcParams), pyplot.get_fignums()) == (settings, figures)
    assert runif(1) == runif(1, seed=1)
    assert (np.random.get_state()[1] == numpy_state).all()


def test_a_legend_stays_inside_axes_whose_figure_makes_no_room(fit):
    ax = plot(fit, ax=Figure().add_subplot())
    ax.figure.draw_without_rendering()
    assert ax.get_legend().get_window_extent().x1 < ax.bbox.x1


def test_by_default_pyplot_gets_a_new_figure_but_not_for_bad_input(fit):
    before = pyplot.get_fignums()
    with pytest.raises(InputError):
        plot(fit, metric="R2")
    figure = plot(fit).figure
    assert pyplot.get_fignums() == [*before, figure.number]
    pyplot.close(figure)


def test_options_reach_the_picture(ax, results):
    assert plot(results["classes"][0], metric="Kappa", ax=ax).get_xlabel() == "Kappa"
    with pytest.raises(TypeError, match="Did you mean 'top'"):
        plot(results["varImp"][0], tops=3)


def test_bad_input_is_refused(results, fit):
    with pytest.raises(InputError, match="`result` must be from a splitter.* rpart.* type is list"):
        plot([1, 2, 3])
    with pytest.raises(InputError, match=r"plot\(folds, y\)"):
        plot(fit.folds)
    with pytest.raises(InputError, match="top=10"):
        plot(results["varImp"][0], 10)
    with pytest.raises(InputError, match="one matplotlib Axes"):
        plot(fit, ax=Figure().subplots(2))


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("a.png", b"\x89PNG"),
        ("a.PDF", b"%PDF"),
        ("a.svg", b"<?xml"),
        ("a.jpg", b"\xff\xd8"),
        ("a.tiff", b"II*"),
        ("a.webp", b"RIFF"),
    ],
)
def test_the_extension_gives_the_format(tmp_path, fit, name, start):
    save_plot(fit, tmp_path / name)
    assert [path.read_bytes()[: len(start)] for path in tmp_path.iterdir()] == [start]


def test_a_failed_save_leaves_files_alone(tmp_path, fit):
    (path := tmp_path / "old.png").write_text("old")
    with pytest.raises(InputError, match="`metric`"):
        save_plot(fit, path, metric="R2")
    with pytest.raises(InputError, match=r"must end in one of '\.png'"):
        save_plot(fit, tmp_path / "data.csv")
    with pytest.raises(InputError, match="there is no folder"):
        save_plot(fit, tmp_path / "absent" / "a.png")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_matplotlib_loads_on_use_and_saving_needs_no_pyplot(tmp_path):
    script = """if True:
        import sys
        from pycaretfolds import createFolds, plots
        assert "matplotlib" not in sys.modules
        plots.save_plot(createFolds(range(9), 3, seed=1), sys.argv[1], range(9))
        assert "matplotlib.pyplot" not in sys.modules
    """
    subprocess.run([sys.executable, "-c", script, tmp_path / "a.png"], check=True)
    assert (tmp_path / "a.png").stat().st_size > 1000


def test_without_matplotlib_the_error_says_how_to_install_it(monkeypatch, tmp_path, results):
    for name in [name for name in sys.modules if name.split(".")[0] == "matplotlib"]:
        monkeypatch.setitem(sys.modules, name, None)
    message = "from the 'plot' extra. Install it: pip install matplotlib"
    for *arguments, _ in results.values():
        with pytest.raises(ImportError, match=message):
            plot(*arguments)
    with pytest.raises(ImportError, match=message):
        picture_format(tmp_path / "a.png")
