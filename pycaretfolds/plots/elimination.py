"""The result of `rfe`: its score against the number of variables."""

from __future__ import annotations

from pycaretfolds.core.arguments import argument_error, one_of, public
from pycaretfolds.plots.canvas import WIDTH, Axes, canvas
from pycaretfolds.plots.labels import caption, counted, legend
from pycaretfolds.plots.parameters import Parameter
from pycaretfolds.plots.results import reject_undefined
from pycaretfolds.plots.tuning import Profile, chosen_entry, score_caption, standard_errors
from pycaretfolds.training.rfe.result import RFE


@public
def plot_rfe(x: RFE, *, metric: str | None = None, ax: Axes | None = None) -> Axes:
    """Draw the resampled score of each number of variables, and ring the chosen one.

    Parameters
    ----------
    x : result of ``rfe``
    metric : str, optional
        By default, the one that the size was chosen by.
    ax : matplotlib Axes, optional
        By default, those of a new pyplot figure.

    Examples
    --------
    >>> from pycaretfolds import lmFuncs, rfe, rfeControl
    >>> data = {"y": [1, 3, 2, 5, 4, 7, 6, 9], "x": range(8), "z": [10, 0, 0, 10] * 2}
    >>> found = rfe("y ~ .", data, 1, rfeControl=rfeControl(lmFuncs, method="LOOCV"))
    >>> plot_rfe(found).get_title()
    'Chosen: 1 variable'
    """
    if not isinstance(x, RFE):
        raise argument_error("x", "a result of rfe", x)
    metric = one_of("metric", metric or x.metric, x.perfNames)
    scores, sizes = x.results[metric].to_numpy(float), x.results["Variables"]
    reject_undefined(scores, metric)
    profile, along = (
        Profile(scores, (sizes == x.optsize).to_numpy()),
        Parameter.of(sizes, "Variables"),
    )
    control = x.control.resampling
    ax = canvas(ax, WIDTH + 0.3, 4.0, "y")
    ((line, _),) = profile.lines([ax], along, None, None)
    errors = profile.errors(ax, along, standard_errors(control, x.results, metric))
    caption(ax, y=score_caption(control, metric), title=f"Chosen: {counted(x.optsize, 'variable')}")
    legend(ax, [(line, "Size"), *errors, chosen_entry()])
    return ax
