"""The profile of rfe."""

import numpy as np
import pytest
from plots.drawn import assert_legible, legend_names, points

from pycaretfolds import InputError, lmFuncs, rfe, rfeControl
from pycaretfolds.plots import plot, plot_rfe
from support.checks import assert_close


@pytest.mark.parametrize("method", ["cv", "LOOCV"])
def test_each_size_has_its_score_and_the_chosen_one_a_ring(ax, cars, method):
    control = rfeControl(lmFuncs, method=method, number=5)
    found = rfe("mpg ~ .", cars, range(1, 8), rfeControl=control, seed=1)
    plot(found, metric="MAE", ax=ax)

    assert_close(points(ax, "Candidate"), found.results[["Variables", "MAE"]].T)
    assert points(ax, "Chosen")[0].tolist() == [found.optsize]
    assert ("± 1 standard error" in legend_names(ax)) == (method == "cv")
    assert not np.any(ax.get_xticks() % 1)
    assert_legible(ax)


def test_bad_input_is_refused(ax, fit):
    with pytest.raises(InputError, match="a result of rfe"):
        plot_rfe(fit, ax=ax)
