"""glmnet's path and its cross-validation curve."""

import numpy as np
import pytest
from plots.drawn import artist, legend_names

from pycaretfolds import InputError, cv_glmnet, glmnet
from pycaretfolds.plots import plot, plot_cv_curve, plot_path
from support.checks import assert_close
from support.datasets import dataset

CARS, IRIS = dataset("mtcars"), dataset("iris")
X, Y = CARS.iloc[:, 1:], CARS["mpg"]


@pytest.mark.parametrize("xvar", ["lambda", "norm", "dev"])
def test_the_largest_coefficient_comes_first(ax, xvar):
    fit = glmnet(X, Y)
    plot(fit, xvar, ax=ax)
    places = {"lambda": -np.log(fit.lambda_), "norm": fit.beta.abs().sum(), "dev": fit.dev_ratio}

    assert legend_names(ax)[0] == "wt"
    assert_close(ax.lines[0].get_xydata().T, [places[xvar], fit.beta.loc["wt"]])
    counts = [int(label.get_text()) for label in ax.child_axes[0].get_xticklabels()]
    assert (counts[0], counts[-1]) == (0, 10)


def test_many_predictors_are_grey_beyond_the_first(ax):
    spectra = dataset("gasoline")
    plot_path(glmnet(spectra.drop(columns="octane"), spectra["octane"], alpha=0), ax=ax)
    assert (len(ax.lines), len(ax.collections[0].get_segments())) == (14, 387)
    assert legend_names(ax)[-1] == "387 more"


def test_each_class_has_a_panel(ax):
    plot(glmnet(IRIS.iloc[:, :4], IRIS["Species"], "multinomial"), label=False, ax=ax)
    names = [panel.get_ylabel().split()[-1] for panel in ax.child_axes]
    assert (names, ax.get_legend()) == (list(IRIS["Species"].cat.categories), None)


def test_the_curve_marks_both_choices_and_leaves_out_zero(ax):
    fit = cv_glmnet(X, Y, lambda_=[0, 0.1, 0.5, 1, 2, 5], seed=1)
    plot(fit, sign_lambda=1, ax=ax)

    assert_close(artist(ax, fit.name).get_xydata().T, [np.log(fit.lambda_[:-1]), fit.cvm[:-1]])
    assert_close(np.array(ax.collections[0].get_segments())[:, 1, 1], fit.cvup[:-1])
    chosen = [line.get_xdata()[0] for line in ax.lines[1:]]
    assert_close(np.exp(chosen), [fit.lambda_min, fit.lambda_1se])


def test_what_cannot_be_drawn_is_refused(ax):
    with pytest.raises(InputError, match="one lambda, or no predictor"):
        plot_path(glmnet(X, Y, lambda_=1), ax=ax)
    with pytest.raises(InputError, match="a result of cv_glmnet"):
        plot_cv_curve(glmnet(X, Y), ax=ax)
