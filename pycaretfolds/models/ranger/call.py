"""`ranger`, called directly."""

import inspect
from dataclasses import fields, replace

import numpy as np

from pycaretfolds.core.arguments import argument_error, flag, one_of, public
from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.errors import quote_list, warn
from pycaretfolds.core.tables import as_frame, kind_of
from pycaretfolds.formula.syntax import spelt_name
from pycaretfolds.models.data.arguments import data_arguments
from pycaretfolds.models.direct.data import read_data
from pycaretfolds.models.protocol import Sample
from pycaretfolds.models.ranger.fitting import grow_forest
from pycaretfolds.models.ranger.forest import seeding
from pycaretfolds.models.ranger.options import Options, PerClass, Tuning, warn_of_gaps
from pycaretfolds.models.ranger.result import RangerForest, ranger_result
from pycaretfolds.rbase.formatting import as_character
from pycaretfolds.rbase.stream import Seed

_NA_RULES = {"na.learn": "na.pass", "na.omit": "na.omit", "na.fail": "na.fail"}
_MOST_NUMERIC_CLASSES = 10_000


@public
def ranger(
    formula: str | None = None,
    data: object = None,
    num_trees: int = 500,
    mtry: float | None = None,
    importance: str = "none",
    write_forest: bool = True,
    probability: bool = False,
    min_node_size: float | None = None,
    min_bucket: int | None = None,
    max_depth: int | None = None,
    replace: bool = True,
    sample_fraction: float | PerClass | None = None,
    case_weights: object = None,
    class_weights: PerClass | None = None,
    splitrule: str | None = None,
    num_random_splits: int = 1,
    alpha: float = 0.5,
    *,
    respect_unordered_factors: str | bool | None = None,
    scale_permutation_importance: bool = False,
    keep_inbag: bool = False,
    oob_error: bool = True,
    num_threads: int | None = None,
    verbose: bool = True,
    seed: Seed = None,
    na_action: str = "na.learn",
    dependent_variable_name: str | None = None,
    classification: bool | None = None,
    x: object = None,
    y: object = None,
) -> RangerForest:
    """Grow the very trees that R's ``ranger`` grows on Linux, from a formula and data or x and y.

    Text, Categorical and boolean outcomes are classes. ``predict(fit, new).predictions`` has the
    answers for new rows. As in R, and unlike elsewhere here, a number as ``seed`` is ranger's own.

    Parameters
    ----------
    formula, data : str and table
        An R formula, and the table that has its variables.
    num_trees : int, default 500
        Number of trees.
    mtry : int, optional
        Predictors tried at each split: by default the root of their number.
    importance : {"none", "impurity", "permutation"}
        ``scale_permutation_importance`` divides the last by its standard error.
    probability, classification : bool
        Predict each class's probability; take a numeric outcome for classes.
    min_node_size, min_bucket, max_depth : int, optional
        The largest node that is not split (by default 5, 1 for classes, 10 for probabilities),
        the smallest leaf, and the most splits above a leaf.
    replace, sample_fraction, case_weights
        How each tree's rows are drawn: by default as many as there are, or 63.2% without
        replacement. A list of fractions, each of all rows, draws from each class.
    class_weights : list, optional
        Each class's weight in splits and leaves, in the order of the levels.
    splitrule : {"variance", "gini", "extratrees", "maxstat"}, optional
        "extratrees" draws ``num_random_splits`` splits of each predictor. "maxstat", for
        regression, splits only where a rank test is significant at ``alpha``.
    respect_unordered_factors : {"ignore", "order", "partition"}, optional
        Cut a factor's levels in their own order or in that of their mean outcome, or split them
        into any two sets. The default is the first, but the last for "extratrees".
    keep_inbag : bool, default False
        Keep ``inbag_counts``: how often each tree drew each row.
    oob_error : bool, default True
        Work out the out-of-bag predictions and their error.
    na_action : {"na.learn", "na.omit", "na.fail"}
        By default, each split learns a side for missing predictors.
    num_threads : int, optional
        By default, every core that may be used. Results do not depend on it.
    write_forest, verbose
        Accepted, with no effect.
    seed : int or Stream, optional
        A number is R's ``ranger(seed=)``. ``Stream(1)`` draws as R does after ``set.seed(1)``.
        Either leaves the shared stream untouched.
    dependent_variable_name : str, optional
        In place of a formula, the outcome's column in ``data``.
    x, y : table and array-like, optional
        Predictors and outcome, in place of a formula and data.

    Examples
    --------
    >>> data = {"y": range(12), "x": range(12), "z": [0, 1] * 6}
    >>> forest = ranger("y ~ .", data, num_trees=20, seed=1)
    >>> forest.predict({"x": [2, 9], "z": [0, 1]}, seed=1).predictions.round(3).tolist()
    [2.741, 7.825]
    """
    given = dict(locals())
    options = Options(**{one.name: given[one.name] for one in fields(Options)})
    if formula is None and dependent_variable_name is not None:
        formula = f"{spelt_name(dependent_variable_name)} ~ ."
    sample = _read(x, y, formula, data, case_weights, na_action)
    class_values = None
    by_choice = flag("probability", probability) | flag("classification", classification or False)
    if _is_boolean(sample) or (by_choice and not sample.classes):
        sample, class_values = _with_numbers_as_classes(sample)
    tuning = Tuning.of(sample, probability, mtry, splitrule, min_node_size)
    if options.num_random_splits > 1 and tuning.splitrule != "extratrees":
        warn('`num_random_splits` is ignored unless `splitrule` is "extratrees".')
    with seeding(seed) as own_seed:
        forest, record = grow_forest(
            sample, tuning, options, own_seed, flag("oob_error", oob_error), class_values
        )
    warn_of_gaps(sample)
    return ranger_result(forest, record, sample, _changed(given))


def _read(
    x: object, y: object, formula: object, data: object, weights: object, na_action: object
) -> Sample:
    rule = one_of("na_action", str(na_action).replace("_", "."), _NA_RULES)
    sample = read_data(
        "ranger",
        x,
        y,
        formula=formula,
        data=data,
        weights=weights,
        na_action=_NA_RULES[rule],
        factors="codes",
        classes_from=("factor", "text", "logical"),
        fits_gaps=True,
    )
    if sample.classes and not _is_boolean(sample):
        counts = np.bincount(sample.y, minlength=len(sample.classes))
        if empty := [name for name, count in zip(sample.classes, counts, strict=True) if not count]:
            warn(f"No row has the class {quote_list(empty)}, so it is never predicted.")
    first, second = data_arguments("ranger", x, y, formula, data)
    table = as_frame(second if isinstance(first, str) else first, "data")
    coded = [sample.names[column] for column in sample.factors or ()]
    return replace(
        sample, kinds={name: kind_of(table[name], name) for name in coded if name in table}
    )


def _is_boolean(sample: Sample) -> bool:
    classes = None if sample.source is None else sample.source.classes
    return classes is not None and all(isinstance(one, bool | np.bool_) for one in classes.values)


def _with_numbers_as_classes(sample: Sample) -> tuple[Sample, FloatArray]:
    """Also return the classes' numbers, by which R knows and predicts them."""
    assert sample.source is not None
    classes = sample.source.classes
    numbers = sample.y if classes is None else np.array(classes.values, float)[sample.y]
    values, codes = np.unique(numbers, return_inverse=True)
    if len(values) > _MOST_NUMERIC_CLASSES:
        rule = f"False for an outcome of more than {_MOST_NUMERIC_CLASSES:,} values"
        raise argument_error("classification", rule, True)
    names, source = tuple(map(as_character, values)), replace(sample.source, classes=None)
    return replace(sample, y=codes, classes=names, source=source), values


def _changed(given: dict[str, object]) -> dict[str, object]:
    """Keep the settings that differ from their defaults."""
    return {
        name: given[name]
        for name, parameter in inspect.signature(ranger).parameters.items()
        if name not in ("formula", "data", "x", "y", "dependent_variable_name")
        and not (np.isscalar(given[name]) and given[name] == parameter.default)
    }
