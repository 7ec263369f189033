"""rpart's settings: `control`, `parms` and `cost`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pycaretfolds.core.arguments import (
    abbreviated,
    argument_error,
    number,
    one_of,
    public,
    whole_number,
)
from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.errors import InputError

DEEPEST = 30
SETTINGS = (
    *("minsplit", "minbucket", "cp", "maxcompete", "maxsurrogate", "usesurrogate"),
    *("surrogatestyle", "maxdepth", "xval"),
)
_SUM_OF_PRIORS_OFF_BY = 1e-12


@dataclass(frozen=True, eq=False)
class Rules:
    """How a tree is grown, with rpart's defaults. With `information`, entropy is the impurity."""

    minsplit: int = 20
    minbucket: int = 7
    maxdepth: int = DEEPEST
    maxcompete: int = 4
    maxsurrogate: int = 5
    usesurrogate: int = 2
    information: bool = False
    prior: FloatArray | None = None
    loss: FloatArray | None = None
    cost: FloatArray | None = None


@public
def rpart_control(
    minsplit: int | None = None,
    minbucket: int | None = None,
    cp: float = 0.01,
    maxcompete: int = 4,
    maxsurrogate: int = 5,
    usesurrogate: int = 2,
    xval: object = 10,
    surrogatestyle: int = 0,
    maxdepth: int = DEEPEST,
) -> dict[str, object]:
    """Return the settings for ``rpart``'s or ``train``'s ``control``. A plain dict does as well.

    Parameters
    ----------
    minsplit, minbucket : int, optional
        The fewest rows in a node that is split (20), and in a leaf (7). Given one alone, the first
        is three times the second.
    cp : float, default 0.01
        The least share of the root's error that a split must save.
    maxcompete, maxsurrogate : int
        How many runners-up, and how many surrogate splits, each node keeps.
    usesurrogate : {2, 1, 0}
        A row that lacks a split's column follows the surrogates and then the majority, the
        surrogates only, or neither.
    xval : int or array-like, default 10
        The folds behind ``xerror``: their number (0 for none), or each row's fold, from 1.
    surrogatestyle : {0}
        R's other style is not supported.
    maxdepth : int, default 30
        The most splits above a leaf.

    Examples
    --------
    >>> rpart_control(minbucket=5)["minsplit"]
    15
    """
    bucket = None if minbucket is None else whole_number("minbucket", minbucket, 0)
    split = (20 if bucket is None else 3 * bucket) if minsplit is None else minsplit
    split = whole_number("minsplit", split, 0)
    if whole_number("surrogatestyle", surrogatestyle, 0, 1):
        raise InputError("R's surrogatestyle=1 is not supported. Leave it out.")
    return {
        "minsplit": split,
        "minbucket": round(split / 3) if bucket is None else bucket,
        "cp": number("cp", cp),
        "maxcompete": whole_number("maxcompete", maxcompete, 0),
        "maxsurrogate": whole_number("maxsurrogate", maxsurrogate, 0),
        "usesurrogate": whole_number("usesurrogate", usesurrogate, 0, 2),
        "surrogatestyle": 0,
        "maxdepth": whole_number("maxdepth", maxdepth, 1, DEEPEST),
        "xval": whole_number("xval", xval, 0) if np.ndim(xval) == 0 else xval,  # type: ignore[arg-type]
    }


def settings_of(control: object) -> dict[str, Any]:
    """Check a `control`, which may be None, and fill in its defaults."""
    return rpart_control(**_entries("control", control, SETTINGS))


def rules_of(settings: Mapping[str, Any], parms: object = None) -> Rules:
    """Join checked settings to `parms`."""
    given = _entries("parms", parms, ("split", "prior", "loss"))
    split = abbreviated('parms["split"]', given.get("split", "gini"), ("gini", "information"))
    return Rules(
        settings["minsplit"],
        settings["minbucket"],
        settings["maxdepth"],
        settings["maxcompete"],
        settings["maxsurrogate"],
        settings["usesurrogate"],
        information=split == "information",
        prior=_amounts('parms["prior"]', given.get("prior")),
        loss=_amounts('parms["loss"]', given.get("loss")),
    )


def with_cost(rules: Rules, cost: object, columns: int) -> Rules:
    """Add the cost of splitting on each column."""
    costs = _amounts("cost", cost)
    if costs is not None and (costs.shape != (columns,) or not costs.all()):
        raise argument_error("cost", f"{columns} positive numbers, one for each predictor", cost)
    return replace(rules, cost=costs)


def prior_for(prior: FloatArray, classes: int) -> FloatArray:
    """Check a prior against the number of classes."""
    if prior.shape != (classes,) or abs(prior.sum() - 1) > _SUM_OF_PRIORS_OFF_BY:
        rule = f"{classes} shares that add up to 1, one for each class"
        raise argument_error('parms["prior"]', rule, prior.tolist())
    return prior


def loss_for(loss: FloatArray | None, classes: int) -> FloatArray:
    """Return the matrix of losses. A flat list fills it column by column, as R's `matrix` does."""
    if loss is None:
        return 1 - np.eye(classes)
    if loss.shape in ((classes, classes), (classes**2,)):
        matrix = loss.reshape(classes, classes, order="F").copy()
        if not matrix.diagonal().any() and matrix.any(axis=1).all():
            return matrix
    rule = f"a {classes} x {classes} matrix with zeros on its diagonal, and no row of zeros"
    raise argument_error('parms["loss"]', rule, loss.tolist())


def _entries(name: str, given: object, known: tuple[str, ...]) -> dict[str, Any]:
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise argument_error(name, f"a dict with keys such as {known[0]!r}", given)
    return {one_of(f"each key of {name}", key, known): value for key, value in given.items()}


def _amounts(name: str, given: object) -> FloatArray | None:
    if given is None:
        return None
    try:
        values = np.array(given, np.float64)
    except (TypeError, ValueError):
        values = np.array(np.nan)
    if not (np.isfinite(values) & (values >= 0)).all():
        raise argument_error(name, "numbers, none of them negative", given)
    return values
