"""`rpart` called directly, `prune` and `printcp`."""

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import abbreviated, argument_error, public, whole_number
from pycaretfolds.core.arrays import IntArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.tables import as_column, as_floats, kind_of
from pycaretfolds.models.direct.data import ANY_KIND, read_data
from pycaretfolds.models.direct.schema import Schema
from pycaretfolds.models.rpart.control import rules_of, settings_of, with_cost
from pycaretfolds.models.rpart.growth import Grower, check_levels
from pycaretfolds.models.rpart.printouts import cp_text
from pycaretfolds.models.rpart.result import RpartReport, RpartTree
from pycaretfolds.rbase.stream import Seed, Stream, drawing_from

_CLASSES_FROM = {None: ("factor", "text"), "class": ANY_KIND, "anova": ()}


@public
def rpart(
    formula: str,
    data: object,
    weights: object = None,
    subset: object = None,
    na_action: str = "na.rpart",
    method: str | None = None,
    model: bool = False,
    x: bool = False,
    y: bool = True,
    parms: object = None,
    control: object = None,
    cost: object = None,
    *,
    minsplit: int | None = None,
    minbucket: int | None = None,
    cp: float | None = None,
    maxcompete: int | None = None,
    maxsurrogate: int | None = None,
    usesurrogate: int | None = None,
    xval: object = None,
    surrogatestyle: int | None = None,
    maxdepth: int | None = None,
    seed: Seed = None,
) -> RpartTree:
    """Grow a classification or regression tree, and cross-validate its sizes, as R does.

    Factors and text are split into two groups of levels, not made into dummy columns. The ten
    folds behind ``cptable`` are drawn from the stream, unless ``xval=0``.

    Parameters
    ----------
    formula, data : str and table
        An R formula, and the table that has its variables.
    weights, subset : str or array-like, optional
        As in ``lm``.
    na_action : {"na.rpart", "na.omit", "na.fail"}
        By default a row is left out only if it lacks the outcome or every predictor.
    method : {"class", "anova"}, optional
        By default "class" for text or a Categorical. A 0/1 outcome needs it spelt out.
    model, x, y : bool
        They only steer R's memory, and have no effect.
    parms : dict, optional
        For classes: ``split`` ("gini" or "information"), ``prior``, and ``loss``, a matrix with a
        row for each true class.
    control : dict, optional
        The settings of ``rpart_control``. They may be given by name instead, as in ``cp=0.001``.
    cost : array-like, optional
        A number for each predictor, which divides the improvement of its splits.
    minsplit, minbucket, cp, maxcompete, maxsurrogate
        As in ``rpart_control``, in place of ``control``.
    usesurrogate, xval, surrogatestyle, maxdepth
        Likewise.
    seed : int or Stream, optional
        Draw as R does after ``set.seed(seed)``; the shared stream is untouched.

    Examples
    --------
    >>> print(rpart("y ~ x", {"x": range(30), "y": [1] * 12 + [5] * 18}))
    n= 30
    <BLANKLINE>
    node), split, n, deviance, yval
          * denotes terminal node
    <BLANKLINE>
    1) root 30 115.2 3.4
      2) x< 11.5 12   0.0 1.0 *
      3) x>=11.5 18   0.0 5.0 *
    """
    bare = {"minsplit": minsplit, "minbucket": minbucket, "cp": cp, "maxcompete": maxcompete}
    bare |= {"maxsurrogate": maxsurrogate, "usesurrogate": usesurrogate}
    bare |= {"surrogatestyle": surrogatestyle, "maxdepth": maxdepth}
    given = {name: value for name, value in {**bare, "xval": xval}.items() if value is not None}
    if given and control is not None:
        raise InputError(
            f"R silently ignores `{next(iter(given))}` beside `control`. Put it in `control`, or "
            "remove it to get R's numbers."
        )
    settings, kind = settings_of(given or control), _method(method)
    sample = read_data(
        "rpart",
        formula=formula,
        data=data,
        weights=weights,
        subset=subset,
        na_action=na_action,
        factors="codes",
        classes_from=_CLASSES_FROM[kind],
        fits_gaps=True,
    )
    check_levels(sample)
    rules = with_cost(rules_of(settings, parms), cost, len(sample.names))
    grower = Grower.of(sample, rules, settings["cp"])
    if not grower.in_full.tree.records.risk[0]:
        raise InputError(
            "rpart has nothing to explain, as the outcome is constant. Check the data."
        )
    shown = {"weights": weights, "subset": subset, "method": method, "parms": parms}
    call = Schema.of(sample).call("rpart", **shown, control=control, cost=cost, **given)
    with drawing_from(seed) as stream:
        folds = _folds(settings["xval"], len(grower.kept), stream)
        if folds is None:
            return RpartTree.of(grower, sample, call)
        xerror, xstd = grower.cross_validate(folds)
    return RpartTree.of(grower, sample, call, xerror=xerror, xstd=xstd)


def _method(method: object) -> str | None:
    if method in ("poisson", "exp"):
        raise InputError(f"rpart's method {method!r} is not supported.")
    return None if method is None else abbreviated("method", method, ("class", "anova"))


def _folds(xval: object, rows: int, stream: Stream) -> IntArray | None:
    if isinstance(xval, int):
        drawn = stream.indices(rows, rows if xval else 0)
        return drawn % xval if xval > 1 else None
    column: pd.Series = as_column(xval, "xval")
    if kind_of(column, "xval") == "number" and len(column) == rows:
        folds = as_floats(column)
        if np.array_equal(found := np.unique(folds), np.arange(len(found)) + 1):
            return folds.astype(np.intp)
    rule = f"a count, or a fold from 1 up for each of the {rows} rows that are fitted"
    raise argument_error("xval", rule, xval)


def _tree(name: str, tree: object) -> RpartTree:
    if not isinstance(tree, RpartTree):
        advice = " Pass its .finalModel." if hasattr(type(tree), "finalModel") else ""
        raise argument_error(name, "a tree from rpart", type(tree).__name__, advice)
    return tree


@public
def prune(tree: RpartTree, cp: float) -> RpartTree:
    """Drop the splits of a tree that save no more than ``cp`` of the root's error.

    Parameters
    ----------
    tree : RpartTree
        A result of ``rpart``. It is not changed.

    Examples
    --------
    >>> tree = rpart("y ~ x", {"x": range(60), "y": range(60)}, seed=1)
    >>> len(tree.frame), len(prune(tree, cp=0.1).frame)
    (7, 3)
    """
    return _tree("tree", tree).prune(cp)


@public
def printcp(x: RpartTree, digits: int = 5) -> RpartReport:
    """Return R's printout of a tree's cp table. In a script, ``print`` it.

    Parameters
    ----------
    x : RpartTree
        A result of ``rpart``.
    digits : int, default 5
        Significant digits.

    Examples
    --------
    >>> tree = rpart("y ~ x", {"x": range(30), "y": [1] * 12 + [5] * 18}, xval=0)
    >>> str(printcp(tree)).splitlines()[-3:]
    ['    CP nsplit rel error', '1 1.00      0         1', '2 0.01      1         0']
    """
    return RpartReport(_tree("x", x).cptable, cp_text(x, whole_number("digits", digits, 1, 15)))
