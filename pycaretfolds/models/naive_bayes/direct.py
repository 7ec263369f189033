"""e1071's `naiveBayes`."""

from dataclasses import replace

import numpy as np

from pycaretfolds.core.arguments import number, public
from pycaretfolds.core.errors import InputError, quote_list, warn
from pycaretfolds.core.tables import as_frame, kind_of
from pycaretfolds.models.data.arguments import data_arguments
from pycaretfolds.models.direct.data import ANY_KIND, read_data
from pycaretfolds.models.naive_bayes.fitted import BayesFit
from pycaretfolds.models.naive_bayes.result import NaiveBayesModel
from pycaretfolds.models.naive_bayes.tables import Summary, kind_of_column, smoothed
from pycaretfolds.models.protocol import Sample


@public
def naiveBayes(
    x: object = None,
    y: object = None,
    laplace: float = 0,
    *,
    formula: str | None = None,
    data: object = None,
    subset: object = None,
    na_action: str = "na.pass",
) -> NaiveBayesModel:
    """Classify by predictors that are independent within classes, as e1071's ``naiveBayes`` does.

    Give a formula and a table, or ``x`` and ``y``. A number is normal within each class. Factors,
    text and booleans are categories, and ``laplace`` is added to their counts. Missing predictors
    are passed over, in fitting and in predicting.

    Parameters
    ----------
    formula, data : str and table, optional
        An R formula and its table, in place of ``x`` and ``y``.
    subset, na_action
        With a formula, the rows to use and what happens to incomplete ones, as in ``lm``.

    Examples
    --------
    >>> data = {"y": list("aaabbb"), "x": [1, 2, 3, 5, 6, 7]}
    >>> naiveBayes("y ~ x", data).predict({"x": [4, 4.5]}, type="raw")["b"].round(3).tolist()
    [0.5, 0.881]
    """
    added = number("laplace", laplace, 0)
    sample = read_data(
        "naiveBayes", x, y, formula=formula, data=data, subset=subset, na_action=na_action,
        factors="codes", classes_from=ANY_KIND, fits_gaps=True,
    )  # fmt: skip
    first, second = data_arguments("naiveBayes", x, y, formula, data)
    table = as_frame(second if isinstance(first, str) else first, "data")
    if made := [name for name in sample.names if name not in table.columns]:
        raise InputError(
            f"R's naiveBayes fits a term such as {made[0]!r}, but leaves it out when it predicts. "
            "Make it a column of the table first."
        )
    sample = replace(sample, kinds={name: kind_of(table[name], name) for name in sample.names})
    return NaiveBayesModel.of(_fitted(sample, added), sample, laplace=added or None)


def _fitted(sample: Sample, laplace: float) -> BayesFit:
    summary, shares, seen = Summary.of(sample), {}, {}
    for column, counts in summary.counts.items():
        if kind_of_column(sample, column) != "text":
            shares[column] = smoothed(counts, laplace, len(counts))
            continue
        # R counts no levels in text, and passes over a value that it has not seen.
        is_seen = counts.any(axis=1)
        shares[column] = np.where(is_seen[:, None], smoothed(counts, laplace, 0), 1.0)
        seen[sample.names[column]] = np.flatnonzero(is_seen)
    if laplace and seen:
        warn(
            f"As in R, `laplace` is not added to the totals of text such as {quote_list(seen, 3)}, "
            'so its shares sum to over 1. Convert it with .astype("category") for the usual ones.'
        )
    tables = summary.tables(shares)
    if len(lacking := tables.undefined_classes()):
        warn(
            f"There are too few rows of {quote_list(np.take(sample.classes, lacking))} for a "
            "distribution of each predictor, so naiveBayes cannot predict that class, as in R."
        )
    counts = np.bincount(sample.y, minlength=len(sample.classes)).astype(float)
    return BayesFit(counts, tables, sample.names, seen)
