"""The description of a plain tree's or forest's columns, as a `Sample` with no rows."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from pycaretfolds.formula.syntax import columns_used
from pycaretfolds.models.data.readers import with_ordered_apart
from pycaretfolds.models.protocol import Sample, Source
from pycaretfolds.rbase.factor import Factor
from pycaretfolds.saved.from_r.formulas import SavedFormula
from pycaretfolds.saved.from_r.parts import Part, bare, check_same, factor_with


def row_labels(names: Sequence[str], count: int) -> pd.Index:
    """Return R's row names. As in `read_table`, those that only count the rows count from 0."""
    is_counted = not names or list(names) == [str(number + 1) for number in range(count)]
    return pd.RangeIndex(count) if is_counted else pd.Index(names)


def sample_of_columns(
    names: Sequence[str], factors: Mapping[str, Factor], source: Source
) -> Sample:
    """Describe columns of numbers, and of codes for the `factors`."""
    levels = {at: factors[name].levels for at, name in enumerate(names) if name in factors}
    classes = () if source.classes is None else source.classes.levels
    x, y = np.zeros((0, len(names))), np.zeros(0)
    sample = Sample(x, y, tuple(names), classes, factors=levels, source=source)
    return with_ordered_apart(sample, factors)


def sample_of_formula(
    formula: SavedFormula, names: Sequence[str], classes: Sequence[str], model: Part
) -> Sample:
    """Describe a formula's variables, whose columns R gave these `names`."""
    terms = formula.terms
    used = [terms.variables[at] for term in terms.terms for at in term]
    if not any(kind.startswith("nmatrix") for kind in formula.classes[1:]):
        check_same("columns", [node.label for node in used], names)
    levels = {bare(terms.variables[at].label): factor for at, factor in formula.levels.items()}
    source = Source(
        terms.formula,
        bare(terms.variables[0].label),
        tuple(name for name in columns_used(used) if name in formula.memory.kinds),
        formula.variable_reader(),
        {},
        factor_with(classes, formula.classes[0] == "ordered") if classes else None,
        omitted=len(model["na.action"].values),
    )
    factors = {name: levels[bare(name)] for name in names if bare(name) in levels}
    return sample_of_columns(names, factors, source)
