"""`randomForest`, called directly."""

from dataclasses import fields

from pycaretfolds.core.arguments import flag, number, public
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.tables import as_frame
from pycaretfolds.models.data.arguments import data_arguments
from pycaretfolds.models.direct.data import read_data
from pycaretfolds.models.forest.growth import Nursery
from pycaretfolds.models.forest.result import RandomForestFit, forest_result
from pycaretfolds.models.forest.settings import ForestSettings, PerLevel, default_mtry
from pycaretfolds.models.text_codes import with_text_in_order
from pycaretfolds.rbase.stream import Seed, drawing_from


@public
def randomForest(
    x: object = None,
    y: object = None,
    *,
    formula: str | None = None,
    data: object = None,
    ntree: int = 500,
    mtry: float | None = None,
    replace: bool = True,
    classwt: PerLevel | None = None,
    cutoff: PerLevel | None = None,
    strata: object = None,
    sampsize: float | PerLevel | None = None,
    nodesize: int | None = None,
    maxnodes: int | None = None,
    importance: bool = False,
    nPerm: int = 1,
    proximity: bool = False,
    oob_prox: bool = True,
    norm_votes: bool = True,
    do_trace: bool | int = False,
    keep_forest: bool = True,
    keep_inbag: bool = False,
    subset: object = None,
    na_action: str = "na.fail",
    seed: Seed = None,
) -> RandomForestFit:
    """Grow the very trees that R's ``randomForest`` grows, from a formula and data or x and y.

    Text and Categorical outcomes are classes; numbers and booleans mean regression. Factors stay
    whole, so the forest differs from that of ``train`` with a formula, which makes dummy columns.

    Parameters
    ----------
    x, y : table and array-like
        Predictors and outcome, or by position a formula and data.
    formula, data : str and table, optional
        An R formula and its table, in place of ``x`` and ``y``.
    ntree : int, default 500
        Number of trees.
    mtry : int, optional
        Predictors tried at each split: by default a third of them, or for classes their root.
    replace, sampsize, strata
        Each tree's rows: by default as many as there are, or 63.2% without replacement. For
        classes, ``sampsize`` may have a number for each level of ``strata``, or of the outcome.
    classwt, cutoff : list or dict, optional
        Each class's prior, and what its share of the votes is divided by to find the winner.
    nodesize, maxnodes : int, optional
        The largest node that is not split (by default 5, or 1 for classes), and the most leaves.
    importance, nPerm
        Also measure the error added by shuffling each predictor, ``nPerm`` times for regression.
        That draws random numbers, and so changes the trees.
    proximity, oob_prox, keep_inbag, norm_votes : bool
        Keep how often two rows share a leaf, counting only trees that saw neither; keep each
        tree's rows; give ``votes`` as shares.
    do_trace, keep_forest
        Accepted, with no effect.
    subset, na_action
        As in ``lm``, but missing values are refused by default. "na.roughfix" fills them.
    seed : int or Stream, optional
        Draw as R does after ``set.seed(seed)``; the shared stream is untouched.

    Examples
    --------
    >>> data = {"y": range(12), "x": range(12), "z": [0, 1] * 6}
    >>> forest = randomForest("y ~ .", data, ntree=20, seed=1)
    >>> forest.predict({"x": [2, 9], "z": [0, 1]}).round(3).tolist()
    [2.969, 7.906]
    """
    given = dict(locals())
    settings = ForestSettings(**{one.name: given[one.name] for one in fields(ForestSettings)})
    if y is None and data is None and not isinstance(x, str | None) and formula is None:
        raise InputError("randomForest needs `y`. R's forest without an outcome is not supported.")
    sample = read_data(
        "randomForest",
        x,
        y,
        formula=formula,
        data=data,
        subset=subset,
        na_action=na_action,
        factors="codes",
    )
    first, second = data_arguments("randomForest", x, y, formula, data)
    sample = with_text_in_order(sample, as_frame(second if isinstance(first, str) else x, "x"))
    settings.check(sample)
    tried = default_mtry(sample) if mtry is None else number("mtry", mtry, 0)
    with drawing_from(seed) as stream:
        forest, record = Nursery(sample, settings).judged_forest(tried, stream)
        shown = settings.changed() | {"mtry": mtry}
        return forest_result(forest, record, sample, shown, flag("norm_votes", norm_votes))
