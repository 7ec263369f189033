"""A saved randomForest, on its own or inside `train`."""

from dataclasses import replace

import numpy as np

from pycaretfolds.core.errors import InputError
from pycaretfolds.files.r_streams import damaged
from pycaretfolds.metrics.classification import ratio
from pycaretfolds.models.data.readers import ColumnReader
from pycaretfolds.models.forest.growth import Forest, ForestRecord
from pycaretfolds.models.forest.model import JudgedFit
from pycaretfolds.models.forest.result import RandomForestFit
from pycaretfolds.models.forest.trees import Trees
from pycaretfolds.models.protocol import Sample, Source
from pycaretfolds.models.trees import level_counts
from pycaretfolds.saved.from_r.converted import Converted
from pycaretfolds.saved.from_r.formulas import SavedFormula
from pycaretfolds.saved.from_r.parts import (
    Part,
    check_below,
    check_children,
    check_same,
    check_supported,
    factor_with,
)
from pycaretfolds.saved.from_r.samples import row_labels, sample_of_columns, sample_of_formula

_LEAF = -1


def convert(model: Part, sample: Sample) -> Converted:
    """Convert the forest and its out-of-bag record."""
    _check_usable(model)
    check_same("classes", sample.classes, model["classes"].values)
    forest, levels = model["forest"], level_counts(sample)
    levels[levels == 1] = 0  # R treats a lone level as a number
    in_r = list(forest["xlevels"])
    for column, own in (sample.factors or {}).items():
        check_same("levels", own, [str(level) for level in in_r[column].values])
    if (np.maximum(levels, 1) != forest["ncat"].integers(len(levels))).any():
        raise InputError("Its factors are not those that its trees split.")
    is_coded = np.isin(range(len(levels)), [*(sample.ordered or ()), *(sample.factors or ())])
    cutoff = forest["cutoff"].numbers(len(sample.classes))
    grown = Forest(
        _trees(forest, sample), levels, is_coded & (levels == 0), cutoff, int(model["mtry"].one)
    )
    count = len(model["oob.times"].values)
    y = model["y"].integers(count) - 1 if sample.classes else model["y"].numbers(count)
    if len(sample.y) != count:
        sample = replace(sample, labels=row_labels(model["predicted"].names, count))
    fit = JudgedFit(grown, _record(model, sample, grown.ntree))
    return Converted(fit, final_model=fit.final_model(replace(sample, y=y)))


def plain(model: Part) -> RandomForestFit:
    """Convert the result of `randomForest`."""
    _check_usable(model)
    forest, classes = model["forest"], model["classes"].values
    names = model["importance"].labels(0)
    if model["terms"]:
        formula = SavedFormula.of(model["terms"], forest["xlevels"])
        sample = sample_of_formula(formula, names, classes, model)
    else:
        described = zip(names, forest["xlevels"], forest["ncat"].values, strict=True)
        factors = {
            name: factor_with(levels.values, ordered=count == 1)
            for name, levels, count in described
            if isinstance(levels.one, str)
        }
        outcome = factor_with(classes, "ordered" in model["y"].classes) if classes else None
        stand_ins = None
        if not names:
            names = stand_ins = tuple(f"V{n + 1}" for n in range(len(forest["ncat"].values)))
        reader = ColumnReader(names, factors, {})
        source = Source("y ~ .", "y", names, reader, {}, outcome, False, stand_ins)
        sample = sample_of_columns(names, factors, source)
    result: RandomForestFit = convert(model, sample).final_model
    return result


def _check_usable(model: Part) -> None:
    check_supported("type", model["type"].one, ("regression", "classification"))
    if not model["forest"]:
        raise InputError("It has no trees. Fit it with keep.forest = TRUE.")
    if model["coefs"]:
        raise InputError("It was fitted with corr.bias = TRUE, which is not supported.")


def _trees(forest: Part, sample: Sample) -> Trees:
    sizes = forest["ndbigtree"].integers(-1)
    shape = (-1, len(sizes))
    is_leaf = forest["nodestatus"].integers(*shape).T == _LEAF
    check_below(sizes - 1, is_leaf.shape[1])
    used = np.arange(is_leaf.shape[1]) < sizes[:, None]
    if sample.classes:
        left, right = forest["treemap"].integers(-1, 2, len(sizes)).transpose(1, 2, 0)
    else:
        left, right = (forest[f"{side}Daughter"].integers(*shape).T for side in ("left", "right"))
    inner = ~is_leaf[used]
    child = np.where(inner, left[used] - 1, 0)
    column = np.where(inner, forest["bestvar"].integers(*shape).T[used] - 1, 0)
    answers = forest["nodepred"].numbers(*shape).T[used] - bool(sample.classes)
    if (right[used] != left[used] + 1)[inner].any():
        raise damaged("a node's children are not neighbours")
    check_children(child, sizes)
    check_below(column, len(sample.names))
    if sample.classes:
        check_below(answers[~inner], len(sample.classes))
    value = np.where(inner, forest["xbestsplit"].numbers(*shape).T[used], answers)
    return Trees(np.r_[0, sizes.cumsum()], child.astype(np.uint32), column.astype(np.uint32), value)


def _record(model: Part, sample: Sample, ntree: int) -> ForestRecord:
    """R's `combine` and `grow` drop the errors, which are then missing here."""
    times, classes = model["oob.times"].integers(), len(sample.classes)
    errors, shape = model["err.rate" if classes else "mse"], (ntree, 1 + classes)
    votes = None
    if classes:
        saved = model["votes"].numbers(len(times), classes)
        votes = np.nan_to_num(np.rint(ratio(saved, saved.sum(axis=1)[:, None]) * times[:, None]))
    measures = model["importance"].numbers(len(sample.names), -1)
    rises = rises_sd = None
    if measures.shape[1] > 1:  # R has the measure for all rows last
        rises = np.roll(measures[:, :-1], 1, axis=1)
        rises_sd = np.roll(model["importanceSD"].numbers(*rises.shape), 1, axis=1)
    return ForestRecord(
        errors.numbers(*shape) if errors else np.full(shape, np.nan),
        times,
        votes,
        model["predicted"].integers() - 1 if classes else model["predicted"].numbers(),
        measures[:, -1],
        rises,
        rises_sd,
        model["inbag"].integers().T if model["inbag"] else None,
        model["proximity"].numbers() if model["proximity"] else None,
    )
